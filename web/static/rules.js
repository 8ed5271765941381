// VIP and mute rules. A muted sender is in no list, so this is where that is undone.

import { $, arrange, el, onSingleClick, write } from "./dom.js";
import { parseSenders } from "./senders.js";

const view = $("#rules");
const list = $("ul", view);
let current;
/** A removed rule keeps its row until the view is left, so that no other slides under a click. */
let rows = new Map();

function rowOf(sender) {
  const button = el("button");
  const node = el("li", {},
    el("span", { class: "tag" }),
    el("span", { class: "sender" }, sender.startsWith("@") ? `Everyone at ${sender.slice(1)}` : sender),
    el("span", { class: "saving" }),
    button);
  const row = { node, button };
  onSingleClick(button, () => current.actions.rule([sender], current.mailbox.rules.has(sender) ? "none" : row.rule));
  return row;
}

export function drawRules(shown, { entering } = {}) {
  const { rules, status, pending, lost, unreadable } = (current = shown).mailbox;
  if (entering) rows = new Map();
  for (const sender of [...rules.keys()].sort()) if (!rows.has(sender)) rows.set(sender, rowOf(sender));
  for (const [sender, row] of rows) {
    const stands = rules.has(sender);
    row.rule = rules.get(sender) ?? row.rule;
    row.node.classList.toggle("removed", !stands);
    $(".tag", row.node).classList.toggle("quiet", row.rule === "mute" || !stands);
    write($(".tag", row.node), !stands ? "Removed" : row.rule === "vip" ? "VIP" : "Muted");
    write($(".saving", row.node), pending.some(({ target }) => target === `rule ${sender}`) && "Saving…");
    write(row.button, stands ? "Remove" : "Put back");
    row.button.ariaLabel = `${row.button.textContent} the rule for ${sender}`;
  }
  arrange(list, [...rows.values()].map(({ node }) => node));

  const why = lost ?? unreadable;
  const unread = why ? ["The rules cannot be shown now", `${why}. Trying again…`] : ["Loading…", ""];
  [$(".empty strong", view).textContent, $(".empty span", view).textContent] =
    status === undefined ? unread : ["No rules", "Add one here, or press V or M on any item."];
  list.hidden = !rows.size;
  $(".empty", view).hidden = rows.size > 0 && status !== undefined;
}

$("#add-rule").addEventListener("submit", (event) => {
  event.preventDefault();
  let senders;
  try {
    senders = parseSenders($("#sender").value);
  } catch ({ message }) {
    return explain(message);
  }
  event.target.reset();
  current.actions.rule(senders, event.submitter.value);
});
$("#sender").addEventListener("input", () => explain(""));

function explain(message) {
  $("#sender-error").textContent = message;
  $("#sender").ariaInvalid = Boolean(message);
}
