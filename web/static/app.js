// Choosing a mailbox and a view, and keeping both up to date.

import { account, drawAccount } from "./account.js";
import { Actions } from "./actions.js";
import { follow, session, userPath } from "./api.js";
import { clearContext, drawContext, drawTrouble, drawUsers, readUsers } from "./context.js";
import { $, $$, icon } from "./dom.js";
import { sectionsOf } from "./groups.js";
import { drawInbox } from "./inbox.js";
import { drawInsights } from "./insights.js";
import { Mailbox } from "./mailbox.js";
import { outbox } from "./outbox.js";
import { drawRules } from "./rules.js";
import { signIn, typedToken } from "./signin.js";
import { inboxKey } from "./triage.js";

const VIEWS = new Map([
  ["inbox", { part: "inbox", draw: drawInbox }],
  ["snoozed", { part: "inbox", draw: drawInbox, wants: "shelved" }],
  ["done", { part: "inbox", draw: drawInbox, wants: "shelved" }],
  ["insights", { part: "insights", draw: drawInsights, wants: "status" }],
  ["rules", { part: "rules", draw: drawRules, wants: "status" }],
  ["account", { part: "account", draw: drawAccount }],
]);
const PARTS = ["sign-in", "nobody", "tabs", "to-account", "context", "inbox", "insights", "rules", "account"];
const POLL_MS = 4000;
const MAILBOXES_KEPT = 10;

/** The mailbox, its actions, the view, and whether the operator is looking. */
let shown = null;
let seen = null;
let stream = new AbortController();
/** Where the user has been, so that Back and the picker find each place as it was left. */
const visited = new Map();
const scrolls = new Map();

const address = (user, view) => `#${new URLSearchParams({ user, view })}`;
const asked = () => new URLSearchParams(location.hash.slice(1));
const display = (...ids) => PARTS.forEach((id) => ($(`#${id}`).hidden = !ids.includes(id)));

function draw(cause) {
  drawContext(shown.mailbox, shown.operator);
  VIEWS.get(shown.view).draw(shown, cause);
  const [{ total }] = sectionsOf(shown.mailbox, "inbox", "");
  document.title = total ? `(${total}) inboxrank` : "inboxrank";
}

function visit(user) {
  if (!visited.has(user)) {
    const mailbox = new Mailbox(user, (cause) => mailbox === shown?.mailbox && draw(cause));
    visited.set(user, { mailbox, actions: new Actions(mailbox) });
    if (visited.size > MAILBOXES_KEPT) visited.delete(visited.keys().next().value);
  }
  return visited.get(user);
}

/** A browser allows few connections to one server, so a hidden tab gives its own up. */
function listen() {
  stream.abort();
  if (!shown || document.hidden) return;
  const { mailbox } = shown;
  stream = new AbortController();
  follow(userPath(mailbox.user, "stream"), {
    clock: (clock) => mailbox.takeClock(clock),
    ranking: (ranking) => mailbox.takeList(ranking),
    lost: (why) => mailbox.lose(why),
  }, stream.signal);
}

function reset(...parts) {
  shown = seen = null;
  stream.abort();
  visited.clear();
  clearContext();
  display(...parts);
  for (const node of $$(".groups, #rules ul, #insights, #toast, #failures")) node.replaceChildren();
  for (const dialog of $$("dialog")) dialog.close();
  document.title = "inboxrank";
}

function askToken(reason) {
  reset("sign-in");
  if (reason) $("#sign-in-error").textContent = `${reason}.`;
  $("#token").focus();
}

async function enter(token) {
  if (await signIn(token)) {
    $("#sign-in-error").textContent = "";
    reset();
  }
  route();
}

async function route() {
  const wanted = asked();
  if (wanted.has("token")) {
    const token = wanted.get("token");
    wanted.delete("token");
    history.replaceState(null, "", `#${wanted}`);
    return enter(token);
  }
  if (!session.token) return askToken();
  if (seen) show();
  // Only an operator's choice of mailboxes changes.
  if (seen?.operator === false) return;
  const token = session.token;
  const found = await readUsers().catch((error) => void (shown || error.status === 401 || drawTrouble(error.message, "Trying again…")));
  if (found && token === session.token && !asked().has("token")) show((seen = found));
}

function show() {
  outbox.send();
  const user = (seen.operator && (asked().get("user") || shown?.mailbox.user)) || seen.users[0];
  if (!user) {
    drawTrouble(null);
    return display("nobody");
  }
  const view = VIEWS.has(asked().get("view")) ? asked().get("view") : "inbox";
  const { part, wants } = VIEWS.get(view);
  // Each entry of the history names its mailbox, or Back could not tell which it was.
  if (location.hash !== address(user, view)) history.replaceState(null, "", address(user, view));
  drawUsers(seen, user);
  const before = shown;
  if (user === before?.mailbox.user && view === before.view) return;

  if (before) scrolls.set(address(before.mailbox.user, before.view), scrollY);
  shown = { ...visit(user), view, operator: seen.operator };
  display("tabs", "to-account", "context", part);
  for (const link of $$("a[data-view]")) {
    link.href = address(user, link.dataset.view);
    link.ariaCurrent = link.dataset.view === (link.closest("#tabs") ? part : view) ? "page" : null;
  }
  shown.mailbox.wants = wants;
  const isOther = user !== before?.mailbox.user;
  if (isOther) listen();
  else if (wants) shown.mailbox.refresh();
  draw({ entering: true, awaitsReading: isOther || Boolean(wants) });
  scrollTo(0, scrolls.get(address(user, view)) ?? 0);
}

session.onRefused = (reason) => {
  session.token = null;
  askToken(reason);
};
outbox.sees = (user) => Boolean(seen?.operator || seen?.users.includes(user));
outbox.onChange = () => shown?.mailbox.settle();
account.onForgotten = (user) => {
  history.replaceState(null, "", address(seen.users.find((other) => other !== user) ?? user, "inbox"));
  shown = null;
  visited.delete(user);
  route();
};

history.scrollRestoration = "manual";
setInterval(() => session.token && !document.hidden && route(), POLL_MS);
addEventListener("hashchange", route);
addEventListener("storage", ({ key, oldValue, newValue }) => {
  // Another tab has signed in or out.
  if (key !== "inboxrank-token" || oldValue === newValue) return;
  reset();
  route();
});
addEventListener("resize", () => shown?.view === "insights" && draw());
document.addEventListener("visibilitychange", listen);

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, select, dialog");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "?") $("#keys").showModal();
  else if (shown && event.key.toLowerCase() === "u" && !event.repeat) shown.actions.undo();
  else if (shown && !$("#inbox").hidden && inboxKey(event)) event.preventDefault();
});

$("#sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  enter(typedToken());
});
let isPicking = false;
$("#users").addEventListener("pointerdown", () => (isPicking = true));
$("#users").addEventListener("change", ({ target }) => {
  location.hash = address(target.value, shown.view);
  // After a click, J and K are for the list. Someone who came by keyboard may not be finished.
  if (isPicking) target.blur();
  isPicking = false;
});
$("#find-user").addEventListener("input", () => route());
$("#help").addEventListener("click", () => $("#keys").showModal());

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("inboxrank-theme") ?? "";
$("#theme").addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("inboxrank-theme", (root.dataset.theme = dark ? "light" : "dark"));
});
for (const node of $$("[data-icon]")) node.prepend(icon(node.dataset.icon));

route();
