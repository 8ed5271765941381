// Taking a token from a link or the form. It replaces the session only once the server accepts it.

import { get, pause, session } from "./api.js";
import { drawTrouble } from "./context.js";
import { $ } from "./dom.js";
import { fail } from "./notices.js";

/** Whether the session is now that token's. */
export async function signIn(given) {
  const token = given.replace(/[^!-~]/g, "?");
  for (;;) {
    try {
      await get("users?limit=1", { token });
      session.token = token;
      return true;
    } catch (error) {
      if (error.status >= 400 && error.status < 500) return refuse(error.message);
      drawTrouble(error.message, "Trying again…");
      await pause();
    }
  }
}

function refuse(why) {
  if (session.token) fail(`That link does not work. ${why}. You are still signed in as before.`);
  else $("#sign-in-error").textContent = `${why}.`;
  return false;
}

/** The form takes a token, or the whole link. */
export function typedToken() {
  const typed = $("#token").value.trim();
  $("#sign-in").reset();
  return new URLSearchParams(typed.split("#")[1]).get("token") ?? typed;
}
