// Marks what a search found, and brings it into view. Marking changes no element, so a framework has
// nothing to undo. `mirror serve` uses this file alone.

const FOUND = /[?&]__found=([^&#]*)/;
const MOST_MARKS = 2000;
const MARKING_TIME = 5000; // For text that the page's scripts add.
const MARKING_PAUSE = 100;
const SETTLING_TIME = 1500; // For how long the page's scripts may still scroll it, or set up its tabs.
const SHORT_CONTEXT = 12;
const NODE_BREAK = "\0"; // Stands between text nodes. The HTML parser lets no text hold it.
const UNSEEN = "[\\0\\xad\\u200b¶]";
const GAP = "[\\s\\0\\xad\\u200b¶]";

/** The query holds the words and phrases, between tabs, and on a second line the text at the best match. */
function markFound() {
  const [parameter] = FOUND.exec(location.search) ?? [];
  if (!parameter) return;
  const [matches, context = ""] = (new URLSearchParams(location.search).get("__found") ?? "").split("\n");
  history.replaceState(history.state, "", location.href.replace(parameter, ""));
  if (!matches.trim()) return;
  if (window.Highlight) keepMarked(matches.trim().split("\t"));
  if (context.trim()) keepInView(context.trim());
}

/** @param {string[]} phrases */
function keepMarked(phrases) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("::highlight(found) { background-color: #ffe14d; color: #000; }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  const longestFirst = [...phrases].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map(phrasePattern).join("|"), "giu");
  let timer = 0;
  const mark = () => {
    timer = 0;
    CSS.highlights.set("found", new Highlight(...rangesOf(pattern)));
  };
  const soon = () => {
    timer ||= setTimeout(mark, MARKING_PAUSE);
  };
  const observer = new MutationObserver(soon);
  addEventListener("DOMContentLoaded", mark);
  addEventListener("load", () => {
    soon();
    observer.observe(document, { childList: true, subtree: true });
    setTimeout(() => observer.disconnect(), MARKING_TIME);
  });
}

/** Show the passage that starts with some text, until the page has settled. @param {string} context */
function keepInView(context) {
  const show = () => {
    const passage = findPassage(context);
    if (!passage) return false;
    openAround(passage, switchTo);
    scrollToRange(passage);
    return true;
  };
  // A panel that none of the site's controls has opened by now is shown by force.
  const finish = () => {
    const passage = findPassage(context);
    if (!passage) return;
    openAround(passage, (panel) => panel.style.setProperty("display", "block", "important"));
    scrollToRange(passage);
  };
  const reader = watchReader();
  addEventListener("load", async () => {
    const pause = () => new Promise((resolve) => setTimeout(resolve, MARKING_PAUSE));
    let end = performance.now() + MARKING_TIME;
    while (!reader.hasActed && performance.now() < end) {
      if (show()) end = Math.min(end, performance.now() + SETTLING_TIME);
      await pause();
    }
    if (!reader.hasActed) finish();
  });
}

/** Once the reader has acted, the page must not be moved for them. */
function watchReader() {
  const reader = { hasActed: false };
  for (const type of ["wheel", "keydown", "pointerdown"]) {
    addEventListener(type, () => (reader.hasActed = true), { capture: true, passive: true });
  }
  return reader;
}

/** @param {string} text */
function escapedCharacters(text) {
  return [...text].map((each) => each.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&"));
}

/** Only scripts that have spaces have a word's edges. @param {string} phrase */
function phrasePattern(phrase) {
  const edge = "[\\p{Lu}\\p{Ll}\\p{N}]";
  const before = new RegExp(`^${edge}`, "u").test(phrase) ? `(?<!${edge})` : "";
  const after = new RegExp(`${edge}$`, "u").test(phrase) ? `(?!${edge})` : "";
  const words = phrase.split(/ +/).map((word) => escapedCharacters(word).join(`${UNSEEN}*`));
  return before + words.join(`${GAP}+`) + after;
}

/** The index leaves out a few things, such as icons, so a short start is tried too. @param {string} context */
function findPassage(context) {
  const characters = escapedCharacters(context.replace(/\s/g, ""));
  for (const start of [characters, characters.slice(0, SHORT_CONTEXT)]) {
    const ranges = rangesOf(new RegExp(start.join(`${GAP}*`), "gu"));
    const passage = ranges.find((range) => !holderOf(range).closest("nav, aside")) ?? ranges[0];
    if (!passage) continue;
    const { startContainer, startOffset } = passage;
    const [firstWord] = (startContainer.nodeValue ?? "").slice(startOffset).split(/\s/, 1);
    passage.setEnd(startContainer, startOffset + Math.min(firstWord.length, SHORT_CONTEXT));
    return passage;
  }
  return null;
}

/** @param {Range} range */
function holderOf(range) {
  return /** @type {HTMLElement} */ (range.startContainer.parentElement);
}

function textNodes() {
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  return nodes.filter((node) => !/^(script|style|noscript)$/.test(node.parentElement?.localName ?? ""));
}

/** A match may span elements. Those in the section come first, in case there are too many. @param {RegExp} pattern */
function rangesOf(pattern) {
  const nodes = fromSection(textNodes());
  const text = nodes.map((node) => node.data).join(NODE_BREAK);
  let [current, nodeStart] = [0, 0];
  /** Offsets are asked for in order. @type {(offset: number) => [Text, number]} */
  const pointAt = (offset) => {
    while (offset > nodeStart + nodes[current].length) {
      nodeStart += nodes[current].length + NODE_BREAK.length;
      current++;
    }
    return [nodes[current], offset - nodeStart];
  };
  const ranges = [];
  for (const { index, 0: match } of nodes.length ? text.matchAll(pattern) : []) {
    const range = new Range();
    range.setStart(...pointAt(index));
    range.setEnd(...pointAt(index + match.length));
    ranges.push(range);
    if (ranges.length === MOST_MARKS) break;
  }
  return ranges;
}

/** The nodes from the fragment's element on, and then those before it. @param {Text[]} nodes */
function fromSection(nodes) {
  const start =
    document.querySelector(":target") ??
    document.getElementById(location.hash.slice(1)) ??
    document.querySelector("main, [role=main], h1");
  const follows = (/** @type {Node} */ node) =>
    (start?.compareDocumentPosition(node) ?? 0) & Node.DOCUMENT_POSITION_FOLLOWING;
  let [low, high] = [0, nodes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (follows(nodes[middle])) high = middle;
    else low = middle + 1;
  }
  return [...nodes.slice(low), ...nodes.slice(0, low)];
}

/** An element and those around it, innermost first, short of the root. @param {HTMLElement} element */
function ancestry(element) {
  const elements = [];
  for (let at = element; at.parentElement; at = at.parentElement) elements.push(at);
  return elements;
}

/** Open the folds and the hidden panels that hold a range. @param {Range} range @param {(panel: HTMLElement) => void} open */
function openAround(range, open) {
  for (const element of ancestry(holderOf(range)).reverse()) {
    if (element instanceof HTMLDetailsElement) element.open = true;
    if (element.getAttribute("hidden") === "until-found") element.removeAttribute("hidden");
    if (getComputedStyle(element).display === "none") open(element);
  }
}

/** Press the site's own control for a panel, so that its tabs stay in step. @param {HTMLElement} panel */
function switchTo(panel) {
  const id = CSS.escape(panel.id);
  const label = CSS.escape(panel.getAttribute("aria-labelledby") ?? "");
  const selectors = [
    `:is(button, [role=tab], [role=button])[aria-controls~="${id}"]`,
    `:is([role=tab], [data-toggle], [data-bs-toggle])[href="#${id}"]`,
    `[role=tab][id="${label}"]`,
  ];
  const control = document.querySelector(selectors.join()) ?? radioFor(panel);
  if (control instanceof HTMLElement) control.click();
}

/** Many tabs are radio buttons, with one for each panel and in the same order. @param {HTMLElement} panel */
function radioFor(panel) {
  const panels = [...(panel.parentElement?.children ?? [])].filter((each) => each.localName === panel.localName);
  for (const group of ancestry(panel).slice(1, 3)) {
    const radios = [...group.querySelectorAll("input")].filter(
      (input) => input.type === "radio" && !input.form && !panels.some((each) => each.contains(input)),
    );
    if (radios.length === panels.length) return radios[panels.indexOf(panel)];
  }
  return null;
}

/** Whether a range is on the screen, with nothing over it such as a sticky header. @param {Range} range */
function isInView(range) {
  const { left, right, top, bottom } = range.getBoundingClientRect();
  const corners = [document.elementFromPoint(left + 1, top + 1), document.elementFromPoint(right - 1, bottom - 1)];
  return corners.every((element) => holderOf(range).contains(element));
}

/** Centre a range in each box that scrolls, and then in the window. @param {Range} range */
function scrollToRange(range) {
  if (!range.getClientRects().length || isInView(range)) return;
  /** @type {(scroller: Element | Window, view: DOMRect) => void} */
  const centre = (scroller, view) => {
    const { left, right, top } = range.getBoundingClientRect();
    const isAside = left < view.left || right > view.right;
    scroller.scrollBy({
      left: isAside ? (left + right - view.left - view.right) / 2 : 0,
      top: top - view.top - view.height / 2,
      behavior: "instant",
    });
  };
  for (const box of ancestry(holderOf(range))) {
    if (box !== document.scrollingElement) centre(box, box.getBoundingClientRect());
  }
  centre(window, new DOMRect(0, 0, innerWidth, innerHeight));
}
