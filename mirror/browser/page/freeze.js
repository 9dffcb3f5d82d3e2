// Writes a document out as HTML that shows the same with no scripts. `freezing.py` calls it.
// It runs ahead of the page's scripts, in every frame, to note what cannot be read back later.

const XHTML = "http://www.w3.org/1999/xhtml";
const VOID_TAGS = /^(area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr)$/;
const UNWRITTEN_TAGS = /^(script|noscript|template|base|noframes|noembed)$/;
const MOST_SCREENS_DOWN = 40;

/** @type {WeakMap<Element, ShadowRoot>} */
const shadowRoots = new WeakMap();
/** Sheets whose text no longer tells their rules. @type {WeakSet<CSSStyleSheet>} */
const editedSheets = new WeakSet();
/** @type {WeakMap<CSSStyleSheet, string>} */
const sheetTexts = new WeakMap();
/** @type {WeakMap<Element, string>} */
const frameTexts = new WeakMap();
/** @type {WeakMap<FontFace, string | BufferSource>} */
const fontSources = new WeakMap();
/** @type {Map<string, Blob>} */
const blobs = new Map();

/**
 * Have each call of a method go through `around`.
 * @param {any} owner @param {string} name
 * @param {(method: Function, self: any, given: any[]) => unknown} around
 */
function intercept(owner, name, around) {
  owner[name] = new Proxy(owner[name], { apply: around });
}

function keepNotes() {
  intercept(Element.prototype, "attachShadow", (method, host, given) => {
    const root = method.apply(host, given);
    shadowRoots.set(host, root);
    return root;
  });
  for (const name of ["insertRule", "deleteRule", "addRule", "removeRule"]) {
    intercept(CSSStyleSheet.prototype, name, (method, sheet, given) => {
      editedSheets.add(sheet);
      return method.apply(sheet, given);
    });
  }
  for (const name of ["replace", "replaceSync"]) {
    intercept(CSSStyleSheet.prototype, name, (method, sheet, given) => {
      sheetTexts.set(sheet, String(given[0]));
      return method.apply(sheet, given);
    });
  }
  // WebGL forgets each picture once it is on the screen, unless it is asked not to.
  intercept(HTMLCanvasElement.prototype, "getContext", (method, canvas, [kind, settings]) =>
    method.call(canvas, kind, { ...settings, preserveDrawingBuffer: true }),
  );
  intercept(URL, "createObjectURL", (method, self, [blob]) => {
    const url = method.call(self, blob);
    if (blob instanceof Blob) blobs.set(url, blob);
    return url;
  });
  window.FontFace = new Proxy(window.FontFace, {
    construct(target, given, subclass) {
      const face = Reflect.construct(target, given, subclass);
      fontSources.set(face, given[1]);
      return face;
    },
  });
}

/** @param {Element} element */
function shadowOf(element) {
  return element.shadowRoot ?? shadowRoots.get(element);
}

/** @param {Document | ShadowRoot} root @returns {Element[]} */
function allElements(root) {
  return [...root.querySelectorAll("*")].flatMap((element) => {
    const shadow = shadowOf(element);
    return shadow ? [element, ...allElements(shadow)] : [element];
  });
}

/** Go down the page and its panes as a reader would, and have all that is lazy load. */
async function showAll() {
  const elements = allElements(document);
  for (const element of elements) {
    if (element.getAttribute("loading") === "lazy") element.setAttribute("loading", "eager");
  }
  const isLong = (/** @type {Element} */ element) => element.scrollHeight > element.clientHeight + 50;
  const scrolls = (/** @type {Element} */ element) =>
    element === document.scrollingElement || /auto|scroll/.test(getComputedStyle(element).overflowY);
  const panes = elements.filter(isLong).filter(scrolls);
  for (let screen = 1; screen <= MOST_SCREENS_DOWN; screen++) {
    let hasMoved = false;
    for (const pane of panes) {
      const before = pane.scrollTop;
      const top = Math.max(pane.clientHeight * 0.8, pane.scrollHeight / MOST_SCREENS_DOWN);
      pane.scrollBy({ top, behavior: "instant" });
      hasMoved ||= pane.scrollTop !== before;
    }
    if (!hasMoved) return;
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  }
}

function backToTop() {
  for (const element of allElements(document)) {
    if (element.scrollTop) element.scrollTo({ top: 0, behavior: "instant" });
  }
}

/** @param {string} text */
function escapedText(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

/** @param {string} name @param {Map<string, string>} attributes */
function startTag(name, attributes) {
  const written = [...attributes]
    .filter(([key]) => /^[^\s"'<>/=]+$/.test(key))
    .map(([key, value]) => ` ${key}="${escapedText(value).replaceAll('"', "&quot;")}"`);
  return `<${name}${written.join("")}>`;
}

/** @param {string} css @param {Map<string, string>} attributes */
function styleTag(css, attributes = new Map()) {
  return `${startTag("style", attributes)}${css.replace(/<\/(style)/gi, "<\\/$1")}</style>`;
}

/** @param {CSSStyleSheet} sheet */
function rulesOf(sheet, withImports = true) {
  const rules = [...sheet.cssRules].filter((rule) => withImports || !(rule instanceof CSSImportRule));
  return rules.map((rule) => rule.cssText).join("\n");
}

/**
 * The text as it was written, if that still holds: a browser cannot write every rule out again.
 * @param {CSSStyleSheet} sheet @param {string} written
 */
function sheetText(sheet, written) {
  const parsed = new CSSStyleSheet();
  parsed.replaceSync(written);
  return rulesOf(parsed) === rulesOf(sheet, false) ? written : rulesOf(sheet);
}

/** @param {Document | ShadowRoot} root */
function adoptedStyles(root) {
  const sheets = root.adoptedStyleSheets.filter((sheet) => !sheet.disabled);
  const tags = sheets.map((sheet) => {
    const media = new Map(sheet.media.length ? [["media", sheet.media.mediaText]] : []);
    return styleTag(sheetText(sheet, sheetTexts.get(sheet) ?? ""), media);
  });
  return tags.join("");
}

/** Fonts that scripts added, and that no style sheet names. */
function addedFonts() {
  const rules = [];
  for (const face of document.fonts) {
    const source = fontSources.get(face);
    if (!source || face.status !== "loaded") continue;
    const src = typeof source === "string" ? source : `url(${URL.createObjectURL(new Blob([source]))})`;
    const family = JSON.stringify(face.family.replace(/^["']|["']$/g, ""));
    const traits = `font-style:${face.style};font-weight:${face.weight};unicode-range:${face.unicodeRange}`;
    rules.push(`@font-face{font-family:${family};${traits};src:${src}}`);
  }
  return rules.length ? styleTag(rules.join("\n")) : "";
}

/** A canvas stays one, so that the page's styles still fit it. @param {HTMLCanvasElement} canvas */
function canvasStyle(canvas) {
  try {
    const picture = `background-image:url(${canvas.toDataURL()})!important`;
    return `;${picture};background-size:100% 100%;background-origin:content-box;background-repeat:no-repeat`;
  } catch {
    return ""; // It shows another site's picture, which no script may read.
  }
}

/** An element's attributes, with the state that only its properties hold. @param {Element} element */
function attributesOf(element) {
  const attributes = new Map([...element.attributes].map(({ name, value }) => [name, value]));
  const flag = (/** @type {string} */ name, /** @type {boolean} */ isSet) =>
    isSet ? attributes.set(name, "") : attributes.delete(name);
  if (element instanceof HTMLInputElement) {
    if (/^(checkbox|radio)$/.test(element.type)) flag("checked", element.checked);
    else if (element.value) attributes.set("value", element.value);
  } else if (element instanceof HTMLOptionElement) {
    flag("selected", element.selected);
  } else if (element instanceof HTMLCanvasElement) {
    attributes.set("style", (attributes.get("style") ?? "") + canvasStyle(element));
  } else if (frameTexts.has(element)) {
    attributes.set("srcdoc", frameTexts.get(element) ?? "");
  }
  return attributes;
}

/** @param {HTMLStyleElement | HTMLLinkElement} element @param {CSSStyleSheet} sheet */
function sheetHtml(element, sheet) {
  if (sheet.disabled) return "";
  const attributes = attributesOf(element);
  if (element instanceof HTMLStyleElement) {
    return styleTag(sheetText(sheet, element.textContent ?? ""), attributes);
  }
  if (!editedSheets.has(sheet)) return startTag("link", attributes.set("rel", "stylesheet"));
  // `href` tells the exporter what the rules' URLs are relative to.
  return styleTag(rulesOf(sheet), attributes);
}

/** @param {Node} parent */
function childrenHtml(parent) {
  let html = "";
  for (const child of parent.childNodes) {
    if (child instanceof Element) html += elementHtml(child);
    else if (child instanceof Text) html += escapedText(child.data);
  }
  return html;
}

/** @param {Element} element @returns {string} */
function elementHtml(element) {
  const name = element.localName;
  if (UNWRITTEN_TAGS.test(name)) return "";
  if ((element instanceof HTMLStyleElement || element instanceof HTMLLinkElement) && element.sheet) {
    return sheetHtml(element, element.sheet);
  }
  if (element instanceof HTMLStyleElement) return ""; // It is in some other language than CSS.
  const attributes = attributesOf(element);
  if (name === "div" && element.closest("p")) {
    // A script can put one there, but a parser would end the paragraph at its tag.
    attributes.set("style", `display:${getComputedStyle(element).display};${attributes.get("style") ?? ""}`);
    return `${startTag("span", attributes)}${contentHtml(element)}</span>`;
  }
  const start = startTag(name, attributes);
  if (element.namespaceURI === XHTML && VOID_TAGS.test(name)) return start;
  return `${start}${contentHtml(element)}</${name}>`;
}

/** @param {Element} element */
function contentHtml(element) {
  if (element instanceof HTMLIFrameElement) return "";
  // A parser drops the first line break of these.
  if (element instanceof HTMLTextAreaElement) return `\n${escapedText(element.value)}`;
  if (element instanceof HTMLPreElement) return `\n${childrenHtml(element)}`;
  if (element === document.head) {
    const base = startTag("base", new Map([["href", document.baseURI]]));
    return base + childrenHtml(element) + addedFonts() + adoptedStyles(document);
  }
  const shadow = shadowOf(element);
  if (!shadow) return childrenHtml(element);
  const inner = childrenHtml(shadow) + adoptedStyles(shadow);
  return `<template shadowrootmode="open">${inner}</template>${childrenHtml(element)}`;
}

/** @param {Blob} blob @returns {Promise<string>} */
function dataUrlOf(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.addEventListener("loadend", () => resolve(String(reader.result)));
    reader.readAsDataURL(blob);
  });
}

async function documentHtml() {
  const doctype = document.compatMode === "CSS1Compat" ? "<!doctype html>" : "";
  const written = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : doctype;
  const html = written + elementHtml(document.documentElement);
  const blobUrl = /blob:[^\s"')]+?\/[0-9a-f-]{36}/g;
  const contents = new Map();
  const readings = [...new Set(html.match(blobUrl))].map(async (url) => {
    const blob = blobs.get(url);
    if (blob) contents.set(url, await dataUrlOf(blob));
  });
  await Promise.all(readings);
  return html.replace(blobUrl, (url) => contents.get(url) ?? url);
}

keepNotes();
Object.defineProperty(window, "__mirrorFreezer", {
  value: {
    showAll,
    backToTop,
    documentHtml,
    /** @param {Element} frame @param {string} html */
    fillFrame: (frame, html) => void frameTexts.set(frame, html),
  },
});
