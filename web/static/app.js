// Signing in, choosing a mailbox and a view, and keeping both up to date.

import { follow, session, userPath } from "./api.js";
import { drawClock, drawState, drawUsers, readUsers } from "./context.js";
import { $, icon } from "./dom.js";
import { drawInbox, inboxKey } from "./inbox.js";
import { drawInsights } from "./insights.js";
import { Mailbox } from "./mailbox.js";
import { drawRules } from "./rules.js";

const VIEWS = new Map([["inbox", drawInbox], ["insights", drawInsights], ["rules", drawRules]]);
const POLL_MS = 4000;

let mailbox = null;
let view = "inbox";
let stream = new AbortController();
let statusRead = {};
let seen = null;

const address = (user, name = view) => `#${new URLSearchParams({ user, view: name })}`;

function display(...ids) {
  for (const id of ["sign-in", "nobody", "tabs", "context", ...VIEWS.keys()]) $(`#${id}`).hidden = !ids.includes(id);
  $("#sign-out").hidden = !session.token;
}

function draw(cause) {
  if (!mailbox) return;
  VIEWS.get(view)(mailbox, cause);
  const replies = mailbox.items("reply").length;
  document.title = replies ? `(${replies}) inboxrank` : "inboxrank";
}

/** A browser allows few connections to one server, so a hidden tab gives its own up. */
function listen() {
  stream.abort();
  if (!mailbox || document.hidden) return;
  const mine = mailbox;
  stream = new AbortController();
  follow(userPath(mine.user, "stream"), {
    clock(clock) {
      mine.now = Date.parse(clock.time);
      mine.invented = clock.replay?.invented;
      drawClock(clock);
    },
    ranking: (ranking) => mine.take(ranking),
    lost: () => drawState("Disconnected"),
  }, stream.signal);
}

/** Loading a status costs the server more than a list, so the inbox asks for it less often. */
function readStatus(force) {
  const sequence = mailbox.ranking?.sequence;
  const due = view !== "inbox" || mailbox.guessing || Date.now() - statusRead.at > 15 * POLL_MS;
  if (!force && !(due && sequence !== statusRead.sequence)) return;
  statusRead = { sequence, at: Date.now() };
  mailbox.readStatus().catch(() => (statusRead = { at: 0, sequence: -1 }));
}

function signOut(reason = "") {
  session.token = mailbox = seen = null;
  stream.abort();
  display("sign-in");
  drawState("Connecting");
  for (const shown of document.querySelectorAll(".items, #insights, #toast")) shown.replaceChildren();
  $("#progress").hidden = true;
  $("#sign-in-error").textContent = reason;
  $("#token").focus();
  document.title = "inboxrank";
}

async function route({ type } = {}) {
  const wanted = new URLSearchParams(location.hash.slice(1));
  if (wanted.has("token")) {
    signOut();
    session.token = wanted.get("token");
    display();
    wanted.delete("token");
    history.replaceState(null, "", `#${wanted}`);
  }
  if (!session.token) return signOut($("#sign-in-error").textContent);
  try {
    // Only an operator's choice of mailboxes changes.
    if (seen?.operator !== false) seen = await readUsers();
  } catch (error) {
    if (error.status !== 401) drawState("Disconnected");
    if (!mailbox) return;
  }
  const asked = new URLSearchParams(location.hash.slice(1));
  const user = (seen.operator && (asked.get("user") || mailbox?.user)) || seen.users[0];
  if (!user) {
    drawState("Connecting");
    return display("nobody");
  }
  view = VIEWS.has(asked.get("view")) ? asked.get("view") : "inbox";
  display("tabs", "context", view);
  drawUsers(seen, user);
  for (const tab of $("#tabs").children) {
    tab.href = address(user, tab.dataset.view);
    tab.ariaCurrent = tab.dataset.view === view ? "page" : null;
  }
  const other = user !== mailbox?.user;
  if (other) {
    mailbox = new Mailbox(user, draw);
    listen();
  }
  readStatus(other || type === "hashchange");
  draw();
}

session.onRefused = () => signOut("That token is wrong or has expired.");
setInterval(() => session.token && !document.hidden && route(), POLL_MS);
addEventListener("storage", () => session.token || signOut());
addEventListener("hashchange", route);
addEventListener("resize", () => draw());
document.addEventListener("visibilitychange", listen);

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, select, dialog");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "?") $("#keys").showModal();
  else if (mailbox && view === "inbox" && inboxKey(event)) event.preventDefault();
});

$("#sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const pasted = $("#token").value.trim();
  const [, inLink] = pasted.split("#token=");
  session.token = (inLink ? decodeURIComponent(inLink) : pasted).replace(/[^!-~]/g, "?");
  event.target.reset();
  route();
});
$("#users").addEventListener("change", ({ target }) => {
  location.hash = address(target.value);
  target.blur();
});
$("#find-user").addEventListener("input", () => route());
$("#sign-out").addEventListener("click", () => {
  session.token = null;
  location.replace(location.pathname);
});
$("#help").addEventListener("click", () => $("#keys").showModal());

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("inboxrank-theme") ?? "";
$("#theme").addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("inboxrank-theme", (root.dataset.theme = dark ? "light" : "dark"));
});
for (const button of $(".tools").children) button.append(icon(button.id));

route();
