// The open, snoozed and done lists: their sections, and when their rows may move.

import { Board } from "./board.js";
import { $, $$, count, write } from "./dom.js";
import { sectionsOf } from "./groups.js";
import { pointer } from "./hold.js";

const boards = new WeakMap();
/** What is on screen. */
export const shown = { mailbox: null, actions: null, place: null, board: null };

function boardOf(mailbox, place) {
  if (!boards.has(mailbox)) boards.set(mailbox, {});
  return (boards.get(mailbox)[place] ??= new Board());
}

/** A selection holds the rows, unless the user has just closed it and there was none to go on to. */
function isHeld({ isEmpty, selected }) {
  return !isEmpty && (pointer.holds || Boolean($("dialog[open]")) || Boolean(selected && !selected.leftBy));
}

export function drawInbox({ mailbox, actions, view: place }, cause = {}) {
  const board = boardOf(mailbox, place);
  const entering = board !== shown.board || cause.entering;
  Object.assign(shown, { mailbox, actions, place, board });
  if (entering) $("#filter").value = board.filter;

  const sections = sectionsOf(mailbox, place, board.filter);
  const isMissing = cause.reveal && !board.rowOf(cause.reveal);
  // A list that was only remembered is not worth holding until it has been read again.
  const isFirstReading = board.awaitsReading && cause.read;
  if (entering || cause.read || cause.byUser) board.awaitsReading = cause.awaitsReading;
  const move = Boolean(entering || isFirstReading || cause.move || isMissing || !$("#instead").hidden || !isHeld(board));
  board.draw(sections, move, (row, item) => row.update(item, mailbox.now, actions, move));
  drawSections(sections, move || cause.byUser);

  write($("#fresh"), board.differs || board.fresh ? (board.fresh ? `${board.fresh} new` : "Tidy up") : "");
  $("#fresh").classList.toggle("primary", board.fresh > 0);
  $("#undo").ariaDisabled = !actions.canUndo();
  if (cause.reveal) focus(board.rowOf(cause.reveal));
  else if (cause.move) board.selected?.node.scrollIntoView({ block: "nearest" });
}

export const redraw = (cause) => shown.mailbox?.onChange(cause);

export function focus(row) {
  row?.node.focus({ preventScroll: true });
  row?.node.scrollIntoView({ block: "nearest" });
}

/** What stands in for the sections when they have nothing to say. */
function instead(sections) {
  const { mailbox, place, board } = shown;
  const told = place === "inbox" ? mailbox.ranking : mailbox.shelved;
  const why = mailbox.lost ?? mailbox.unreadable;
  if (told === undefined) return why ? ["This cannot be shown now", `${why}. Trying again…`] : ["Loading…", ""];
  if (told === null) return ["No mail yet", "It appears here as soon as it arrives."];
  const isBare = board.isEmpty && sections.every(({ total }) => !total);
  return board.filter && isBare ? ["Nothing matches", `No name or subject here has “${board.filter}”.`] : null;
}

function drawSections(sections, mayResize) {
  const { board, place } = shown;
  const message = instead(sections);
  $("#board").dataset.place = place;
  $("#instead").hidden = !message;
  if (message) [$("#instead strong").textContent, $("#instead span").textContent] = message;

  for (const node of $$("#board section")) {
    const section = !message && sections.find(({ id }) => id === node.id);
    const empty = $(".empty", node);
    if (!section) {
      node.hidden = true;
      continue;
    }
    write($("h2 .count", node), section.total && section.total.toLocaleString());
    if (mayResize) node.hidden = !section.total && $(".groups", node).hidden && Boolean(board.filter || !empty);
    if (mayResize && empty) empty.hidden = section.total > 0 || Boolean(board.filter);
    empty?.classList.toggle("outdated", section.total > 0);
    if (node.id === "rest") drawFold(section, mayResize);
  }
}

function drawFold({ groups }, mayResize) {
  const isOpen = Boolean(shown.board.unfolded || shown.board.filter);
  const parts = groups.filter(({ total }) => total).map(({ title, total }) => `${title}: ${total.toLocaleString()}`);
  $("#fold").ariaExpanded = isOpen;
  write($("#rest .summary"), !isOpen && parts.join(" · "));
  // Mail that came without its text may ask for something all the same.
  const people = groups.find(({ id }) => id === "person").total;
  const hint = `No request is open. Everything else holds ${count(people, "message")} from people.`;
  if (mayResize) $(".clear span").textContent = people ? hint : "All clear. Enjoy the quiet.";
}

pointer.onRelease = () => redraw();
