// The line above every view: whose mailbox this is, its date, and whether what it shows is current.

import { get, post } from "./api.js";
import { $, count, el, percent, write } from "./dom.js";
import { fail } from "./notices.js";
import { outbox } from "./outbox.js";
import { age, dayAndTime, fullDate, longDay } from "./time.js";

const BEHIND_MS = 86400e3;
const FAULTS = {
  kafka: "Kafka cannot be reached",
  redis: "Redis cannot be reached",
  worker: "No worker is running",
  backlog: "The workers are behind",
  mail: "Mail cannot be fetched from the mail server",
};
let listed;
let paused = false;

export function drawTrouble(what, more = "") {
  $("#trouble").hidden = !what;
  write($("#trouble strong"), what && `${what}.`);
  write($("#trouble span"), more);
}

function troubleOf({ lost, unreadable, clock: { faults } }) {
  // Workers stop when Kafka or Redis does, and the cause says more than its effect.
  const causes = faults.filter((fault) => ["kafka", "redis"].includes(fault));
  return lost ?? ((causes.length ? causes : faults).map((fault) => FAULTS[fault]).join(". ") || unreadable || outbox.obstacle);
}

function consequences({ ranking, heardAt, clock, pending, lost }) {
  // Changes are saved as usual while only the mail server fails.
  const saving = !lost && !outbox.obstacle && clock.faults.join() === "mail";
  const current = heardAt - 1000 * (clock.stale_seconds ?? 0);
  return [
    ranking && `This list was last up to date ${age(current, Date.now())} (${dayAndTime(current)}).`,
    !saving && pending.length > 0 && `${count(pending.length, "change")} will be saved when that is mended.`,
  ].filter(Boolean).join(" ") || "Trying again…";
}

function stateOf({ lost, clock: { replay, time } }, trouble) {
  if (trouble) return lost ? "Disconnected" : "Out of date";
  if (time === undefined) return "Connecting";
  if (!replay) return "Live";
  return replay.finished ? "Replay ended" : replay.paused ? "Paused" : "Replaying";
}

export function drawContext(mailbox, operator) {
  const { replay, present } = mailbox.clock;
  const trouble = troubleOf(mailbox);
  const running = Boolean(replay && !replay.finished);
  const world = Date.parse(replay?.time) || Date.now();
  const dormant = world - Date.parse(present) > BEHIND_MS && `As of ${longDay(mailbox.now)}`;
  paused = replay?.paused;
  drawTrouble(trouble, trouble && consequences(mailbox));
  $("#state").textContent = $("#state").dataset.state = stateOf(mailbox, trouble);
  write($("#clock"), replay?.time && fullDate(Math.max(world, Date.parse(present) || 0)));
  write($("#note"), replay?.invented ? "Invented mail" : dormant);
  write($("#pause"), running && operator && (paused ? "Resume" : "Pause"));
  $("#skip").hidden = $("#pause").hidden;
  $("#progress").hidden = !(running && replay.total);
  if (running && replay.total) $("#progress").style.width = percent(replay.done / replay.total);
}

/** The mailboxes that the token sees. An operator with very many of them gets a search box. */
export async function readUsers() {
  const containing = $("#find-user").value.trim();
  const found = await get(`users?containing=${encodeURIComponent(containing)}`);
  $("#find-user").hidden = !containing && found.total <= found.users.length;
  return found;
}

export function drawUsers({ operator, users }, user) {
  const picks = operator && (users.some((other) => other !== user) || !$("#find-user").hidden);
  $("#owner").textContent = user;
  $("#owner").classList.toggle("unseen", picks);
  $("#users").hidden = !picks;
  const choices = [...new Set([...users, user])].sort();
  if (choices.join() !== listed) $("#users").replaceChildren(...choices.map((name) => el("option", {}, name)));
  listed = choices.join();
  if ($("#users").value !== user) $("#users").value = user;
}

export function clearContext() {
  listed = null;
  drawTrouble(null);
  $("#progress").hidden = true;
  for (const id of ["owner", "users"]) $(`#${id}`).replaceChildren();
}

const steer = (query) => post(`replay?${query}`).catch((error) => fail(`${error.message}.`));
$("#pause").addEventListener("click", () => steer(`paused=${(paused = !paused)}`));
$("#skip").addEventListener("click", () => steer("skip=true"));
