// The network as a ring: the user at the centre, and each cluster an arc of one colour.

import { svg } from "./dom.js";

const RADIUS = 190;
const LABEL_ROOM = 135;
const GAP = 0.9;
const COLOURS = 8;
const MOST_ALONE = 12;

const at = (angle, radius) => [radius * Math.sin(angle), -radius * Math.cos(angle)];

/** Those who share a cluster, the most important person's first. Then the top few who do not. */
export function groupsOf(contacts) {
  const clusters = [...Map.groupBy(contacts, (contact) => contact.cluster).values()];
  const groups = clusters
    .filter((members) => members.length > 1)
    .map((members, place) => ({ members, paint: colour(place), clustered: true }));
  const members = clusters.filter((found) => found.length === 1).flat().slice(0, MOST_ALONE);
  return members.length ? [...groups, { members, paint: "var(--soft)" }] : groups;
}

export const colour = (place) => `var(--series-${place % COLOURS})`;

/** A name alone, unless two in the picture share it. */
function shortName(address, everybody, longest) {
  const local = (other) => other.replace(/@[^@]*$/, "");
  const shared = everybody.some((other) => other !== address && local(other) === local(address));
  const name = shared ? address : local(address);
  return name.length > longest ? `${name.slice(0, longest - 1)}…` : name;
}

function layOut(groups) {
  const slot = (2 * Math.PI) / groups.reduce((sum, { members }) => sum + members.length + GAP, 0);
  const spots = new Map();
  let angle = 0;
  for (const { members, paint } of groups) {
    angle += slot * GAP;
    for (const contact of members) {
      spots.set(contact.contact, { contact, angle: (angle += slot), paint });
    }
  }
  return { spots, slot };
}

function arc({ members }, spots, slot) {
  const [first, last] = [members[0], members.at(-1)].map((member) => spots.get(member.contact));
  const reach = Math.min(slot * 0.2, 0.03);
  const [from, to] = [first.angle - reach, last.angle + reach];
  const d = `M${at(from, RADIUS)}A${RADIUS} ${RADIUS} 0 ${+(to - from > Math.PI)} 1 ${at(to, RADIUS)}`;
  return svg("path", { class: "cluster", d, style: { stroke: first.paint } });
}

function curve({ source, target, messages }, spots, most) {
  const ends = [spots.get(source), spots.get(target)].filter(Boolean);
  const [a, b = [0, 0]] = ends.map((end) => at(end.angle, RADIUS));
  const pull = 0.42 * (1 - Math.hypot(a[0] - b[0], a[1] - b[1]) / (2 * RADIUS));
  const d = ends.length === 2 ? `M${a}Q${[(a[0] + b[0]) * pull, (a[1] + b[1]) * pull]} ${b}` : `M${a}L0 0`;
  const style = { stroke: ends[0].paint, strokeWidth: 0.7 + 3.5 * Math.sqrt(messages / most) };
  return svg("path", { class: "link", d, style });
}

export function drawNetwork(user, { contacts, links: allLinks }, longestName) {
  const groups = groupsOf(contacts);
  const clusters = groups.filter((group) => group.clustered);
  const { spots, slot } = layOut(groups);
  const inPicture = (address) => address === user || spots.has(address);
  const links = allLinks.filter(({ source, target }) => inPicture(source) && inPicture(target));
  const most = Math.max(1, ...links.map((link) => link.messages));
  const curves = links.map((link) => curve(link, spots, most));

  const light = (address) => {
    picture.classList.toggle("focused", Boolean(address));
    links.forEach(({ source, target }, place) =>
      curves[place].classList.toggle("lit", source === address || target === address));
  };
  const person = ({ contact, angle, paint }) => {
    const left = angle % (2 * Math.PI) > Math.PI;
    const share = contact.pagerank / (contacts[0].pagerank || 1);
    return svg("g", {
      class: "person",
      transform: `rotate(${(angle * 180) / Math.PI - 90}) translate(${RADIUS})`,
      onpointerenter: () => light(contact.contact),
      onpointerleave: () => light(null),
    },
      svg("title", {}, contact.contact),
      svg("circle", { r: 3 + 9 * Math.sqrt(share), style: { fill: paint } }),
      svg("text", {
        x: left ? -20 : 20,
        transform: `rotate(${left ? 180 : 0})`,
        "text-anchor": left ? "end" : "start",
        class: contacts.indexOf(contact) < 5 ? "leading" : "",
      }, shortName(contact.contact, [...spots.keys()], longestName)));
  };

  const half = RADIUS + LABEL_ROOM;
  const picture = svg("svg", {
    class: "network",
    viewBox: `${-half} ${-half} ${2 * half} ${2 * half}`,
    role: "img",
    "aria-label": `${spots.size} people, with ${clusters.length} clusters`,
  },
    clusters.map((cluster) => arc(cluster, spots, slot)),
    curves,
    [...spots.values()].map(person),
    svg("circle", { class: "you", r: 22 }),
    svg("text", { class: "you", "text-anchor": "middle" }, "You"));
  return picture;
}
