// What the page tells the user. All of it floats, so that no row moves to make room.

import { $, el, onSingleClick } from "./dom.js";

const TOAST_MS = 6000;
let timer;

/** Say what just happened. */
export function toast(text, undo) {
  const box = $("#toast");
  box.replaceChildren(el("span", { class: "mail" }, text));
  if (undo) onSingleClick(box.appendChild(el("button", {}, "Undo")), undo);
  clearTimeout(timer);
  timer = setTimeout(() => box.replaceChildren(), TOAST_MS);
}

/** Say what went wrong. It stays until the user has seen it. */
export function fail(text) {
  const notice = el("p", { class: "toast" }, el("span", {}, text), el("button", { onclick: () => notice.remove() }, "OK"));
  $("#toast").replaceChildren();
  $("#failures").append(notice);
}

export function confirmed(title, text, verb) {
  const dialog = $("#confirm");
  $("h2", dialog).textContent = title;
  $("p", dialog).textContent = text;
  $(".danger", dialog).textContent = verb;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}
