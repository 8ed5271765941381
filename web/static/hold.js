// Whether a pointer or a finger may be about to land on a row.

import { $ } from "./dom.js";

const GRACE_MS = 700;

let isOver = false;
/** A finger gives no warning, so under one the rows never move unasked. */
let isTouch = matchMedia("(pointer: coarse)").matches;
let timer;

export const pointer = {
  get holds() { return isOver || isTouch; },
  onRelease() {},
};

$("#board").addEventListener("pointerover", () => {
  clearTimeout(timer);
  isOver = true;
});
$("#board").addEventListener("pointerleave", () => {
  timer = setTimeout(() => {
    isOver = false;
    pointer.onRelease();
  }, GRACE_MS);
});
addEventListener("pointerdown", ({ pointerType }) => (isTouch = pointerType !== "mouse"), true);
