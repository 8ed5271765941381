// What the user can do to a mailbox. Each step is kept with the step that takes it back.

import { keyOf } from "./mailbox.js";
import { toast } from "./notices.js";
import { outbox } from "./outbox.js";
import { filedAs } from "./senders.js";
import { dayAndTime } from "./time.js";

const MOST_STEPS = 100;
const CLOSED = { done: "Done", dismissed: "Nothing to do", archived: "Archived", deleted: "Deleted", spam: "Marked as spam" };
const RULED = { vip: "VIP", mute: "Muted", none: "Rule removed" };

export const closedAs = ({ action, until }) =>
  action === "snoozed" ? `Snoozed until ${dayAndTime(Date.parse(until))}` : CLOSED[action] ?? "Closed";

export const titleOf = (item) => `“${item.subject || "No subject"}” (${item.contact_name || item.contact})`;

function onItem(shown, aspect, says, event, to) {
  const { pending, leaving, muting, ...item } = shown;
  return { event: { id: item.id, ...event }, item, to, says, about: titleOf(item), target: `${aspect} ${keyOf(item)}` };
}

function move(item, action, until) {
  const to = { restored: "inbox", snoozed: "snoozed" }[action] ?? "done";
  const says = to === "inbox" ? "Put back" : closedAs({ action, until });
  return onItem(item, "place", says, { type: "action", action, kind: item.kind, until }, to);
}

const rating = (item, level) => level
  ? onItem(item, "rating", `Rated ${level} of 5`, { type: "label", level })
  : onItem(item, "rating", "Rating removed", { type: "action", action: "unrated" });

const ruling = (sender, rule) =>
  ({ event: { type: "rule", sender, rule }, says: RULED[rule], about: sender, target: `rule ${filedAs(sender)}` });

export class Actions {
  #mailbox;
  #storageKey;
  /** Each has the `time` of its first change, and the changes that take it `back`. */
  #steps;

  constructor(mailbox) {
    this.#mailbox = mailbox;
    this.#storageKey = `inboxrank-steps ${mailbox.user}`;
    this.#steps = JSON.parse(sessionStorage.getItem(this.#storageKey)) ?? [];
  }

  close(item, action, until) {
    this.#take([[move(item, action, until), move(item, "restored")]]);
  }

  restore(item) {
    this.#take([[move(item, "restored"), move(item, item.action, item.until)]]);
  }

  /** The level that is already given takes the rating away. */
  rate(item, level) {
    this.#take([[rating(item, level === item.rating ? null : level), rating(item, item.rating)]]);
  }

  rule(senders, rule) {
    const before = this.#mailbox.rules;
    this.#take(senders.map((sender) => [ruling(sender, rule), ruling(sender, before.get(filedAs(sender)) ?? "none")]));
  }

  vip(item) {
    const byDomain = item.rule === "vip" && !this.#mailbox.rules.has(filedAs(item.contact));
    if (byDomain) toast("Their whole domain is VIP. You can change that under Rules.");
    else this.rule([item.contact], item.rule === "vip" ? "none" : "vip");
  }

  /** The last step, or the one that made `change`. A step that failed has nothing to take back. */
  #step(change) {
    const steps = this.#steps.filter(({ made }) => !made[0].failed);
    return change ? steps.find(({ made }) => made.some(({ event }) => event.time === change.event.time)) : steps.at(-1);
  }

  canUndo(change) {
    return Boolean(this.#step(change));
  }

  undo(change) {
    const step = this.#step(change);
    if (!step) return toast("Nothing to undo.");
    this.#keep(this.#steps.filter((other) => other !== step));
    step.back.forEach((back) => this.#send(back));
    toast(`Undone. ${summary(step.made)}`);
    this.#mailbox.onChange({ byUser: true, reveal: step.back[0].item });
  }

  #take(pairs) {
    const made = pairs.map(([change]) => this.#send(change));
    this.#keep([...this.#steps, { made, back: pairs.map(([, back]) => back) }].slice(-MOST_STEPS));
    toast(summary(made), () => this.undo(made[0]));
    this.#mailbox.onChange({ byUser: true });
  }

  #send({ event, ...rest }) {
    const change = { ...rest, user: this.#mailbox.user, event: { ...event, time: this.#mailbox.stamp() } };
    outbox.add(change, { keep: this.#isLasting });
    return change;
  }

  #keep(steps) {
    this.#steps = steps;
    if (this.#isLasting) sessionStorage.setItem(this.#storageKey, JSON.stringify(steps));
  }

  /** The demo starts afresh each time, so nothing of one run may reach the next. */
  get #isLasting() {
    return !this.#mailbox.clock.replay?.invented;
  }
}

const summary = (changes) => `${changes[0].says}: ${changes.map(({ about }) => about).join(", ")}`;
