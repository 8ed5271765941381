// Elements are built from nodes and strings only, so mail text is never parsed as markup.

export const $ = (selector, within = document) => within.querySelector(selector);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(node.style, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const CIRCLE = "M12 3a9 9 0 1 0 0 18a9 9 0 1 0 0-18";
const ICONS = {
  done: "M4 13l5 5L20 6",
  snooze: `${CIRCLE}M12 7v5l3 2`,
  vip: "M12 3l2.8 5.9 6.2.8-4.6 4.4 1.2 6.4-5.6-3.2-5.6 3.2 1.2-6.4L3 9.7l6.2-.8z",
  mute: `${CIRCLE}M6 6l12 12`,
  help: "M3 6h18v12H3zM7 10h0M12 10h0M17 10h0M8 14h8",
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5z",
  "sign-out": "M10 4H5v16h5M15 8l4 4-4 4M19 12H10",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));

export const percent = (share) => `${Math.round(share * 100)}%`;

export const meter = (share) =>
  el("span", { class: "meter" }, el("span", { style: { width: percent(share) } }));

export const fullDate = new Intl.DateTimeFormat(undefined, {
  weekday: "short", day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit",
}).format;

let toastTimer;
let lastUndo = null;

/** Say what just happened. `undo` stays on offer until the next message. */
export function toast(text, { undo = null, failed = false } = {}) {
  const box = $("#toast");
  lastUndo = undo;
  box.classList.toggle("failed", failed);
  box.replaceChildren(el("span", { class: "mail" }, text));
  if (undo) box.append(el("button", { onclick: undoLast }, "Undo"));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 7000);
}

export const undoLast = () => lastUndo?.();
