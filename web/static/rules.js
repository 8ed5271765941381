// VIP and mute rules. A muted sender is in no list, so this is where that is undone.

import { $, el } from "./dom.js";

const view = $("#rules");
let mailbox;
let drawn;

export function drawRules(shown) {
  mailbox = shown;
  const rules = [...mailbox.rules].sort();
  const loading = mailbox.status === undefined;
  const state = JSON.stringify([rules, loading]);
  if (state === drawn) return;
  drawn = state;
  const list = $("ul", view);
  list.replaceChildren(...rules.map(([sender, rule]) =>
    el("li", {},
      el("span", { class: `tag ${rule}` }, rule === "vip" ? "VIP" : "Muted"),
      el("span", { class: "mail" }, sender),
      el("button", { "aria-label": `Remove the rule for ${sender}`, onclick: () => mailbox.rule(sender, "none") }, "Remove"))));
  list.classList.toggle("loading", loading && !rules.length);
  list.hidden = !loading && !rules.length;
  $(".empty", view).hidden = !list.hidden;
}

$("#add-rule").addEventListener("submit", (event) => {
  event.preventDefault();
  mailbox.rule($("#sender").value.trim().toLowerCase(), event.submitter.value);
  event.target.reset();
});
