// The rows on screen. While the user works, they keep their places whatever the ranking does.

import { $, $$, arrange, el, write } from "./dom.js";
import { keyOf } from "./mailbox.js";
import { Row } from "./row.js";

const FIRST_ROWS = 30;
const MORE_ROWS = 100;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** One list of one mailbox. It is kept while another is shown, so that Back finds it as it was. */
export class Board {
  filter = "";
  unfolded = false;
  selected = null;
  awaitsReading = false;
  /** Items that the held rows lack, and whether the rows are out of date in any way. */
  fresh = 0;
  differs = false;
  #rows = new Map();
  #boxes = new Map();
  #limits = new Map();
  #known = new Set();
  #order = "";

  get rows() {
    return $$("#board .item").map((node) => this.rowAt(node)).filter(Boolean);
  }

  get isEmpty() {
    return !this.#rows.size;
  }

  rowAt(target) {
    return this.#rows.get(target.closest?.(".item")?.dataset.key);
  }

  rowOf(item) {
    return this.#rows.get(keyOf(item));
  }

  select(row) {
    this.selected = row ?? null;
    for (const other of this.#rows.values()) other.node.classList.toggle("selected", other === row);
  }

  showMore(group) {
    this.#limits.set(group, this.#limit(group) + MORE_ROWS);
  }

  /** Bring each row's text up to date. Only with `move` do rows come, go or change places. */
  draw(sections, move, update) {
    const visible = sections.filter(({ id }) => id !== "rest" || this.unfolded || this.filter);
    const groups = visible.flatMap((section) => section.groups);
    const keys = groups.flatMap(({ items }) => items.map(keyOf));
    const order = groups.map(({ id, items }) => items.slice(0, this.#limit(id)).map(keyOf)).join("\n");
    if (move) {
      this.#layOut(visible);
      [this.#known, this.#order] = [new Set(keys), order];
    }
    this.fresh = keys.filter((key) => !this.#known.has(key)).length;
    this.differs = order !== this.#order;

    const items = new Map(sections.flatMap((section) => section.groups).flatMap((group) => group.items).map((item) => [keyOf(item), item]));
    for (const [key, row] of this.#rows) update(row, items.get(key));
    for (const { id, title, total } of groups) {
      if (title && this.#boxes.has(id)) write($(".count", this.#boxes.get(id)), String(total));
    }
  }

  #limit(group) {
    return this.#limits.get(group) ?? FIRST_ROWS;
  }

  #layOut(visible) {
    const before = this.#rows;
    const tops = new Map([...before.values()].filter(({ node }) => node.isConnected).map(({ node }) => [node, topOf(node)]));
    const focused = document.activeElement;
    const home = focused.closest("#board section");
    this.#rows = new Map();
    for (const holder of $$("#board .groups")) {
      const groups = visible.find(({ id }) => id === holder.parentNode.id)?.groups.filter(({ items }) => items.length) ?? [];
      arrange(holder, groups.map((group) => this.#box(group, before)));
      holder.hidden = !groups.length;
    }
    if (![...this.#rows.values()].includes(this.selected)) this.select(null);
    // Focus never passes to a neighbour, where the next key would act on the wrong item.
    if (home && document.activeElement !== focused) (focused.isConnected ? focused : $("h2", home)).focus({ preventScroll: true });
    if (tops.size && !calm.matches) queueMicrotask(() => animate(this.#rows, tops));
  }

  #box({ id, title, items }, before) {
    if (!this.#boxes.has(id)) {
      this.#boxes.set(id, el("div", { class: "group", "data-group": id },
        title && el("h3", { class: "category" }, title, " ", el("span", { class: "count" })),
        el("ol"),
        el("button", { class: "plain show-more", "data-do": "showMore", value: id })));
    }
    const box = this.#boxes.get(id);
    const shown = items.slice(0, this.#limit(id));
    arrange($("ol", box), shown.map((item) => {
      const kept = before.get(keyOf(item));
      // A row's links depend on whether it is suspect.
      const row = kept?.category === item.category ? kept : new Row(item);
      this.#rows.set((row.node.dataset.key = keyOf(item)), row);
      return row.node;
    }));
    const more = Math.min(MORE_ROWS, items.length - shown.length);
    write($(".show-more", box), more && `Show ${more} more`);
    return box;
  }
}

const topOf = (node) => node.getBoundingClientRect().top + scrollY;

function animate(rows, tops) {
  const nodes = [...rows.values()].map(({ node }) => node);
  for (const node of nodes) for (const running of node.getAnimations()) if (running.id) running.cancel();
  const now = nodes.map(topOf);
  nodes.forEach((node, place) => {
    if (!tops.has(node)) {
      node.animate({ backgroundColor: ["var(--wash)", "var(--card)"] }, 1800);
    } else if (Math.abs(tops.get(node) - now[place]) > 1) {
      const slide = { translate: [`0 ${tops.get(node) - now[place]}px`, "0 0"] };
      node.animate(slide, { id: "slide", duration: 220, easing: "ease-out" });
    }
  });
}
