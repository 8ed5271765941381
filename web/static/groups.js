// Which section of the page each item belongs in.

const CATEGORIES = new Map([
  ["person", "From people"],
  ["calendar", "Calendar"],
  ["notice", "Notifications"],
  ["bulk", "Newsletters and offers"],
  ["cold", "Cold pitches"],
  ["suspect", "Suspect"],
]);

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function matching(items, filter) {
  const words = folded(filter).split(/\s+/).filter(Boolean);
  const textOf = (item) => folded([item.contact_name, item.contact, item.subject, item.excerpt].join(" "));
  return items.filter((item) => words.every((word) => textOf(item).includes(word)));
}

function sectionOf(item) {
  if (item.kind === "follow_up") return "waiting";
  return item.pinned || (item.need && item.category !== "suspect") ? "needs" : "rest";
}

const live = (items) => items.filter((item) => !item.leaving).length;

/** Each section of a place has an `id`, a true `total`, and its items in titled `groups`. */
export function sectionsOf(mailbox, place, filter) {
  const items = matching(mailbox.items(place), filter);
  const section = (id, members, more = 0) =>
    ({ id, total: live(members) + more, groups: [{ id, items: members }] });
  if (place !== "inbox") return [section(place, items)];

  const { needs = [], waiting = [], rest = [] } = Object.groupBy(items, sectionOf);
  const below = filter ? {} : belowTheCut(mailbox.ranking);
  const groups = [...CATEGORIES].map(([id, title]) => {
    const members = rest.filter((item) => (CATEGORIES.has(item.category) ? item.category : "person") === id);
    return { id, title, total: live(members), items: members };
  });
  return [
    section("needs", needs, below.needs),
    section("waiting", waiting, below.waiting),
    { ...section("rest", rest, below.rest), groups },
  ];
}

/** While the store cannot be read, only the published top of a list is at hand. */
function belowTheCut(ranking) {
  const missing = ranking ? ranking.waiting - ranking.items.length : 0;
  if (!missing) return {};
  const unseen = (kind) =>
    Math.max(0, (ranking.open?.[kind] ?? 0) - ranking.items.filter((item) => item.kind === kind && item.need).length);
  const [needs, waiting] = [unseen("reply"), unseen("follow_up")];
  return { needs, waiting, rest: missing - needs - waiting };
}
