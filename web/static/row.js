// One row of a list. It is built once and keeps its height, so that no update moves its neighbours.

import { closedAs } from "./actions.js";
import { $, $$, el, icon, percent, write } from "./dom.js";
import { age, dayOf, deadline, fullDate, longDay } from "./time.js";

const LEVELS = [1, 2, 3, 4, 5];
const HUES = 8;
const NEEDS = {
  reply: { answer: "Answer", task: "To do", promise: "You promised" },
  follow_up: { answer: "You asked", task: "You asked", promise: "They promised" },
};

const control = (tag, name, word, title, more = {}) =>
  el(tag, { class: "button plain", "data-do": name, title, "aria-label": word, ...more },
    icon(name === "restore" ? "undo" : name), el("span", { class: "word" }, word));

function replyLink({ contact, subject, id, category }) {
  if (category === "suspect") return null;
  const quoted = (text) => encodeURIComponent(text.toWellFormed().replace(/[\r\n]+/g, " "));
  const fields = [`subject=${quoted(/^re:/i.test(subject) ? subject : `Re: ${subject}`)}`];
  if (/^<[^\s<>]+>$/.test(id)) fields.push(`in-reply-to=${quoted(id)}`);
  return control("a", "reply", "Reply", "Reply (R)", { href: `mailto:${quoted(contact).replace("%40", "@")}?${fields.join("&")}` });
}

const expectsReply = ({ category }) => !["notice", "bulk"].includes(category);

function openLink({ link }) {
  if (!/^(https:\/\/|mid:|message:)/.test(link ?? "")) return null;
  const tab = link.startsWith("https:") ? { target: "_blank", rel: "noopener noreferrer" } : {};
  return control("a", "open", "Open", "Open the message (O)", { href: link, ...tab });
}

function avatar({ contact, contact_name: name, category }) {
  if (category === "suspect") return el("span", { class: "avatar suspect", "aria-hidden": true }, "!");
  const initials = (name?.match(/(?<![\p{L}\p{M}'’])\p{L}/gu) ?? [[...contact][0]]).slice(0, 2).join("");
  const hue = [...contact].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 1009, 0) % HUES;
  return el("span", { class: "avatar", "data-hue": hue, "aria-hidden": true }, initials.toUpperCase());
}

function details(item, ranker) {
  const fact = (name, value) => value && [el("dt", {}, name), el("dd", {}, value)];
  const guess = ranker === "adaptive" ? `, with a ${percent(item.probability)} chance that you act on it` : "";
  const level = (value) => el("button", { class: "plain", "data-do": "rate", value, "aria-label": `Rate ${value} of 5` }, value);
  return el("div", { class: "details" },
    el("dl", {},
      fact("Written", fullDate(Date.parse(item.time))),
      fact("Due", item.due && longDay(dayOf(item.due))),
      fact("Why", item.reasons.length > 0 && el("ul", { class: "reasons" }, item.reasons.map((reason) => el("li", {}, reason)))),
      fact("Our guess", !item.rating && `Importance ${item.level} of 5${guess}`)),
    !item.action && el("div", { class: "others" },
      (item.link || !expectsReply(item)) && replyLink(item),
      control("button", "dismiss", "Nothing to do here", "Close it, and learn that nothing was owed (X)"),
      control("button", "vip", "VIP", "Always list this person first (V)"),
      control("button", "mute", "Mute", "Never list this person (M)"),
      el("span", { class: "levels", role: "group", "aria-label": "Your rating" },
        el("span", { class: "aside" }, "Your rating"), LEVELS.map(level))));
}

export class Row {
  /** The user's own change that took the item away, if one did. */
  leftBy = null;
  isListed = true;

  constructor(item) {
    const buttons = item.action
      ? [control("button", "restore", "Put back", "Put back (E)")]
      : [control("button", "done", "Done", "Done (E)"), control("button", "snooze", "Snooze", "Snooze (S)")];
    const part = (tag, name) => el(tag, { class: name });
    this.item = item;
    this.category = item.category;
    this.node = el("li", { class: "item", tabindex: -1 },
      avatar(item),
      el("p", { class: "from" }, part("b", "name mail"), part("span", "tag flag"), part("span", "address mail"), el("time"), part("span", "saving")),
      part("h3", "subject mail"),
      el("p", { class: "ask" }, part("span", "chip need"), part("span", "chip due"), part("span", "excerpt mail")),
      el("div", { class: "actions" }, openLink(item) ?? (expectsReply(item) && replyLink(item)), buttons,
        control("button", "more", "Details", "Details and reasons (Enter)", { "aria-expanded": false })),
      el("p", { class: "outcome" }, part("span", "mail"), el("button", { "data-do": "undo" }, "Undo")));
  }

  get isLive() {
    return this.isListed && !this.leftBy;
  }

  /** What a key does. It exists whether or not the details are open. */
  link(name) {
    return name === "open" ? openLink(this.item) ?? replyLink(this.item) : replyLink(this.item);
  }

  toggle(ranker) {
    const open = $(".details", this.node);
    open ? open.remove() : this.node.append(details(this.item, ranker));
    this.node.classList.toggle("open", !open);
    $("[data-do=more]", this.node).ariaExpanded = !open;
  }

  /** With no `item`, the row stays in its place to say what became of it. */
  update(item, now, actions, mayResize) {
    this.isListed = Boolean(item);
    if (item) [this.item, this.leftBy] = [item, item.leaving ?? null];
    if (item && mayResize) this.#describe(item, now);
    // An open row wraps even its first line.
    if (item && (mayResize || !this.node.classList.contains("open"))) this.#head(item, now);
    const { node, leftBy } = this;
    const waits = Boolean(item?.pending);
    node.classList.toggle("left", !this.isLive);
    node.classList.toggle("pending", waits);
    write($(".saving", node), waits && this.isLive && "Saving…");
    const outcome = leftBy?.says.replace(/ until .*/, "") ?? "No longer listed";
    write($(".outcome span", node), !this.isLive && (waits ? `${outcome}, saving…` : outcome));
    $(".outcome button", node).hidden = !(leftBy && actions.canUndo(leftBy));
    for (const part of $$(".actions, .others", node)) part.inert = !this.isLive;
    for (const button of $$("[data-do=rate]", node)) button.ariaPressed = Number(button.value) === this.item.rating;
    for (const button of $$("[data-do=vip]", node)) button.ariaPressed = this.item.rule === "vip";
  }

  #put(selector, text) {
    write($(selector, this.node), text);
  }

  #head(item, now) {
    const rated = item.rating && `Rated ${item.rating} of 5`;
    this.#put(".name", item.contact_name || item.contact);
    this.#put(".address", item.contact_name && item.contact);
    this.#put(".flag", item.category === "suspect" ? "Suspect" : item.rule === "vip" ? "VIP" : item.pinned ? "Pinned" : rated);
    this.#put("time", age(Date.parse(item.time), now));
    $("time", this.node).dateTime = item.time;
  }

  /** What suspect mail asks for is not passed on. */
  #describe(item, now) {
    const suspect = item.category === "suspect";
    const due = item.due && !item.action && !suspect && deadline(item.due, now);
    this.#put(".subject", item.subject || "No subject");
    this.#put(".need", item.action ? closedAs(item) : !suspect && NEEDS[item.kind][item.need]);
    this.#put(".due", due?.text);
    this.#put(".excerpt", item.excerpt && !suspect ? `“${item.excerpt}”` : !item.action && item.reasons[0]);
    this.node.classList.toggle("suspect", suspect);
    $(".subject", this.node).classList.toggle("none", !item.subject);
    $(".due", this.node).dataset.urgency = due?.urgency ?? "";
  }
}
