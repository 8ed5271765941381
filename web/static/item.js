// One row of a list.

import { el, fullDate, icon, meter, percent } from "./dom.js";

const LEVELS = [1, 2, 3, 4, 5];

function age(ms) {
  const minutes = Math.floor(ms / 60e3);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

const action = (name, word, title, more = {}) =>
  el("button", { class: "plain", "data-do": name, title, "aria-label": word, ...more },
    icon(name), el("span", { class: "word" }, word));

function actions(item) {
  const level = (value) =>
    el("button", {
      class: "plain",
      "data-do": "label",
      "data-level": value,
      "aria-pressed": value === item.level,
      "aria-label": `Importance ${value}`,
      title: `Importance ${value} of 5`,
    }, value);
  return el("div", { class: "actions" },
    action("done", "Done", "Done (E)"),
    action("snooze", "Snooze", "Snooze for a day (S)"),
    action("vip", "VIP", "Always list this person first (V)", { "aria-pressed": item.rule === "vip" }),
    action("mute", "Mute", "Never list this person (M)"),
    el("span", { class: "levels", role: "group", "aria-label": "Importance" }, LEVELS.map(level)));
}

const drawn = new WeakMap();

/** Fill `row`. Its buttons are kept unless they change, so that a click or focus survives. */
export function drawItem(row, item, mailbox) {
  const time = Date.parse(item.time);
  const ago = age(mailbox.now - time);
  const last = drawn.get(row) ?? {};
  const state = { text: JSON.stringify([item, ago]), buttons: `${item.level} ${item.rule}` };
  drawn.set(row, state);
  if (state.buttons !== last.buttons) row.replaceChildren(actions(item));
  else if (state.text === last.text) return;

  const meaning = mailbox.ranking.ranker === "adaptive" ? "The chance that you act on it" : "Score";
  while (row.children.length > 1) row.firstChild.remove();
  row.prepend(
    el("span", { class: "level", "data-level": item.level, title: `Importance ${item.level} of 5` }, item.level),
    el("div", {},
      el("h3", { class: `subject mail${item.subject ? "" : " none"}`, title: item.subject }, item.subject || "No subject"),
      el("p", { class: "from" },
        el("span", { class: "mail", title: item.contact }, item.contact),
        item.rule === "vip" && el("span", { class: "tag" }, "VIP"),
        el("time", { datetime: item.time, title: fullDate(time) }, ago))),
    el("span", { class: "chance", title: meaning }, percent(item.probability), meter(item.probability)),
    el("ul", { class: "reasons" }, item.reasons.map((reason) => el("li", { class: "mail" }, reason))),
  );
}
