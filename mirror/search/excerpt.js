// One result: the part of its page that best answers the query. It must agree with excerpt.py.

/** @typedef {{start: number, end: number, phrase: number}} Span */
/** @typedef {{text: string, spans: Span[], at: number, merit: number, isExact: boolean}} Stretch */

/** @param {string} text @param {Phrase[]} phrases @param {string} typed @returns {Stretch} */
function stretchOf(text, phrases, typed) {
  const words = [...text.matchAll(WORD)].flatMap(({ 0: word, index: start }) =>
    termsOf(word).map((term) => ({ term, start, end: start + word.length })),
  );
  /** @type {(each: Phrase, phrase: number) => Span[]} */
  const spansOf = ({ terms, isPrefix }, phrase) => {
    const last = terms.length - 1;
    /** @type {(at: number) => boolean} */
    const startsAt = (at) =>
      terms.every((term, n) =>
        isPrefix && n === last ? words[at + n]?.term.startsWith(term) : words[at + n]?.term === term,
      );
    return words.flatMap(({ start }, at) =>
      startsAt(at) ? [{ start, end: words[at + last].end, phrase }] : [],
    );
  };
  const spans = phrases.flatMap(spansOf).sort((a, b) => a.start - b.start || a.end - b.end);
  const together = spans.length ? spansOf(joined(phrases), 0) : [];
  if (together.length) {
    const exact = together.find(({ start, end }) => spelling(text.slice(start, end)) === typed);
    return { text, spans, at: (exact ?? together[0]).start, merit: phrases.length + 1, isExact: !!exact };
  }
  let [at, merit, last] = [0, 0, 0];
  spans.forEach(({ start }, first) => {
    while (spans[last]?.start < start + index.snippet - 2 * index.snippetLead) last++;
    const count = new Set(spans.slice(first, last).map((span) => span.phrase)).size;
    if (count > merit) [at, merit] = [start, count];
  });
  return { text, spans, at, merit, isExact: false };
}

/**
 * Even stretches are headings. Among equals a heading wins, then the spelling typed, then the most matches.
 * @param {Stretch[]} stretches
 */
function bestOf(stretches) {
  const merits = stretches.map(({ merit, spans, isExact }, n) => {
    const isHeading = n % 2 === 0;
    return [merit, Number(isHeading), Number(isExact), isHeading ? 0 : spans.length, n];
  });
  return merits.sort((a, b) => b[0] - a[0] || b[1] - a[1] || b[2] - a[2] || b[3] - a[3])[0][4];
}

/** The query that has the page mark the words. @param {Stretch[]} stretches @param {Stretch} best */
function markingQuery(stretches, best) {
  const matches = [best, ...stretches].flatMap(({ text, spans }) =>
    spans.map(({ start, end }) => text.slice(start, end)),
  );
  const words = [...new Set(matches)].slice(0, index.markedWords).join("\t");
  const context = [...best.text.slice(best.at, best.at + 2 * index.context)].slice(0, index.context);
  return words && `?${index.found}=${encodeURIComponent(`${words}\n${context.join("")}`)}`;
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

/** @param {Stretch} stretch @param {number} at */
function snippet({ text, spans }, at) {
  let [cursor, end] = around(text, at);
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

/** @param {number} page @param {Phrase[]} phrases @param {string} typed The query's spelling. */
async function result(page, phrases, typed) {
  const [file, path, title, sections] = await textOfPage(page);
  if (!sections.length) sections.push(["", "", ""]);
  const stretches = sections.flatMap((each) => each.slice(1).map((text) => stretchOf(text, phrases, typed)));
  const best = bestOf(stretches);
  const shown = stretches.find(({ text }, n) => n >= best && n % 2 && text) ?? stretches[best | 1];
  const [anchor, heading] = sections[best >> 1];
  const isPdf = anchor.startsWith("page=");
  const isTop = !isPdf && (heading === title || !stretches[best].merit);
  const query = isPdf || !index.found ? "" : markingQuery(stretches, stretches[best]);
  const section = isPdf ? anchor.replace("page=", "Page ") : isTop ? "" : heading;
  return element(
    "li",
    {},
    element("a", { href: file + query + (anchor && !isTop ? `#${anchor}` : ""), dir: "auto" }, title),
    element("div", { className: "section", dir: "auto" }, section),
    element("div", { className: "where" }, path),
    element("p", { dir: "auto" }, ...snippet(shown, best % 2 ? shown.at : 0)),
  );
}
