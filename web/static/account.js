// Exporting a mailbox, giving and ending access to it, and erasing it.

import { post, request, session, userPath } from "./api.js";
import { $, count, el, onSingleClick } from "./dom.js";
import { confirmed, fail, toast } from "./notices.js";
import { outbox } from "./outbox.js";

let current;

export const account = { onForgotten() {} };

export function drawAccount(shown, { entering } = {}) {
  current = shown;
  $("#invite").hidden = !shown.operator;
  if (entering) Object.assign($("#link"), { hidden: true, value: "" });
}

/** Nothing of the mail is left in the browser. */
function leave() {
  outbox.clear();
  sessionStorage.clear();
  session.token = null;
  location.replace(location.pathname);
}

const JOBS = {
  async export(user, format) {
    const response = await request(userPath(user, `export?format=${format}`), { signal: null });
    const href = URL.createObjectURL(await response.blob());
    el("a", { href, download: `${user}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60e3);
  },

  async link(user) {
    const { token } = await post(userPath(user, "token"));
    const value = `${location.origin}${location.pathname}#token=${encodeURIComponent(token)}`;
    Object.assign($("#link"), { hidden: false, value }).select();
  },

  async signOut() {
    const { length } = outbox.unsent;
    if (!length || await confirmed("Sign out?", `${count(length, "change")} not yet saved will be lost.`, "Sign out")) leave();
  },

  async revoke(user) {
    const own = current.operator ? "" : " That signs you out here too, and you will need a new link.";
    if (!await confirmed("Revoke every link?", `No link or token given to ${user} will work again.${own}`, "Revoke")) return;
    await request(userPath(user, "token"), { method: "DELETE" });
    current.operator ? toast(`The links of ${user} are revoked.`) : leave();
  },

  async forget(user) {
    const text = `All that is kept of ${user} is erased, and their links are revoked. This cannot be undone.`;
    if (!await confirmed("Erase this mailbox?", text, "Erase")) return;
    // A pending rule that came after the erasure would start a new mailbox.
    outbox.clear(user);
    await request(userPath(user), { method: "DELETE" });
    if (!current.operator) return leave();
    sessionStorage.clear();
    toast(`${user} is being erased.`);
    account.onForgotten(user);
  },
};

onSingleClick($("#account"), async ({ target }) => {
  try {
    await JOBS[target.dataset.do]?.(current.mailbox.user, target.value);
  } catch (error) {
    fail(`${target.textContent} failed. ${error.message}.`);
  }
});
