// The mailbox on screen: what the service last said of it, with the user's pending changes on top.

import { get, userPath } from "./api.js";
import { outbox } from "./outbox.js";
import { filedAs, namesOf } from "./senders.js";

/** A healthy service that shows no effect of a change for this long is not going to. */
const PATIENCE_MS = 30e3;
const STATUS_MS = 60e3;
/** The service does not follow a date that is further ahead of the real time. */
const SKEW_MS = 300e3;

export const keyOf = (item) => `${item.kind} ${item.id}`;
const placeOf = (item) => (!item.action ? "inbox" : item.action === "snoozed" ? "snoozed" : "done");

export class Mailbox {
  /** Each is undefined until it is read, and null while the user has no mail. */
  ranking;
  status;
  shelved;
  /** The stream's last `clock` event. */
  clock = { faults: [] };
  /** Why the stream is down, and why the store could not be read. */
  lost = null;
  unreadable = null;
  heardAt = Date.now();
  /** Which of `status` and `shelved` the view shows. */
  wants = null;
  #published;
  #statusAt = 0;
  #troubledAt = 0;
  #stamp = 0;
  #reading = false;
  #again = false;

  constructor(user, onChange) {
    this.user = user;
    this.onChange = onChange;
  }

  get now() {
    return Date.parse(this.clock.present) || Date.now();
  }

  get pending() {
    return outbox.of(this.user);
  }

  /** A time later than any so far. Its microseconds are random, as another device may act too. */
  stamp() {
    const times = [this.ranking?.as_of, this.pending.at(-1)?.event.time].map((time) => Date.parse(time) || 0);
    this.#stamp = Math.max(this.now, this.#stamp, ...times) + 1;
    return new Date(this.#stamp).toISOString().replace("Z", `${100 + Math.floor(Math.random() * 800)}Z`);
  }

  takeClock(clock) {
    Object.assign(this, { clock, lost: null, heardAt: Date.now() });
    if (this.unreadable) this.refresh();
    this.settle();
  }

  takeList(published) {
    this.#published = published;
    this.refresh();
  }

  lose(why) {
    this.lost = why;
    this.settle();
  }

  read(part) {
    return get(userPath(this.user, part));
  }

  /** One reading at a time, however fast lists come. */
  async refresh() {
    this.#again = true;
    if (this.#reading || this.#published === undefined) return;
    this.#reading = true;
    while (this.#again) {
      this.#again = false;
      Object.assign(this, await this.#readAll(this.#published));
      const isLast = !this.#again;
      queueMicrotask(() => this.settle({ read: isLast }));
    }
    this.#reading = false;
  }

  async #readAll(published) {
    if (!published) return { ranking: null, status: null, shelved: null, unreadable: null };
    const found = { ranking: published, unreadable: null };
    const needsStatus = this.wants === "status" || !this.status || Date.now() - this.#statusAt > STATUS_MS
      || this.pending.some(({ event }) => event.type === "rule");
    const parts = Object.entries({
      ranking: published.waiting > published.items.length && "ranking?top=1000",
      status: needsStatus && "status",
      shelved: this.wants === "shelved" && "shelved",
    }).filter(([, path]) => path);
    if (this.clock.faults.includes("redis")) found.unreadable = "Redis cannot be reached";
    else await Promise.all(parts.map(([name, path]) =>
      this.read(path).then((value) => (found[name] = value), (error) => (found.unreadable = error.message))));
    if (found.status) this.#statusAt = Date.now();
    // The whole of a list is better than its top alone.
    if (found.ranking === published && this.ranking?.sequence === published.sequence && found.unreadable) delete found.ranking;
    return found;
  }

  /** Let go of the changes that the service now shows, and of those that it never will. */
  settle(cause) {
    if (this.lost || this.unreadable || outbox.obstacle || this.clock.faults.some((fault) => fault !== "mail")) this.#troubledAt = Date.now();
    const settled = new Set();
    for (const change of this.ranking ? this.pending.reverse() : []) {
      if (!change.sentAt) continue;
      if (settled.has(change.target) || this.#shows(change)) {
        settled.add(change.target);
        outbox.remove(change);
      } else if (!this.#reading && Date.now() - Math.max(change.sentAt, this.#troubledAt) > PATIENCE_MS) {
        outbox.refuse(change, "The service took it, but it had no effect");
      }
    }
    this.onChange(cause);
  }

  #shows({ event, item, to }) {
    const source = event.type === "rule" ? this.status : this.ranking;
    // A list from before the change may look right by chance, as it does after an undo.
    if (!(Date.parse(source?.as_of) >= Math.min(Date.parse(event.time), Date.now() + SKEW_MS))) return false;
    if (event.type === "rule") return (source.rules[filedAs(event.sender)] ?? "none") === event.rule;
    const listed = source.items.find((other) => keyOf(other) === keyOf(item));
    if (!to) return !listed || listed.rating === (event.level ?? null);
    return to === "inbox" ? Boolean(listed) || ruleOf(item, this.rules) === "mute" : !listed;
  }

  get rules() {
    const rules = new Map(Object.entries(this.status?.rules ?? {}));
    for (const { event } of this.pending) if (event.type === "rule") rules.set(filedAs(event.sender), event.rule);
    return new Map([...rules].filter(([, rule]) => rule !== "none"));
  }

  /** The items of `inbox`, `snoozed` or `done`. One that a pending change takes away has `leaving`. */
  items(place) {
    const told = (place === "inbox" ? this.ranking?.items : this.shelved) ?? [];
    const rules = this.rules;
    let items = told.filter((item) => placeOf(item) === place).map((item) => ({ ...item }));
    for (const change of this.pending) {
      const { event, item, to } = change;
      const isAbout = event.type === "rule"
        ? (other) => namesOf(other.contact).includes(filedAs(event.sender))
        : (other) => keyOf(other) === keyOf(item);
      if (to === place && !items.some(isAbout)) items = [arriving(change), ...items];
      for (const other of items.filter(isAbout)) {
        other.pending = change;
        if (event.type === "rule") other.muting = place === "inbox" && ruleOf(other, rules) === "mute" ? change : null;
        else if (to) other.leaving = to === place ? null : change;
        else other.rating = event.level ?? null;
      }
    }
    return items.map((item) => ({ ...item, rule: ruleOf(item, rules), leaving: item.leaving ?? item.muting }));
  }
}

const ruleOf = (item, rules) => namesOf(item.contact).map((name) => rules.get(name)).find(Boolean);

const arriving = ({ item, event, to }) =>
  ({ ...item, action: to === "inbox" ? null : event.action, action_time: event.time, until: event.until });
