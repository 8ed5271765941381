// The two lists: their order, their movement, and the keys and clicks that steer them.

import { $, el, undoLast } from "./dom.js";
import { drawItem } from "./item.js";
import { keyOf } from "./mailbox.js";

const KINDS = ["reply", "follow_up"];
const KEYS = { e: "done", s: "snooze", v: "vip", m: "mute" };
/** Rows keep still this long after the pointer moves over their buttons. */
const HOLD_MS = 900;

const view = $("#inbox");
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const itemOf = new WeakMap();
let mailbox;
let heldUntil = 0;
let later;

const rows = () => [...view.querySelectorAll(".item")];
const currentRow = () => document.activeElement.closest(".item");

export function drawInbox(shown, { byUser = false } = {}) {
  clearTimeout(later);
  if (shown !== mailbox) {
    for (const row of rows()) row.remove();
  } else if (!byUser && Date.now() < heldUntil) {
    later = setTimeout(drawInbox, heldUntil - Date.now(), shown);
    return;
  }
  mailbox = shown;
  if (byUser) heldUntil = 0;

  const before = rows();
  const tops = new Map(before.map((row) => [row, row.getBoundingClientRect().top]));
  const [focused, focusedRow] = [document.activeElement, currentRow()];
  KINDS.forEach(drawKind);
  if (focusedRow && !currentRow()) {
    const place = before.indexOf(focusedRow);
    const heirs = [focused, ...before.slice(place), ...before.slice(0, place).reverse()];
    heirs.find((node) => node.isConnected)?.focus({ preventScroll: true });
  }
  if (before.length && !calm.matches) animate(tops);

  $("#more").hidden = !mailbox.below;
  $("#more").textContent = mailbox.showAll ? "Show only the top" : `Show ${mailbox.below} lower-ranked`;
}

function drawKind(kind) {
  const section = $(`#${kind}`);
  const list = $("ol", section);
  const items = mailbox.items(kind);
  const loading = mailbox.ranking === undefined;
  const wanted = new Set(items.map(keyOf));
  const kept = new Map([...list.children].map((row) => [keyOf(itemOf.get(row)), row]));
  for (const [key, row] of kept) if (!wanted.has(key)) row.remove();
  items.forEach((item, place) => {
    const row = kept.get(keyOf(item)) ?? el("li", { class: "item", tabindex: -1 });
    itemOf.set(row, item);
    drawItem(row, item, mailbox);
    if (list.children[place] !== row) list.insertBefore(row, list.children[place] ?? null);
  });
  list.classList.toggle("loading", loading);
  list.hidden = !loading && !items.length;
  $(".empty", section).hidden = !list.hidden;
  $(".count", section).textContent = items.length || "";
}

function animate(tops) {
  const all = rows();
  for (const row of all) for (const running of row.getAnimations()) if (running.id) running.cancel();
  const now = all.map((row) => row.getBoundingClientRect().top);
  all.forEach((row, place) => {
    const top = tops.get(row);
    if (top === undefined) {
      row.animate({ backgroundColor: ["var(--wash)", "var(--card)"] }, 1800);
    } else if (Math.abs(top - now[place]) > 1) {
      const slide = { translate: [`0 ${top - now[place]}px`, "0 0"] };
      row.animate(slide, { id: "slide", duration: 320, easing: "ease-out" });
    }
  });
}

function step(by) {
  const all = rows();
  const next = all[currentRow() ? all.indexOf(currentRow()) + by : 0];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

/** Whether the key meant something. A held key moves, but does not act on item after item. */
export function inboxKey({ key, repeat }) {
  const item = itemOf.get(currentRow());
  key = key.toLowerCase();
  if (key === "j" || (item && key === "arrowdown")) step(1);
  else if (key === "k" || (item && key === "arrowup")) step(-1);
  else if (repeat) return false;
  else if (key === "a") mailbox.toggleAll();
  else if (key === "u") undoLast();
  else if (item && /^[1-5]$/.test(key)) mailbox.label(item, Number(key));
  else if (item && Object.hasOwn(KEYS, key)) mailbox[KEYS[key]](item);
  else return false;
  return true;
}

view.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-do]");
  // The second half of a double click would land on whichever item moved up.
  if (!button || detail > 1) return;
  mailbox[button.dataset.do](itemOf.get(button.closest(".item")), Number(button.dataset.level));
});
view.addEventListener("pointermove", ({ target, movementX, movementY }) => {
  if ((movementX || movementY) && target.closest(".actions")) heldUntil = Date.now() + HOLD_MS;
});
$("#jump").addEventListener("click", () => $("#follow_up").scrollIntoView());
$("#more").addEventListener("click", () => mailbox.toggleAll());
