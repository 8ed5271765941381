// MOSR's weights over time, as a band for each expert's share.

import { el, percent, svg } from "./dom.js";
import { colour } from "./network.js";

const HEIGHT = 210;
const [LEFT, TOP, BOTTOM] = [42, 8, HEIGHT - 26];

const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" }).format;
const sum = (values) => values.reduce((total, value) => total + value, 0);

export function drawWeights(experts, history, width) {
  const times = history.map((entry) => Date.parse(entry.day));
  const x = (time) => LEFT + ((time - times[0]) / (times.at(-1) - times[0])) * (width - LEFT);
  const y = (share) => BOTTOM - share * (BOTTOM - TOP);
  // The first expert's band is on top, as it is in the legend.
  const edge = (expert) =>
    history.map(({ weights }, place) => [x(times[place]), y(sum(weights.slice(expert)) / (sum(weights) || 1))]);

  const bands = experts.map((name, expert) =>
    svg("polygon", {
      points: [...edge(expert), ...edge(expert + 1).reverse()].join(" "),
      style: { fill: colour(expert) },
    }, svg("title", {}, name)));
  const shares = [0, 0.5, 1].map((share) =>
    svg("text", { x: LEFT - 8, y: y(share), "text-anchor": "end" }, percent(share)));
  const dates = [[times[0], "start"], [times.at(-1), "end"]].map(([time, anchor]) =>
    svg("text", { x: x(time), y: HEIGHT - 8, "text-anchor": anchor }, day(time)));
  const legend = experts.map((name, expert) =>
    el("li", {},
      el("span", { class: "dot", style: { background: colour(expert) } }),
      name,
      el("b", {}, history.at(-1).weights[expert].toFixed(2))));

  const about = { role: "img", "aria-label": "Each expert's share of the weight, by day" };
  return [
    svg("svg", { class: "weights", viewBox: `0 0 ${width} ${HEIGHT}`, ...about }, bands, shares, dates),
    el("ul", { class: "legend" }, legend),
  ];
}
