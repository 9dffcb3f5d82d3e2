// The order of the results, which must agree with search.py.

const K1 = 1.2; // BM25, as FTS5 has it.
const B = 0.75;
const averageLength = index.lengths.reduce((a, b) => a + b, 0) / index.lengths.length;
const listings = new Set(index.listings);

/** @param {Places} pages @param {number} page */
function bm25(pages, page) {
  const damping = K1 * (1 - B + (B * index.lengths[page]) / averageLength);
  const weight = (pages.get(page) ?? []).reduce((sum, place) => sum + index.weights[place % 3], 0);
  const rarity = Math.log((index.lengths.length - pages.size + 0.5) / (pages.size + 0.5));
  return (rarity > 0 ? rarity : 1e-6) * ((weight * (K1 + 1)) / (weight + damping));
}

/**
 * As FTS5's NEAR: in one column, each phrase ends at most `near` words before the last begins.
 * @param {Phrase[]} phrases
 * @param {number[][]} places Each phrase's, in one page.
 */
function areNear(phrases, places) {
  const all = places.flatMap((own, n) => own.map((place) => [place, n])).sort((a, b) => a[0] - b[0]);
  const latest = [0, 1, 2].map(() => phrases.map(() => -Infinity));
  return all.some(([place, n]) => {
    latest[place % 3][n] = place;
    return latest[place % 3].every((at, m) => (place - at) / 3 <= phrases[m].terms.length + index.near);
  });
}

/**
 * Listings last; then words together, near and apart; then by score.
 * @param {Phrase[]} phrases
 * @param {Places[]} found
 * @param {Places} together
 * @param {number} page
 */
function rank(phrases, found, together, page) {
  const places = found.map((each) => each.get(page) ?? []);
  const named = phrases.filter((_, n) => places[n].some((place) => place % 3 === 0));
  const isNamed = named.length === phrases.length;
  const isTogether = phrases.length === 1 || isNamed || together.has(page);
  const titleTerms = named.reduce((sum, { terms }) => sum + terms.length, 0);
  const covered = Math.min(1, titleTerms / Math.max(1, index.titleLengths[page]));
  const boost = 1 + ((named.length / phrases.length) * (1 + 2 * covered)) / 2;
  const score = [...found, together].reduce((sum, each) => sum + bm25(each, page), 0) * boost;
  const distance = isTogether ? 0 : areNear(phrases, places) ? 1 : 2;
  return [Number(listings.has(page) && !isNamed), distance, -score, page];
}

/** The pages that have every word, best first, and each once. @param {string} query */
async function search(query) {
  for (const phrases of readings(query)) {
    const found = await Promise.all(phrases.map(placesOfPhrase));
    const together = phrases.length > 1 ? await placesOfPhrase(joined(phrases)) : new Map();
    const ranks = [...found[0].keys()]
      .filter((page) => found.every((each) => each.has(page)))
      .map((page) => rank(phrases, found, together, page))
      .sort((a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || a[3] - b[3]);
    /** @type {Map<number, number>} */
    const best = new Map();
    for (const [, , , page] of ranks) {
      const group = index.twins[page] ?? page;
      if (!best.has(group)) best.set(group, page);
    }
    if (!best.size) continue;
    const pages = [...best.values()];
    const isName = phrases.length === 1 && phrases[0].terms.length > 1;
    return { phrases, pages: isName ? await exactTitlesFirst(pages, spelling(query)) : pages };
  }
  return { phrases: [], pages: [] };
}

/**
 * The index takes `json.dumps` and `json.dump` for one name, and each may have a page.
 * @param {number[]} pages
 * @param {string} typed
 */
async function exactTitlesFirst(pages, typed) {
  const rivals = pages.slice(0, index.rivals);
  const texts = await Promise.all(rivals.map(textOfPage));
  const exact = rivals.filter((_, n) => ` ${spelling(texts[n][2])} `.includes(` ${typed} `));
  return [...exact, ...pages.filter((page) => !exact.includes(page))];
}

/** @type {Asker} */
async function askIndex(query, limit) {
  /** @param {number} count */
  const counted = (count) => `${count.toLocaleString("en")} ${count === 1 ? "page" : "pages"}`;
  try {
    const { phrases, pages } = await search(query);
    const typed = spelling(query);
    const items = await Promise.all(pages.slice(0, limit).map((page) => result(page, phrases, typed)));
    const outcome = items.length ? `${counted(pages.length)} found.` : "No page has all of these words.";
    const message = query ? outcome : `${counted(index.lengths.length)} to search, with no network.`;
    return { items, total: pages.length, message };
  } catch {
    const message =
      "Part of the index is missing or has changed. Reload this page, or run " +
      "“mirror convert” on the copy to write it again.";
    return { items: [], total: 0, message };
  }
}
