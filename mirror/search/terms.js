// Text and queries, cut into terms, which must agree with terms.py.

/**
 * @typedef {object} Contents What page.py says of the index.
 * @property {string} edition
 * @property {string[]} words The first term of each part.
 * @property {number[]} pages The first page of each part.
 * @property {number[]} lengths The number of terms in each page.
 * @property {number[]} titleLengths
 * @property {number[]} listings
 * @property {Record<number, number>} twins For a page that repeats an earlier one, that one.
 * @property {string} unspaced
 * @property {string} accents
 * @property {string} invisible
 * @property {string} quotes
 * @property {string} plural
 * @property {Record<string, string>} plain
 * @property {number} queryTerms
 * @property {number} termLength
 * @property {number} shortestPrefix
 * @property {number[]} weights
 * @property {number} near
 * @property {number} rivals
 * @property {number} snippet
 * @property {number} snippetLead
 * @property {number} markedWords
 * @property {number} context
 * @property {string} [found] The query that has a page mark words. An export has none.
 */
/** @typedef {{terms: string[], isPrefix: boolean}} Phrase */

/** @type {Contents} */
const index = JSON.parse(one("#contents").textContent ?? "");

const single = `(?=[\\p{L}\\p{N}])[${index.unspaced}][\\p{M}\\uff9e\\uff9f]*`;
const letter = `[^\\P{L}${index.unspaced}]|[^\\P{N}${index.unspaced}]`;
const WORD = new RegExp(`(?:${letter})(?:${letter}|\\p{M})*|${single}`, "gu");
const PIECE = new RegExp(`(?:${single})+|[^ ,;、，。${index.unspaced}]+`, "gu");
const ACCENTS = new RegExp(index.accents, "gu");
const PLURAL = new RegExp(index.plural, "u");
/** @type {Map<string, string[]>} */
const known = new Map();

/** @param {string} word */
function termsOf(word) {
  let terms = known.get(word);
  if (!terms) {
    const bare = word.normalize("NFKD").toLowerCase().replace(ACCENTS, "");
    const plain = [...bare].map((each) => index.plain[each] ?? each).join("");
    terms = (plain.normalize("NFC").match(WORD) ?? [])
      .map((part) => [...part].slice(0, index.termLength).join(""))
      .map((part) => part.replace(PLURAL, (ending) => (ending[0] === "i" ? "y" : "")));
    known.set(word, terms);
  }
  return terms;
}

/**
 * The ways to read a query, to be tried in turn: as typed, then as an unfinished word.
 * @param {string} query
 * @returns {Phrase[][]}
 */
function readings(query) {
  const tidy = query.replace(new RegExp(index.invisible, "g"), "").normalize("NFC");
  const parts = tidy.replace(/\s+/g, " ").trim().split(new RegExp(index.quotes));
  /** @type {Map<string, Phrase>} */
  const distinct = new Map();
  let room = index.queryTerms;
  for (const piece of parts.flatMap((part, n) => (n % 2 ? [part] : (part.match(PIECE) ?? [])))) {
    const terms = (piece.match(WORD) ?? []).flatMap(termsOf).slice(0, room);
    if (terms.length && !distinct.has(terms.join(" "))) {
      distinct.set(terms.join(" "), { terms, isPrefix: false });
      room -= terms.length;
    }
  }
  const phrases = [...distinct.values()];
  const terms = phrases.at(-1)?.terms;
  if (!terms) return [];
  if ([...terms[terms.length - 1]].length < index.shortestPrefix || !parts.at(-1)) return [phrases];
  return [phrases, [...phrases.slice(0, -1), { terms, isPrefix: true }]];
}

/** @param {Phrase[]} phrases @returns {Phrase} */
function joined(phrases) {
  return { terms: phrases.flatMap(({ terms }) => terms), isPrefix: phrases[phrases.length - 1].isPrefix };
}

/** The words as they are written, but for case, which tells `dumps` from `dump`. @param {string} text */
function spelling(text) {
  const tidy = text.replace(new RegExp(index.invisible, "g"), "").normalize("NFC");
  return (tidy.toLowerCase().match(WORD) ?? []).join(" ");
}
