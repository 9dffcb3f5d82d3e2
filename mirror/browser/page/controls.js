// Which of a page's controls to use next. Controls that look alike are tried only a few times,
// unless they keep loading things.

const CONTROLS =
  "button, summary, select, label, area, input[type=button], input[type=submit], " +
  "input[type=checkbox], input[type=radio], [aria-expanded], [aria-haspopup], [aria-controls], " +
  "[role=button], [role=tab], [role=menuitem], [role=option], [role=treeitem], [role=switch], a";
const TEXT_BOX = "input:is(:not([type]), [type=text], [type=search]):not([readonly], :disabled)";
const SEARCH = /search|query|filter|find|such|recherch|busca|поиск|搜索|検索|검색|^[qs]$/im;
const TRIES_ALIKE = 4;
const PLAIN_LINKS = 2;
const REPEATS = 100;

// What a control that changes something is called. Its request may give no sign of that.
const VERBS = [
  ...actionWords.verbs.map((verb) => verb.replaceAll(" ", "[-_ ]?")),
  ...actionWords.finalVerbs.map((verb) => `${verb}$`),
];
const CHANGES = new RegExp(
  `(?<!\\p{L})(${VERBS.join("|")})(?!\\p{L})|${actionWords.signs.join("|")}`,
  "imu",
);

/** @typedef {{element: Element, likeness: string, found: number, isLink: boolean}} Control */

/** @type {Map<Element, Control>} */
const untried = new Map();
/** @type {WeakSet<Element>} */
const listed = new WeakSet();
/** @type {WeakSet<Element>} */
const passedOver = new WeakSet();
/** Tries in a row that loaded nothing, by likeness. @type {Map<string, number>} */
const idleTries = new Map();
/** @type {Set<string>} */
const triedElsewhere = new Set();
/** Likenesses whose latest try loaded nothing. @type {Set<string>} */
const spent = new Set();
/** @type {Set<string>} */
const loaders = new Set();
/** @type {WeakMap<Element, number>} */
const repeats = new WeakMap();
let scans = 0;
let linksFollowed = 0;
/** The name of a control that still loaded more on its last allowed press. */
let unfinished = "";

/** @param {Element} element */
function nameOf(element) {
  const named = ["aria-label", "title", "placeholder", "alt"].map((n) => element.getAttribute(n));
  const text = element.matches("select") ? "" : element.textContent?.slice(0, 400);
  const value = element.matches("input") ? element.getAttribute("value") : "";
  const names = [text, ...named, value, element.id].map((each) => each?.replace(/\s+/g, " ").trim());
  return names.find(Boolean)?.slice(0, 40) ?? element.localName;
}

/** @param {Element} element */
function mayChangeSomething(element) {
  const text = element.matches("select") ? "" : (element.textContent?.trim() ?? "");
  const icon = element.querySelector("img, i, svg");
  const names = [element, ...(icon ? [icon] : [])].flatMap((each) =>
    ["aria-label", "title", "alt", "value", "id", "class", "name", "data-action"].map((name) =>
      each.getAttribute(name)?.replace(/\S*block\b|([a-z])(?=[A-Z])|[-_]/g, "$1 "),
    ),
  );
  // In a sentence such a word is a topic, and not a command.
  const words = [text.length < 40 ? text : text.split(/\s/)[0], ...names].join("\n");
  return CHANGES.test(words) || element.matches("[data-confirm], [data-method], [hx-confirm]");
}

/** @param {Element} element */
function sendsForm(element) {
  const { form, type } = /** @type {HTMLButtonElement} */ (element);
  const isPost = form?.getAttribute("method")?.toLowerCase() === "post";
  if (type !== "submit") return false; // If a choice sends its form, the browser holds that back.
  return isPost || Boolean(form?.querySelector(`${TEXT_BOX}, textarea, [type=password]`));
}

/** @param {Element} element */
function handlerOf(element) {
  const { onclick, onmousedown, onmouseover, onmouseenter } = /** @type {HTMLElement} */ (element);
  return handlers.get(element) ?? String(onclick ?? onmousedown ?? onmouseover ?? onmouseenter ?? "");
}

/** Frameworks listen at the root, so the cursor may be the only sign. @param {Element} element */
function looksClickable(element) {
  const points = (/** @type {Element | null} */ each) =>
    each !== null && getComputedStyle(each).cursor === "pointer";
  if (element.matches(CONTROLS)) return true;
  return points(element) && !points(element.parentElement);
}

/** @param {Element} element */
function isSearchBox(element) {
  if (!element.matches(TEXT_BOX)) return false;
  const near = [element, element.parentElement, element.closest("form, [role=search], dialog")];
  const values = near.flatMap((each) => [...(each?.attributes ?? [])].map(({ value }) => value));
  return SEARCH.test(values.join("\n")) || element.matches("[role=combobox]");
}

/** @param {Element} element @param {string} handler */
function likenessOf(element, handler) {
  const shape = (/** @type {Element | null} */ each) =>
    each && each !== document.body ? `${each.localName}.${each.classList[0] ?? ""}` : "";
  const code = handler.replace(/(["']).*?\1/g, "").slice(0, 80);
  // Buttons that look alike may do quite different things. Items of a list do not.
  const isButton = element.matches("button, input, select") && !element.closest("li, tr, pre");
  const id = isButton ? nameOf(element).slice(0, 16) : "";
  return `${shape(element.parentElement)} ${shape(element)} ${id} ${code}`.replace(/\d+/g, "");
}

/** @param {Element} element @param {string} handler */
function list(element, handler) {
  listed.add(element);
  const href = element.matches("a") ? (element.getAttribute("href") ?? "").trim() : "";
  if (/^(?!https?:|javascript:)[a-z][\w+.-]*:/i.test(href)) return;
  const isSpecial = /^(#?$|javascript:)|\.(png|jpe?g|webp|gif|avif)$/i.test(href);
  const isWidget = element.matches("[role], [aria-controls], [aria-expanded]");
  const isLink = !isSpecial && !isWidget && !handler;
  // Wherever a plain link is, only its own marks can make a script treat it differently.
  const marks = isLink && `${element.getAttributeNames()} ${element.classList[0] ?? ""}`;
  const likeness = marks || likenessOf(element, handler);
  if (!triedElsewhere.has(likeness))
    untried.set(element, { element, likeness, found: scans, isLink });
}

function scan() {
  scans++;
  for (const element of everywhere("*")) {
    if (listed.has(element)) continue;
    const handler = handlerOf(element);
    if (handler || (!passedOver.has(element) && (looksClickable(element) || isSearchBox(element))))
      list(element, handler);
    else passedOver.add(element);
  }
}

/** Lower comes first: boxes to type in, then what has just appeared, and links last. @param {Control} control */
function rank({ element, likeness, found, isLink }) {
  const tries = idleTries.get(likeness) ?? 0;
  if (isLink) {
    const leavesPage = !element.getAttribute("href")?.startsWith("#");
    return tries || linksFollowed >= PLAIN_LINKS || !leavesPage ? Infinity : 1e6 - found;
  }
  if (tries >= TRIES_ALIKE) return Infinity;
  return element.matches(TEXT_BOX) ? -1e6 : tries * 1000 - found;
}

/** @type {string[] | undefined} */
let hoverSelectors;

/** What the rules would show if the pointer, or the focus, were everywhere. @param {CSSRuleList} rules @returns {string[]} */
function shownOnHover(rules) {
  return [...rules].flatMap((rule) => {
    if (!(rule instanceof CSSStyleRule)) return rule instanceof CSSGroupingRule ? shownOnHover(rule.cssRules) : [];
    const { display, visibility } = rule.style;
    const shows = (display && display !== "none") || visibility === "visible";
    const selector = rule.selectorText.replace(/:(hover|focus-within)\b/g, ":is(*)");
    return shows && selector !== rule.selectorText ? [selector] : [];
  });
}

/** @param {Element} element */
function isShownOnHover(element) {
  hoverSelectors ??= [...document.styleSheets].flatMap((sheet) => {
    try {
      return shownOnHover(sheet.cssRules);
    } catch {
      return []; // It is another origin's.
    }
  });
  return hoverSelectors.length > 0 && Boolean(element.closest(`:is(${hoverSelectors.join()})`));
}

/** @returns {Control | undefined} */
function nextControl() {
  scan();
  const ranked = [...untried.values()].map((control) => ({ control, rank: rank(control) }));
  for (const { control } of ranked.filter((c) => c.rank < Infinity).sort((a, b) => a.rank - b.rank)) {
    const { element } = control;
    const isHidden = element.isConnected && !element.checkVisibility({ visibilityProperty: true });
    if (isHidden && (control.isLink || !isShownOnHover(element))) continue;
    untried.delete(element);
    if (!element.isConnected || element.matches(":disabled") || sendsForm(element)) continue;
    if (element.matches(TEXT_BOX) ? !isSearchBox(element) : mayChangeSomething(element)) continue;
    idleTries.set(control.likeness, (idleTries.get(control.likeness) ?? 0) + 1);
    spent.add(control.likeness);
    linksFollowed += Number(control.isLink);
    return control;
  }
}

/** It loaded something, so its like are worth trying, and so is it again. @param {Control} control */
function reward(control) {
  const count = (repeats.get(control.element) ?? 0) + 1;
  repeats.set(control.element, count);
  idleTries.set(control.likeness, -TRIES_ALIKE);
  loaders.add(control.likeness);
  if (!control.element.matches(TEXT_BOX)) spent.delete(control.likeness);
  const mayRepeat = count < REPEATS && !control.isLink && !control.element.matches("input, select");
  if (count >= REPEATS) unfinished = nameOf(control.element);
  if (mayRepeat) untried.set(control.element, { ...control, found: 0 });
}
