// The choice of when a snoozed item returns.

import { titleOf } from "./actions.js";
import { $, $$, el, onSingleClick } from "./dom.js";
import { dayAndTime, snoozeChoices } from "./time.js";

const dialog = $("#snooze");
const input = $("#snooze-time");

const local = (time) => new Date(time - new Date(time).getTimezoneOffset() * 60e3).toISOString().slice(0, 16);

/** The chosen time in RFC 3339, or nothing. */
export function askSnooze(item, now) {
  const choices = snoozeChoices(now, item.due);
  $(".aside", dialog).textContent = titleOf(item);
  $(".choices", dialog).replaceChildren(...choices.map(([name, time], place) =>
    el("button", { value: new Date(time).toISOString() },
      el("kbd", { "aria-hidden": true }, place + 1), name, el("span", { class: "aside" }, dayAndTime(time)))));
  Object.assign(input, { min: local(now + 120e3), max: "9000-01-01T00:00", value: local(choices[0][1]) });
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

onSingleClick($(".choices", dialog), ({ target }) => target.closest("button") && dialog.close(target.closest("button").value));
$("form", dialog).addEventListener("submit", (event) => {
  event.preventDefault();
  dialog.close(event.submitter.formNoValidate ? "" : new Date(input.value).toISOString());
});
dialog.addEventListener("keydown", ({ key, target }) => {
  if (target !== input) $$(".choices button", dialog)[key - 1]?.click();
});
