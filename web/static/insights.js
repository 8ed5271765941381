// What the service has learned: the network, the most important people, quality and weights.

import { $, el, meter, percent } from "./dom.js";
import { drawNetwork, groupsOf } from "./network.js";
import { drawWeights } from "./weights.js";

const PEOPLE_LISTED = 8;
const FEW_ANSWERS = 20;

const view = $("#insights");
const narrow = matchMedia("(max-width: 640px)");
let drawn = {};

const card = (name, title, about, ...content) =>
  el("section", { class: `card ${name}` }, el("h2", {}, title), el("p", { class: "aside" }, about), ...content);
const lacking = (text) => el("p", { class: "empty" }, el("span", {}, text));
const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

function totals(status) {
  const figures = { Received: status.received, Sent: status.sent, Answered: status.answers, "Rated by you": status.labels, Contacts: status.contacts };
  return el("dl", { class: "card totals" }, Object.entries(figures).map(([name, value]) =>
    el("div", {}, el("dt", { class: "aside" }, name), el("dd", {}, value.toLocaleString()))));
}

function quality({ status: { quality }, ranking, invented }) {
  const row = (name, share, text, ours) =>
    el("li", { class: ours ? "" : "baseline" }, el("span", {}, name), meter(share), el("b", {}, text(share)));
  const pair = (title, ours, newest, text) => [
    el("h3", {}, title),
    el("ul", { class: "bars" }, row(ranking ? `This list (${ranking.ranker})` : "This list", ours, text, true), row("Newest first", newest, text)),
  ];
  const few = quality.answers < FEW_ANSWERS ? " That is too few to judge by." : "";
  const caution = invented ? " This mail is invented, so it says nothing of real quality." : few;
  if (!quality.answers) return card("quality", "Ranking quality", "", lacking("This appears once you have answered listed mail."));
  return card("quality", "Ranking quality",
    `Where mail stood just before you answered it: ${count(quality.answers, "answer")}, recent ones counting most.${caution}`,
    pair("In the top three", quality.top3, quality.newest_top3, percent),
    pair("Mean reciprocal rank", quality.mrr, quality.newest_mrr, (value) => value.toFixed(2)));
}

function weights({ experts, expert_weights: history }) {
  const content = history.length > 1
    ? drawWeights(experts, history, Math.max(240, Math.min(view.clientWidth - 42, 800)))
    : [lacking("This appears after two days on which you sent mail.")];
  return card("mosr", "MOSR’s weights over time",
    "Five ways to order your mail. Each day, weight moves to those that foresaw whom you wrote to.",
    el("div", { class: "chart" }, content));
}

function people({ contacts }) {
  const groups = groupsOf(contacts);
  const paintOf = (contact) => groups.find(({ members }) => members.includes(contact)).paint;
  const row = (contact) => el("li", {},
    el("span", { class: "mail", title: contact.contact },
      el("span", { class: "dot", style: { background: paintOf(contact) } }),
      contact.contact),
    meter(contact.pagerank / (contacts[0].pagerank || 1)),
    el("b", {}, contact.pagerank.toFixed(3)));
  return card("people", "Most important people", "By PageRank in your own network.",
    contacts.length ? el("ol", { class: "bars" }, contacts.slice(0, PEOPLE_LISTED).map(row)) : lacking("Nobody yet."));
}

function network(user, found) {
  const { contacts, total } = found;
  if (!contacts.length) return card("graph", "Your network", "", lacking("This appears once there is mail."));
  const shown = groupsOf(contacts).flatMap((group) => group.members).length;
  const who = `${shown < total ? `${shown} of ` : ""}${count(total, "contact")}`;
  return card("graph", "Your network", `${who}. Each colour is a cluster, size is importance, and a line is mail.`,
    drawNetwork(user, found));
}

/** The network is costly to measure, so it is read again only when its size or model changes. */
async function readNetwork(mailbox) {
  const { edges, model_version: model } = mailbox.status;
  const version = `${edges} ${model} ${narrow.matches}`;
  if (drawn.version === version) return;
  const mine = Object.assign(drawn, { version });
  const found = await mailbox.read(`contacts?limit=${narrow.matches ? 24 : 48}`).catch(() => null);
  if (mine !== drawn) return;
  if (!found) drawn.version = null;
  else for (const part of [network(mailbox.user, found), people(found)]) place(part);
}

const place = (part) => $(`.${part.classList[1]}`, view).replaceWith(part);

export function drawInsights(mailbox) {
  const { status } = mailbox;
  if (drawn.mailbox !== mailbox || !status) {
    drawn = { mailbox };
    const parts = ["totals", "graph", "quality", "people", "mosr"];
    view.replaceChildren(...parts.map((name) => el("div", { class: `card ${name} loading` })), el("ul", { class: "aside missing" }));
  }
  if (status === null) {
    drawn = {};
    view.replaceChildren(el("div", { class: "card empty" }, el("strong", {}, "Nothing learned yet"), el("span", {}, "This fills in as mail arrives.")));
  }
  const setting = `${view.clientWidth} ${mailbox.ranking?.ranker}`;
  if (!status || (drawn.status === status && drawn.setting === setting)) return;
  Object.assign(drawn, { status, setting });
  const missing = el("ul", { class: "aside missing" }, status.missing.map((text) => el("li", {}, text)));
  [totals(status), quality(mailbox), weights(status), missing].forEach(place);
  readNetwork(mailbox);
}
