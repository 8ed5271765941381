// Elements are built from nodes and strings only, so mail text is never parsed as markup.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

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

/** Set a node's text, and hide it while it has none. Text that is the same is left selected. */
export function write(node, text) {
  if (node.textContent !== (text || "")) node.textContent = text || "";
  node.hidden = !text;
}

/** Make `nodes` the children of `parent`, and leave alone those that are in place. */
export function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  nodes.forEach((node, place) => parent.children[place] === node || parent.insertBefore(node, parent.children[place] ?? null));
}

const CIRCLE = "M12 3a9 9 0 1 0 0 18a9 9 0 1 0 0-18";
const ICONS = {
  done: "M4 13l5 5L20 6",
  snooze: `${CIRCLE}M12 7v5l3 2`,
  dismiss: `${CIRCLE}M8 12h8`,
  vip: "M12 3l2.8 5.9 6.2.8-4.6 4.4 1.2 6.4-5.6-3.2-5.6 3.2 1.2-6.4L3 9.7l6.2-.8z",
  mute: `${CIRCLE}M6 6l12 12`,
  open: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
  reply: "M10 6l-6 6 6 6M4 12h10a6 6 0 0 1 6 6",
  undo: "M8 4L3 9l5 5M3 9h11a6 6 0 0 1 0 12h-3",
  more: "M6 9l6 6 6-6",
  skip: "M5 5l10 7-10 7zM19 5v14",
  keys: "M3 6h18v12H3zM7 10h0M12 10h0M17 10h0M8 14h8",
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5z",
  person: "M12 4a4 4 0 1 0 0 8a4 4 0 1 0 0-8M4 21a8 6 0 0 1 16 0",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));

export const percent = (share) => `${Math.round(share * 100)}%`;

export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const meter = (share) =>
  el("span", { class: "meter" }, el("span", { style: { width: percent(share) } }));

/** The second half of a double click would land on whatever the first put in its place. */
export const onSingleClick = (node, handle) =>
  node.addEventListener("click", (event) => (event.detail > 1 ? event.preventDefault() : handle(event)));
