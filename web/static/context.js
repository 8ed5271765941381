// The line above every view: whose mailbox this is, its date, and whether the stream is alive.

import { get, post } from "./api.js";
import { $, el, fullDate, percent, toast } from "./dom.js";

const BEHIND_MS = 4 * 86400e3;
let listed;
let paused = false;

export function drawState(state) {
  $("#state").textContent = $("#state").dataset.state = state;
  $("#offline").hidden = state !== "Disconnected";
}

export function drawClock({ time, replay }) {
  const running = replay && !replay.finished;
  const shown = replay?.time ?? time;
  const behind = time && replay?.time && Date.parse(replay.time) - Date.parse(time) > BEHIND_MS;
  paused = replay?.paused;
  drawState(!replay ? "Live" : !running ? "Replay ended" : paused ? "Paused" : "Replaying");
  $("#clock").textContent = shown ? fullDate(Date.parse(shown)) : "";
  $("#note").textContent = replay?.invented ? "Invented mail" : behind ? `No mail since ${fullDate(Date.parse(time))}` : "";
  $("#note").hidden = !$("#note").textContent;
  $("#pause").hidden = !running || $("#users").hidden;
  $("#pause").textContent = paused ? "Resume" : "Pause";
  $("#progress").hidden = !(running && replay.total);
  if (running && replay.total) $("#progress").style.width = percent(replay.done / replay.total);
}

/** The mailboxes that the token sees. An operator with very many of them gets a search box. */
export async function readUsers() {
  const containing = $("#find-user").value.trim();
  const found = await get(`users?containing=${encodeURIComponent(containing)}`);
  $("#find-user").hidden = !containing && found.total <= found.users.length;
  return found;
}

export function drawUsers({ operator, users }, user) {
  $("#owner").textContent = user;
  $("#owner").hidden = operator;
  $("#users").hidden = !operator;
  const choices = [...new Set([...users, user])].sort();
  if (choices.join() !== listed) $("#users").replaceChildren(...choices.map((name) => el("option", {}, name)));
  listed = choices.join();
  $("#users").value = user;
}

$("#pause").addEventListener("click", async () => {
  try {
    ({ paused } = await post(`replay?paused=${!paused}`));
    drawState(paused ? "Paused" : "Replaying");
    $("#pause").textContent = paused ? "Resume" : "Pause";
  } catch (error) {
    toast(error.message, { failed: true });
  }
});
