// URLs in CSS that scripts write, and SVG sprites that scripts point at.

const CSS_URL = /(url\(\s*|@import\s+(?=["']))(?:"([^"]*)"|'([^']*)'|([^\s"')]*))/gi;

/** @param {string} css */
function translateCss(css) {
  if (!/url\(|@import/i.test(css)) return css;
  return css.replace(CSS_URL, (whole, opening, double, single, bare) => {
    const reference = double ?? single ?? bare;
    const file = parseUrl(reference, location.href);
    const isConverted = file && !/^\s*\//.test(reference) && entryOfFile(file);
    const target = isConverted ? reference : assetTarget(reference);
    return target === reference ? whole : `${opening}"${target.replace(/["\\]/g, encodeURI)}"`;
  });
}

/** @type {Set<string>} */
const loadedSprites = new Set();

/** `<use>` cannot reach another file, so the file is brought into the page. @param {string} reference */
function spriteTarget(reference) {
  const url = /^\s*#/.test(reference) ? null : meant(reference);
  const entry = url && entryFor(url);
  if (!url || !entry?.sidecar) return assetTarget(reference);
  const prefix = `m${entry.sidecar}-`;
  if (!loadedSprites.has(prefix)) {
    loadedSprites.add(prefix);
    void contentOf(entry).then(({ text = "" }) => addSprite(text, prefix));
  }
  return `#${prefix}${url.hash.slice(1)}`;
}

/** @param {string} text @param {string} prefix */
function addSprite(text, prefix) {
  const renamed = text.replace(/(url\(\s*["']?#|href\s*=\s*["']#|\sid\s*=\s*["'])/g, `$1${prefix}`);
  const sprite = new DOMParser().parseFromString(renamed, "image/svg+xml").documentElement;
  real.setAttribute.call(sprite, "style", "position:absolute;width:0;height:0;overflow:hidden");
  real.setAttribute.call(sprite, "aria-hidden", "true");
  real.appendChild.call(document.documentElement, sprite);
}

/** @param {Node | null} node */
function fixStyle(node) {
  if (node instanceof HTMLStyleElement) {
    for (const part of node.childNodes) {
      const css = translateCss(part.nodeValue ?? "");
      if (css !== (part.nodeValue ?? "")) part.nodeValue = css;
    }
  } else if (node instanceof Element) {
    const before = real.getAttribute.call(node, "style") ?? "";
    const css = translateCss(before);
    if (css !== before) real.setAttribute.call(node, "style", css);
  }
}

/** @param {Node} node */
function fixStylesWithin(node) {
  fixStyle(node);
  if (node instanceof Element) node.querySelectorAll("style, [style*='url(']").forEach(fixStyle);
}

function installStyles() {
  // There are too many ways to set a style to catch each. An observer runs before the next paint.
  const observer = new MutationObserver((records) => {
    for (const { type, target, addedNodes } of records) {
      if (type === "attributes" || target instanceof HTMLStyleElement) fixStyle(target);
      else addedNodes.forEach(fixStylesWithin);
    }
  });
  observer.observe(document, { subtree: true, childList: true, attributeFilter: ["style"] });
  for (const name of ["insertRule", "replace", "replaceSync"]) {
    patchMethod(CSSStyleSheet.prototype, name, (original, self, [css, ...rest]) =>
      original.call(self, translateCss(String(css)), ...rest),
    );
  }
  patchConstructor("FontFace", ([family, source, ...rest]) => [
    family,
    typeof source === "string" ? translateCss(source) : source,
    ...rest,
  ]);
}
