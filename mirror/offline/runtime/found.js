// Marks the words that a search found. It changes no element, so a framework has nothing to undo.
// `mirror serve` uses this file alone.

const FOUND = /[?&]__found=([^&#]*)/;
const MOST_MARKS = 2000;
const MARKING_TIME = 5000; // For text that the page's scripts add.
const MARKING_PAUSE = 100;

/** The query holds the words, and on a second line the text at the best match. */
function markFound() {
  const [parameter] = FOUND.exec(location.search) ?? [];
  if (!parameter) return;
  const [words, context = ""] = (new URLSearchParams(location.search).get("__found") ?? "").split("\n");
  history.replaceState(history.state, "", location.href.replace(parameter, ""));
  if (!words.trim() || !window.Highlight) return;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("::highlight(found) { background-color: #ffe14d; color: #000; }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  const pattern = new RegExp(words.trim().split(" ").map(wordPattern).join("|"), "giu");
  let [isShown, timer] = [false, 0];
  const mark = () => {
    const nodes = textNodes();
    CSS.highlights.set("found", new Highlight(...rangesOf(pattern, nodes)));
    isShown ||= document.readyState === "complete" && reveal(context, nodes);
  };
  const soon = () => {
    timer ||= setTimeout(() => ((timer = 0), mark()), MARKING_PAUSE);
  };
  const observer = new MutationObserver(soon);
  addEventListener("DOMContentLoaded", mark);
  addEventListener("load", () => {
    soon();
    observer.observe(document, { childList: true, subtree: true });
    setTimeout(() => observer.disconnect(), MARKING_TIME);
  });
  // The reader has taken over.
  for (const type of ["wheel", "keydown", "pointerdown"]) addEventListener(type, () => (isShown = true));
}

/** Only scripts that have spaces have a word's edges. @param {string} word */
function wordPattern(word) {
  const edge = "[\\p{Lu}\\p{Ll}\\p{N}]";
  const before = new RegExp(`^${edge}`, "u").test(word) ? `(?<!${edge})` : "";
  const after = new RegExp(`${edge}$`, "u").test(word) ? `(?!${edge})` : "";
  return before + word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&") + after;
}

function textNodes() {
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  return nodes.filter((node) => !/^(script|style|noscript)$/.test(node.parentElement?.localName ?? ""));
}

/** Those in the section come first, in case there are too many. @param {RegExp} pattern @param {Text[]} nodes */
function rangesOf(pattern, nodes) {
  const ranges = [];
  for (const node of fromSection(nodes)) {
    for (const { index, 0: word } of node.data.matchAll(pattern)) {
      if (ranges.length === MOST_MARKS) return ranges;
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      ranges.push(range);
    }
  }
  return ranges;
}

/** The nodes from the fragment's element on, and then those before it. @param {Text[]} nodes */
function fromSection(nodes) {
  const start = document.querySelector(":target") ?? document.querySelector("main, [role=main], h1");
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

/** Scroll to some text, unless it is in view. Returns whether it is there. @param {string} text @param {Text[]} nodes */
function reveal(text, nodes) {
  const bare = (/** @type {string} */ each) => each.replace(/[\s\xad\u200b¶]/g, "");
  const ordered = fromSection(nodes);
  const texts = ordered.map((node) => bare(node.data));
  let at = texts.join("").indexOf(bare(text));
  const node = at < 0 ? undefined : ordered.find((_, n) => (at -= texts[n].length) < 0);
  if (!node?.parentElement) return false;
  for (let fold; (fold = node.parentElement.closest("details:not([open])")); ) fold.toggleAttribute("open");
  const range = new Range();
  range.setStart(node, Math.max(0, node.data.indexOf(text.split(" ")[0])));
  range.setEnd(node, Math.min(node.length, range.startOffset + 1));
  const isOutOfView = () => {
    const { top, bottom } = range.getBoundingClientRect();
    return top < 0 || bottom > innerHeight;
  };
  if (isOutOfView()) node.parentElement.scrollIntoView({ block: "center", behavior: "instant" });
  if (isOutOfView()) scrollBy(0, range.getBoundingClientRect().top - innerHeight / 2);
  return true;
}
