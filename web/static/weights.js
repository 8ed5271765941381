// MOSR's weights over time, as a line for each expert.

import { el, svg } from "./dom.js";
import { colour } from "./network.js";

const HEIGHT = 210;
const MARGIN = { left: 42, right: 10, top: 10, bottom: 26 };

const day = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" }).format;

function scale([low, high], [from, to]) {
  return (value) => from + ((value - low) / (high - low || 1)) * (to - from);
}

export function drawWeights(experts, history, width) {
  const times = history.map((entry) => Date.parse(entry.day));
  const values = history.flatMap((entry) => entry.weights);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const step = [0.01, 0.02, 0.05, 0.1, 0.25].find((size) => (most - least) / size <= 4) ?? (most - least) / 4;
  const [low, high] = [Math.floor(least / step), Math.floor(most / step) + 1];
  const x = scale([times[0], times.at(-1)], [MARGIN.left, width - MARGIN.right]);
  const y = scale([low * step, high * step], [HEIGHT - MARGIN.bottom, MARGIN.top]);

  const grid = Array.from({ length: high - low + 1 }, (_, place) => {
    const value = (low + place) * step;
    return svg("g", { transform: `translate(0 ${y(value)})` },
      svg("line", { x1: MARGIN.left, x2: width - MARGIN.right }),
      svg("text", { x: MARGIN.left - 8, "text-anchor": "end" }, value.toFixed(2)));
  });
  const dates = [[times[0], "start"], [times.at(-1), "end"]].map(([time, anchor]) =>
    svg("text", { x: x(time), y: HEIGHT - 8, "text-anchor": anchor }, day(time)));
  const lines = experts.map((name, expert) =>
    svg("polyline", {
      points: history.map((entry, place) => [x(times[place]), y(entry.weights[expert])]).join(" "),
      style: { stroke: colour(expert) },
    }, svg("title", {}, name)));
  const legend = experts.map((name, expert) =>
    el("li", {},
      el("span", { class: "dot", style: { background: colour(expert) } }),
      name,
      el("b", {}, history.at(-1).weights[expert].toFixed(2))));

  const about = { role: "img", "aria-label": "The weight of each expert, by day" };
  return [
    svg("svg", { class: "weights", viewBox: `0 0 ${width} ${HEIGHT}`, ...about }, grid, dates, lines),
    el("ul", { class: "legend" }, legend),
  ];
}
