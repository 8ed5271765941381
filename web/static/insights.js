// What the service has learned: whether its order helps, who matters, and how it got there.

import { $, count, el, meter, percent } from "./dom.js";
import { drawNetwork, groupsOf } from "./network.js";
import { drawWeights } from "./weights.js";

const PEOPLE_LISTED = 8;
const FEW_ANSWERS = 20;
/** Shares that are nearer than this are not told apart. */
const MARGIN = 0.05;
/** A network is costly to measure, so it is read again at most this often. */
const NETWORK_MS = 3000;

const view = $("#insights");
const narrow = matchMedia("(max-width: 640px)");
let drawn = {};

const card = (name, title, about, ...content) =>
  el("section", { class: `card ${name}` }, el("h2", {}, title), about && el("p", { class: "aside" }, about), ...content);
const lacking = (text) => el("p", { class: "empty" }, el("span", {}, text));
const place = (part) => $(`.${part.classList[1]}`, view).replaceWith(part);

function comparison(ours, newest, text) {
  const row = (name, share, kind) => el("li", { class: kind }, el("span", {}, name), meter(share), el("b", {}, text(share)));
  return el("ul", { class: "bars" }, row("This list", ours, "ours"), row("Newest first", newest, "baseline"));
}

function sentence({ answers, top3, newest_top3: newest }) {
  if (!answers) return "It is too early to say whether the ranking helps you: you have not answered any listed mail yet.";
  if (answers < FEW_ANSWERS) return `It is too early to say whether the ranking helps you: it has seen only ${count(answers, "answer")}.`;
  const verdict = top3 - newest > MARGIN ? "helps you" : newest - top3 > MARGIN ? "does not help you yet" : "does about as well as newest first";
  return `The ranking ${verdict}: ${percent(top3)} of the mail that you answered was in its top three, against ${percent(newest)} with the newest first.`;
}

function verdict({ status: { quality }, clock }) {
  const invented = clock.replay?.invented ? " This mail is invented, so it says nothing of real quality." : "";
  return el("section", { class: "card verdict" },
    el("h2", {}, sentence(quality)),
    quality.answers > 0 && [
      comparison(quality.top3, quality.newest_top3, percent),
      el("p", { class: "aside" }, `Mail in the top three just before you answered it, over ${count(quality.answers, "answer")}. Recent ones count most.${invented}`),
    ]);
}

function totals(status) {
  const figures = { Received: status.received, Sent: status.sent, Answered: status.answers, "Rated by you": status.labels, Addresses: status.contacts };
  return el("dl", { class: "card totals" }, Object.entries(figures).map(([name, value]) =>
    el("div", {}, el("dt", { class: "aside" }, name), el("dd", {}, value.toLocaleString()))));
}

function workings({ status: { quality, experts, expert_weights: history, missing }, ranking }) {
  return el("div", { class: "part workings" },
    el("ul", { class: "aside" }, [`The ranker is “${ranking.ranker}”.`, ...missing].map((text) => el("li", {}, text))),
    quality.answers > 0 && [
      el("h3", {}, "Mean reciprocal rank"),
      el("p", { class: "aside" }, "An answered message scores 1 if it was listed first, ½ if second, and so on. This is the average."),
      comparison(quality.mrr, quality.newest_mrr, (value) => value.toFixed(2)),
    ],
    history.length > 1 && [
      el("h3", {}, "MOSR’s weights over time"),
      el("p", { class: "aside" }, "MOSR is a published method with five ways to order your mail. Each day, weight moves to those that foresaw whom you wrote to."),
      el("div", { class: "chart" }, drawWeights(experts, history, Math.max(240, Math.min(view.clientWidth - 42, 800)))),
    ]);
}

function people({ contacts, names }) {
  const groups = groupsOf(contacts);
  const paintOf = (contact) => groups.find(({ members }) => members.includes(contact))?.paint;
  const row = (contact) => el("li", {},
    el("span", { class: "mail", title: contact.contact }, el("span", { class: "dot", style: { background: paintOf(contact) } }), names[contact.contact] ?? contact.contact),
    meter(contact.pagerank / (contacts[0].pagerank || 1)));
  return card("people", "People at the centre", "Those whom you and your contacts write to most. Programs and newsletters are left out.",
    contacts.length ? el("ol", { class: "bars" }, contacts.slice(0, PEOPLE_LISTED).map(row)) : lacking("Nobody yet."));
}

function network(user, found) {
  const { contacts, total } = found;
  if (!contacts.length) return card("graph", "Your network", "", lacking("This appears once you have written to somebody."));
  const shown = groupsOf(contacts).flatMap((group) => group.members).length;
  const who = `${shown < total ? `${shown} of ` : ""}${count(total, "contact")}`;
  return card("graph", "Your network", `${who}. A colour is a circle of people who write to one another, and a line is mail.`,
    drawNetwork(user, found, narrow.matches ? 8 : 14));
}

async function readNetwork(mailbox) {
  const mine = drawn;
  const version = `${mailbox.status.sequence} ${narrow.matches}`;
  if (mine.version === version || mine.reading) return;
  mine.reading = true;
  const found = await mailbox.read(`contacts?people=true&limit=${narrow.matches ? 20 : 48}`).catch((error) => error);
  if (mine !== drawn || !view.children.length) return;
  if (found.contacts) {
    mine.version = version;
    if (mine.found !== (mine.found = JSON.stringify(found))) [network(mailbox.user, found), people(found)].forEach(place);
  } else if (!mine.found) {
    for (const [name, title] of [["graph", "Your network"], ["people", "People at the centre"]]) {
      place(card(name, title, "", lacking(`${found.message}. Trying again…`)));
    }
  }
  setTimeout(() => {
    mine.reading = false;
    if (mine === drawn && !view.hidden && mailbox.status) readNetwork(mailbox);
  }, NETWORK_MS);
}

function drawNothing({ status, lost, unreadable }) {
  const why = lost ?? unreadable;
  const [title, text] = status === null ? ["Nothing learned yet", "This fills in as mail arrives."]
    : why ? ["Insights cannot be shown now", `${why}. Trying again…`] : ["Loading…", ""];
  drawn = {};
  view.replaceChildren(el("div", { class: "card empty" }, el("strong", {}, title), el("span", {}, text)));
}

export function drawInsights({ mailbox }) {
  const { status } = mailbox;
  if (!status) return drawNothing(mailbox);
  if (drawn.mailbox !== mailbox) {
    drawn = { mailbox };
    view.replaceChildren(
      ...["verdict", "graph", "people", "totals"].map((name) => el("div", { class: `card ${name} loading` })),
      el("details", { class: "card curious" }, el("summary", {}, "How it works, in figures"), el("div", { class: "part workings" })));
  }
  const setting = `${status.sequence} ${view.clientWidth}`;
  if (drawn.setting !== setting) [verdict(mailbox), totals(status), workings(mailbox)].forEach(place);
  drawn.setting = setting;
  readNetwork(mailbox);
}
