// The mailbox on screen: its last list, and feedback that the list does not show yet.

import { get, post, userPath } from "./api.js";
import { toast } from "./dom.js";

const DAY_MS = 86400e3;
/** How long a label or rule given here overrules what the server says. */
const TRUST_MS = 10e3;

export const keyOf = (item) => `${item.kind} ${item.id}`;

export class Mailbox {
  /** Undefined while loading, and null while the user has no mail. */
  ranking;
  status;
  now = 0;
  invented = false;
  showAll = false;
  #published;
  #hidden = new Map();
  #levels = new Map();
  #rules = new Map();
  #requests = 0;

  constructor(user, onChange) {
    this.user = user;
    this.onChange = onChange;
  }

  async take(published) {
    const request = ++this.#requests;
    this.#published = published;
    const whole = this.showAll && published && published.waiting > published.items.length;
    const ranking = whole ? await this.read("ranking?top=1000").catch(() => published) : published;
    if (request !== this.#requests) return;
    this.ranking = ranking;
    const listed = new Set(ranking?.items.map(keyOf));
    for (const [key, until] of this.#hidden) {
      if (!listed.has(key) || this.now >= until) this.#hidden.delete(key);
    }
    this.onChange();
  }

  toggleAll() {
    this.showAll = !this.showAll;
    return this.take(this.#published);
  }

  read(part) {
    return get(userPath(this.user, part));
  }

  async readStatus() {
    this.status = await this.read("status").catch((error) => {
      if (error.status === 404) return null;
      throw error;
    });
    this.onChange();
  }

  /** How many items are below the published list's cut. */
  get below() {
    return this.#published ? this.#published.waiting - this.#published.items.length : 0;
  }

  /** Whether a rule given here still awaits the server's word. */
  get guessing() {
    return [...this.#rules.values()].some(({ at }) => Date.now() - at < TRUST_MS);
  }

  get rules() {
    const rules = new Map(Object.entries(this.status?.rules ?? {}));
    for (const [sender, { value, at }] of this.#rules) {
      if (Date.now() - at < TRUST_MS) rules.set(sender, value);
    }
    return new Map([...rules].filter(([, rule]) => rule !== "none"));
  }

  items(kind) {
    const rules = this.rules;
    return (this.ranking?.items ?? [])
      .filter((item) => item.kind === kind && !this.#hidden.has(keyOf(item)))
      .map((item) => {
        const label = this.#levels.get(item.id);
        const rule = rules.get(item.contact) ?? rules.get(item.contact.replace(/^.*@/, "@"));
        return { ...item, rule, level: Date.now() - label?.at < TRUST_MS ? label.value : item.level };
      })
      .filter((item) => item.rule !== "mute");
  }

  done(item) {
    toast(`Done: ${item.subject || item.contact}`);
    this.#send({ type: "action", id: item.id, action: "done" }, this.#hidden, keyOf(item), Infinity);
  }

  snooze(item) {
    const event = { type: "action", id: item.id, action: "snoozed" };
    const undo = () => {
      toast("The snooze is over.");
      this.#send({ ...event, until: this.ranking.as_of }, this.#hidden, keyOf(item), undefined);
    };
    toast(`Snoozed for a day: ${item.subject || item.contact}`, { undo });
    this.#send(event, this.#hidden, keyOf(item), this.now + DAY_MS);
  }

  label(item, level) {
    toast(`Importance ${level} of 5: ${item.subject || item.contact}`);
    this.#send({ type: "label", id: item.id, level }, this.#levels, item.id, fresh(level));
  }

  rule(sender, rule) {
    const before = this.rules.get(sender) ?? "none";
    const text = { vip: `${sender} is a VIP`, mute: `Muted ${sender}`, none: `No rule for ${sender}` };
    toast(text[rule], { undo: () => this.rule(sender, before) });
    this.#send({ type: "rule", sender, rule }, this.#rules, sender, fresh(rule));
  }

  vip(item) {
    const byDomain = item.rule === "vip" && !this.rules.has(item.contact);
    if (byDomain) toast("Their whole domain is VIP. You can change that under Rules.");
    else this.rule(item.contact, item.rule === "vip" ? "none" : "vip");
  }

  mute(item) {
    this.rule(item.contact, "mute");
  }

  /** Show the effect at once, and take it back if the server refuses. */
  async #send(event, effects, key, effect) {
    effect === undefined ? effects.delete(key) : effects.set(key, effect);
    this.onChange({ byUser: true });
    try {
      await post(userPath(this.user, "feedback"), event);
    } catch (error) {
      effects.delete(key);
      toast(`That was not saved. ${error.message}`, { failed: true });
      this.onChange({ byUser: true });
    }
  }
}

const fresh = (value) => ({ value, at: Date.now() });
