// Times as people say them, in the browser's zone. `now` is the mailbox's present.

import { count } from "./dom.js";

const MINUTE = 60e3;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const MORNING = 9;

const format = (options) => new Intl.DateTimeFormat(undefined, options).format;
const CLOCK = { hour: "2-digit", minute: "2-digit" };
const weekday = format({ weekday: "short" });
const dayAndMonth = format({ day: "numeric", month: "short" });
export const longDay = format({ weekday: "long", day: "numeric", month: "long", year: "numeric" });
export const dayAndTime = format({ weekday: "short", day: "numeric", month: "short", ...CLOCK });
export const fullDate = format({ weekday: "short", day: "numeric", month: "short", year: "numeric", ...CLOCK });

/** An hour of the day that is `days` after the day of `time`. */
function at(time, days, hour = 0) {
  const date = new Date(time);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days, hour).getTime();
}

const daysBetween = (from, to) => Math.round((at(to, 0) - at(from, 0)) / DAY);

/** A deadline is a day in the calendar, which `Date.parse` alone would take for one in UTC. */
export const dayOf = (due) => Date.parse(`${due}T00:00`);

export function age(time, now) {
  const span = now - time;
  if (span < MINUTE) return "just now";
  if (span < HOUR) return `${Math.floor(span / MINUTE)} min ago`;
  const days = daysBetween(time, now);
  if (span < DAY || !days) return `${Math.floor(span / HOUR)} h ago`;
  return days === 1 ? "yesterday" : `${days} days ago`;
}

export function deadline(due, now) {
  const days = daysBetween(now, dayOf(due));
  if (days < 0) return { text: `${count(-days, "day")} overdue`, urgency: "late" };
  if (days < 2) return { text: days ? "Due tomorrow" : "Due today", urgency: "near" };
  return { text: `Due ${(days < 7 ? weekday : dayAndMonth)(dayOf(due))}`, urgency: "far" };
}

export function snoozeChoices(now, due) {
  const toMonday = (8 - new Date(now).getDay()) % 7 || 7;
  const choices = [
    ["Tomorrow", at(now, 1, MORNING)],
    ["In three hours", now + 3 * HOUR],
    ["Next week", at(now, toMonday > 1 ? toMonday : 8, MORNING)],
  ];
  const eve = due && at(dayOf(due), -1, MORNING);
  return eve > at(now, 1, MORNING) ? [...choices, ["The day before it is due", eve]] : choices;
}
