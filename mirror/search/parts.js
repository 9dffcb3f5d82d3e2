// The index, loaded a part at a time.

/** @typedef {Map<number, number[]>} Places By page. Each is 3 * offset + column. */

/** @type {Map<string, Promise<any[]>>} */
const loading = new Map();
/** @type {Map<string, any[]>} */
const arrived = new Map();
Object.assign(window, {
  /** @type {(name: string, edition: string, rows: any[]) => unknown} */
  mirrorSearchPart: (name, edition, rows) => edition === index.edition && arrived.set(name, rows),
});

/** @param {string} name */
function load(name) {
  const part =
    loading.get(name) ??
    new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = `search/${name}?${index.edition}`;
      script.onload = script.onerror = () => {
        const rows = arrived.get(name);
        if (rows) return resolve(rows);
        loading.delete(name);
        reject(new Error(name));
      };
      document.head.append(script);
    });
  loading.set(name, part);
  return part;
}

/**
 * Terms are sorted by code point, and `<` would go by UTF-16.
 * @param {string} a
 * @param {string} b
 */
function isBefore(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) < (b.codePointAt(at) ?? -1);
}

/**
 * The last part that does not begin after a key.
 * @template T
 * @param {T[]} firsts
 * @param {(first: T) => boolean} isAfter
 */
function partOf(firsts, isAfter) {
  const next = firsts.findIndex(isAfter);
  return (next < 0 ? firsts.length : next) - 1;
}

/**
 * @param {string} term
 * @param {boolean} isPrefix
 * @returns {Promise<Places>}
 */
async function placesOfTerm(term, isPrefix) {
  /** @param {string} other */
  const matches = (other) => (isPrefix ? other.startsWith(term) : other === term);
  const own = partOf(index.words, (first) => isBefore(term, first));
  const parts = index.words.flatMap((first, n) => (n === own || matches(first) ? [n] : []));
  const rows = (await Promise.all(parts.map((n) => load(`words-${n}.js`)))).flat();
  /** @type {Places} */
  const found = new Map();
  for (const [page, ...steps] of rows.flatMap((row) => (matches(row[0]) ? row.slice(1) : []))) {
    const places = found.get(page) ?? [];
    let place = 0;
    for (const step of steps) places.push((place += step));
    found.set(page, places);
  }
  return found;
}

/**
 * @param {Phrase} phrase
 * @returns {Promise<Places>}
 */
async function placesOfPhrase({ terms, isPrefix }) {
  const [found, ...later] = await Promise.all(
    terms.map((term, n) => placesOfTerm(term, isPrefix && n === terms.length - 1)),
  );
  later.forEach((next, n) => {
    for (const [page, places] of found) {
      const following = new Set(next.get(page));
      const kept = places.filter((place) => following.has(place + 3 * (n + 1)));
      if (kept.length) found.set(page, kept);
      else found.delete(page);
    }
  });
  return found;
}

/**
 * A page's file, address, title and sections.
 * @param {number} page
 * @returns {Promise<[string, string, string, string[][]]>}
 */
async function textOfPage(page) {
  const part = partOf(index.pages, (first) => page < first);
  return (await load(`pages-${part}.js`))[page - index.pages[part]];
}
