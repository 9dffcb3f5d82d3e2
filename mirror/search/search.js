// The search page. Terms, ranks and snippets must agree with search_terms.py and search.py.
"use strict";
{
  /**
   * @typedef {object} Contents What search_page.py says of the index.
   * @property {string} edition
   * @property {string[]} words The first term of each part.
   * @property {number[]} pages The first page of each part.
   * @property {number[]} lengths The number of terms in each page.
   * @property {number[]} titleLengths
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
   * @property {number} snippet
   * @property {number} snippetLead
   */
  /** @typedef {{terms: string[], isPrefix: boolean}} Phrase */
  /** @typedef {Map<number, number[]>} Places By page. Each is 3 * offset + column. */
  /** @typedef {{start: number, end: number, phrase: number}} Span */

  const AT_A_TIME = 10;
  const TYPING_PAUSE = 150;
  const K1 = 1.2; // BM25, as FTS5 has it.
  const B = 0.75;

  /** @param {string} selector */
  const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
  const field = /** @type {HTMLInputElement} */ (find("input"));
  const status = find("#status");
  const results = find("#results");
  /** @type {Contents} */
  const index = JSON.parse(find("#contents").textContent ?? "");
  const averageLength = index.lengths.reduce((a, b) => a + b, 0) / index.lengths.length;

  // Terms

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

  // Parts of the index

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

  // Ranking

  /**
   * @param {Phrase[]} phrases
   * @param {Places[]} found
   * @param {number} page
   */
  function score(phrases, found, page) {
    const damping = K1 * (1 - B + (B * index.lengths[page]) / averageLength);
    let bm25 = 0;
    let inTitle = 0;
    let titleTerms = 0;
    found.forEach((pages, n) => {
      const places = pages.get(page) ?? [];
      const weight = places.reduce((sum, place) => sum + index.weights[place % 3], 0);
      const rarity = Math.log((index.lengths.length - pages.size + 0.5) / (pages.size + 0.5));
      bm25 += (rarity > 0 ? rarity : 1e-6) * ((weight * (K1 + 1)) / (weight + damping));
      if (places.some((place) => place % 3 === 0)) {
        inTitle += 1;
        titleTerms += phrases[n].terms.length;
      }
    });
    const covered = Math.min(1, titleTerms / Math.max(1, index.titleLengths[page]));
    return bm25 * (1 + ((inTitle / phrases.length) * (1 + 2 * covered)) / 2);
  }

  /** @param {string} query */
  async function search(query) {
    for (const phrases of readings(query)) {
      const found = await Promise.all(phrases.map(placesOfPhrase));
      const pages = [...found[0].keys()]
        .filter((page) => found.every((each) => each.has(page)))
        .map((page) => [page, score(phrases, found, page)])
        .sort((a, b) => b[1] - a[1] || a[0] - b[0])
        .map(([page]) => page);
      if (pages.length) return { phrases, pages };
    }
    return { phrases: [], pages: [] };
  }

  // Snippets

  /**
   * @param {string} text
   * @param {Phrase[]} phrases
   * @returns {Span[]}
   */
  function spansOf(text, phrases) {
    const words = [...text.matchAll(WORD)].flatMap(({ 0: word, index: start }) =>
      termsOf(word).map((term) => ({ term, start, end: start + word.length })),
    );
    const spans = phrases.flatMap(({ terms, isPrefix }, phrase) => {
      const last = terms.length - 1;
      /** @type {(at: number) => boolean} */
      const startsAt = (at) =>
        terms.every((term, n) =>
          isPrefix && n === last ? words[at + n]?.term.startsWith(term) : words[at + n]?.term === term,
        );
      return words.flatMap(({ start }, at) =>
        startsAt(at) ? [{ start, end: words[at + last].end, phrase }] : [],
      );
    });
    return spans.sort((a, b) => a.start - b.start || a.end - b.end);
  }

  /**
   * Where the first stretch with the most phrases starts.
   * @param {Span[]} spans
   */
  function densest(spans) {
    let [best, most, last] = [0, 0, 0];
    spans.forEach(({ start }, first) => {
      while (spans[last]?.start < start + index.snippet - 2 * index.snippetLead) last++;
      const count = new Set(spans.slice(first, last).map((span) => span.phrase)).size;
      if (count > most) [best, most] = [start, count];
    });
    return best;
  }

  /**
   * Around a match, and cut at spaces where there are any.
   * @param {string} text
   * @param {number} at
   */
  function around(text, at) {
    let start = Math.max(0, at - index.snippetLead);
    if (start) start += text.slice(start, at).indexOf(" ") + 1;
    let end = start + index.snippet;
    const space = text.lastIndexOf(" ", end - 1);
    if (end < text.length && space >= end - index.snippetLead) end = space;
    // Never between the halves of one character.
    return [start, end].map((cut) => cut + Number(/[\udc00-\udfff]/.test(text[cut] ?? "")));
  }

  /**
   * @param {string} text
   * @param {Phrase[]} phrases
   */
  function snippet(text, phrases) {
    const spans = spansOf(text, phrases);
    let [cursor, end] = around(text, densest(spans));
    /** @type {(Node | string)[]} */
    const pieces = [cursor ? "…" : ""];
    for (const span of spans) {
      if (cursor <= span.start && span.start < end) {
        const match = text.slice(span.start, span.end);
        pieces.push(text.slice(cursor, span.start), element("mark", {}, match));
        cursor = span.end;
      }
    }
    return [...pieces, text.slice(cursor, end), Math.max(end, cursor) < text.length ? "…" : ""];
  }

  // The page

  /**
   * @param {string} name
   * @param {object} properties
   * @param {(Node | string)[]} children
   */
  function element(name, properties, ...children) {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...children);
    return made;
  }

  /**
   * @param {number} page
   * @param {Phrase[]} phrases
   */
  async function result(page, phrases) {
    const part = partOf(index.pages, (first) => page < first);
    const [href, path, title, text] = (await load(`pages-${part}.js`))[page - index.pages[part]];
    return element(
      "li",
      {},
      element("a", { href, dir: "auto" }, title),
      element("div", { className: "where" }, path),
      element("p", { dir: "auto" }, ...snippet(text, phrases)),
    );
  }

  /** @param {number} count */
  const counted = (count) => `${count.toLocaleString("en")} ${count === 1 ? "page" : "pages"}`;
  const more = element("button", { id: "more", hidden: true }, "Show more");
  let latest = 0;
  let timer = 0;

  /**
   * An answer that arrives after a newer query was asked is dropped.
   * @param {number} limit
   */
  async function show(limit = AT_A_TIME) {
    const query = field.value.trim();
    const turn = ++latest;
    clearTimeout(timer);
    results.setAttribute("aria-busy", "true");
    /** @type {HTMLElement[]} */
    let items = [];
    let [count, message] = [0, `${counted(index.lengths.length)} to search, with no network.`];
    try {
      const { phrases, pages } = await search(query);
      items = await Promise.all(pages.slice(0, limit).map((page) => result(page, phrases)));
      count = pages.length;
      if (query) message = count ? `${counted(count)} found.` : "No page has all of these words.";
    } catch {
      message =
        "Part of the index is missing or has changed. Reload this page, or run " +
        "“mirror convert” on the copy to write it again.";
    }
    if (turn !== latest) return;
    results.replaceChildren(...items);
    results.removeAttribute("aria-busy");
    status.textContent = message;
    more.hidden = items.length >= count;
    // So that Back, from a result, returns to these results.
    history.replaceState(limit, "", query ? `?${new URLSearchParams({ q: query })}` : "?");
  }

  results.after(more);
  more.addEventListener("click", () => show(results.childElementCount + AT_A_TIME));
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => show(), TYPING_PAUSE);
  });
  find("form").addEventListener("submit", (event) => {
    event.preventDefault();
    show();
  });
  field.value = new URLSearchParams(location.search).get("q") ?? "";
  show(history.state ?? AT_A_TIME);
}
