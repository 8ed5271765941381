// The clicks and keys that steer the lists.

import { $, onSingleClick } from "./dom.js";
import { focus, redraw, shown } from "./inbox.js";
import { toast } from "./notices.js";
import { askSnooze } from "./snooze.js";

const KEYS = { e: "done", x: "dismiss", s: "snooze", v: "vip", m: "mute", o: "open", r: "reply" };

function follow(row, name) {
  const link = row.link(name);
  link ? link.click() : toast("This may not be from whom it claims, so there is no reply link.");
}

/** What can be done to a row's item, wherever it is listed. */
const ANYWHERE = {
  open: (row) => follow(row, "open"),
  reply: (row) => follow(row, "reply"),
  more(row) {
    row.toggle(shown.mailbox.ranking.ranker);
    redraw();
  },
};
const WHEN_OPEN = {
  ...ANYWHERE,
  done: ({ item }) => shown.actions.close(item, "done"),
  dismiss: ({ item }) => shown.actions.close(item, "dismissed"),
  vip: ({ item }) => shown.actions.vip(item),
  mute: ({ item }) => shown.actions.rule([item.contact], "mute"),
  rate: ({ item }, level) => shown.actions.rate(item, Number(level)),
  async snooze(row) {
    const { actions, mailbox } = shown;
    const until = await askSnooze(row.item, mailbox.now);
    if (until && row.isLive) actions.close(row.item, "snoozed", until);
  },
};
const restore = ({ item }) => shown.actions.restore(item);
const WHEN_SHELVED = { ...ANYWHERE, restore, done: restore };

/** After a key has closed an item, the selection goes on to the next of the same section. */
function act(row, name, value, byKey) {
  if (!row.isLive) return;
  const advance = () => {
    if (row.isLive || !row.node.isConnected) return;
    const peers = shown.board.rows.filter(({ node }) => node.closest("section") === row.node.closest("section"));
    const place = peers.indexOf(row);
    const next = [...peers.slice(place), ...peers.slice(0, place).reverse()].find((peer) => peer.isLive);
    if (byKey && next) focus(next);
    else row.node.focus({ preventScroll: true });
  };
  const asking = (row.item.action ? WHEN_SHELVED : WHEN_OPEN)[name]?.(row, value);
  asking instanceof Promise ? asking.then(advance) : advance();
}

function step(by) {
  const { rows, selected } = shown.board;
  const from = rows.indexOf(selected);
  const ahead = by > 0 ? rows.slice(from + 1) : rows.slice(0, Math.max(0, from)).reverse();
  const inSight = ({ node }) => node.getBoundingClientRect().top >= $(".top").offsetHeight;
  focus(selected ? ahead.find((row) => row.isLive) ?? selected : rows.find((row) => row.isLive && inSight(row)));
}

function fold() {
  shown.board.unfolded = !shown.board.unfolded;
  redraw({ move: true });
}

/** Whether the key meant something. A held key moves, but does not act on item after item. */
export function inboxKey({ key, repeat, target }) {
  const row = shown.board.selected;
  key = key.toLowerCase();
  if (key === "j" || (row && key === "arrowdown")) step(1);
  else if (key === "k" || (row && key === "arrowup")) step(-1);
  else if (repeat) return false;
  else if (key === "/") $("#filter").focus();
  else if (key === "a") fold();
  else if (key === "n") redraw({ move: true });
  else if (!row) return false;
  else if (key === "escape") release();
  else if (key === "enter" && target === row.node) act(row, "more");
  else if (/^[1-5]$/.test(key) || Object.hasOwn(KEYS, key)) {
    focus(row);
    act(row, KEYS[key] ?? "rate", key, true);
  } else return false;
  return true;
}

function release() {
  document.activeElement.closest(".item") && document.activeElement.blur();
  shown.board.select(null);
  redraw();
}

$("#board").addEventListener("focusin", ({ target }) => {
  const row = shown.board.rowAt(target);
  if (row) shown.board.select(row);
});
$("#board").addEventListener("click", (event) => {
  const { target, detail } = event;
  const [control, row] = [target.closest("[data-do]"), shown.board.rowAt(target)];
  const name = control?.dataset.do;
  if (detail > 1) return control && event.preventDefault();
  if (name === "showMore") {
    shown.board.select(null);
    shown.board.showMore(control.value);
    redraw({ move: true });
  } else if (name === "undo") {
    shown.actions.undo(row.leftBy);
  } else if (control?.tagName === "BUTTON") {
    act(row, name, control.value, detail === 0);
  } else if (row && !control && !target.closest(".details") && getSelection().isCollapsed) {
    act(row, "more");
  }
});
document.addEventListener("click", ({ target }) => {
  if (shown.board?.selected && target.matches("body, main, .board, section, .context, .toolbar")) release();
});
$("#filter").addEventListener("input", ({ target }) => {
  shown.board.filter = target.value.trim();
  redraw({ move: true });
});
$("#filter").addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.target.value) event.target.blur();
  if (!["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  focus(shown.board.rows.find((row) => row.isLive));
});
onSingleClick($("#fold"), () => {
  shown.board.select(null);
  fold();
});
$("#undo").addEventListener("click", () => shown.actions.undo());
onSingleClick($("#fresh"), () => {
  const before = new Set(shown.board.rows);
  redraw({ move: true });
  const { selected, rows } = shown.board;
  if (selected) focus(selected);
  else rows.find((row) => !before.has(row))?.node.scrollIntoView({ block: "nearest" });
});
$("#jump").addEventListener("click", () => {
  $("#waiting h2").focus({ preventScroll: true });
  $("#waiting").scrollIntoView();
});
