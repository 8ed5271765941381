// The addresses and domains that rules name.

const LABEL = String.raw`[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}_-]*[\p{L}\p{N}\p{M}])?`;
const DOMAIN = new RegExp(String.raw`^${LABEL}(\.${LABEL})+$`, "u");
const LOCAL = /^[^\s@<>()[\],;:"\p{C}]*$/u;
const LONGEST = 320;

/** The spelling under which the service files an address. */
export function filedAs(sender) {
  const address = sender.replace(/^([^@+]+)\+[^@]*/, "$1");
  const [, gmail] = address.match(/^(.+)@(?:gmail|googlemail)\.com$/) ?? [];
  return gmail ? `${gmail.replaceAll(".", "")}@gmail.com` : address;
}

/** What a rule for this address may be filed under, the one that wins first. */
export function namesOf(address) {
  const labels = address.split("@").at(-1).split(".");
  return [filedAs(address), ...labels.map((_, start) => `@${labels.slice(start).join(".")}`)];
}

/** The senders in typed or pasted text. Throws an error that says what cannot be used. */
export function parseSenders(text) {
  const words = text.replace(/"[^"]*"(?=\s*<)/g, "").split(">").flatMap(withoutName);
  if (!words.length) throw new Error("Type an address, or a domain such as shop.example.");
  return [...new Set(words.map(parseSender))];
}

const wordsOf = (text) => text.split(/[\s,;]+/).filter(Boolean);

/** The words of `a.example, Lee, Ann <ann@b.example`, less the name before the bracket. */
function withoutName(text) {
  const [before, ...bracketed] = text.split("<");
  if (!bracketed.length) return wordsOf(before);
  const pieces = before.split(/[,;]/);
  const beside = wordsOf(pieces.pop()).filter((word) => word.includes("@"));
  return [...pieces.flatMap(wordsOf).filter((word) => /[.@]/.test(word)), ...beside, ...bracketed.flatMap(wordsOf)];
}

function parseSender(word) {
  const bare = unlinked(word.toLowerCase().replace(/^["'([<]+|["')\]>.]+$/g, ""));
  const cut = bare.lastIndexOf("@");
  const local = bare.slice(0, Math.max(0, cut)).replace(/^\*$/, "");
  const domain = bare.slice(cut + 1).replace(/^\*?\./, "");
  if (`${local}${domain}`.includes("*")) {
    throw new Error(`“${word}” has a wildcard. A rule takes one whole address, or a whole domain.`);
  }
  if (bare.length > LONGEST || !LOCAL.test(local) || !DOMAIN.test(domain)) {
    throw new Error(`“${word}” is neither an address nor a domain such as shop.example.`);
  }
  return filedAs(`${local}@${domain}`);
}

function unlinked(word) {
  if (!word.startsWith("mailto:")) return word.replace(/^(?:https?:\/\/(?:www\.)?|www\.(?=[^@]*$))([^/?#:]*).*/, "$1");
  return word.slice("mailto:".length).split("?")[0].replace(/%([2-7][0-9a-f])/g, (escape) => decodeURIComponent(escape));
}
