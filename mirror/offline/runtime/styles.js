// URLs in CSS that scripts write, and SVG sprites that scripts point at.

const CSS_URL = /(url\(\s*|@import\s+(?=["']))(?:"([^"]*)"|'([^']*)'|([^\s"')]*))/gi;

/** @param {string} css */
function translateCss(css) {
  css = css.includes("{") ? translateSelectors(css) : css;
  if (!/url\(|@import/i.test(css)) return css;
  return css.replace(CSS_URL, (whole, opening, double, single, bare) => {
    let reference = double ?? single ?? bare;
    if (saved.shards) reference = reference.replace(UNAVAILABLE, ""); // Its shard may have come.
    const file = parseUrl(reference, location.href);
    const isRelative = file && !/^\s*\//.test(reference);
    const isConverted = isRelative && (saved.shards ? pathsOfFile(file).length : entryOfFile(file));
    const target = isConverted ? reference : assetTarget(reference);
    return target === reference ? whole : `${opening}"${target.replace(/["\\]/g, encodeURI)}"`;
  });
}

/** @type {Set<string>} */
const loadedSprites = new Set();

/** `<use>` cannot reach another file, so the file is brought into the page. @param {string} reference */
function spriteTarget(reference) {
  const url = /^\s*#/.test(reference) ? null : meant(reference);
  if (!url || (isKnown(url) && !entryFor(url)?.sidecar)) return assetTarget(reference);
  const prefix = `m${crc32(keyOf(url) + url.search)}-`;
  if (!loadedSprites.has(prefix)) {
    loadedSprites.add(prefix);
    void answer(url).then(async ({ blob }) => addSprite(await blob.text(), prefix));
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

/** @param {any} node Of this window or of a frame, so `instanceof` cannot tell what it is. */
function fixStyle(node) {
  if (node.localName === "style") {
    for (const part of node.childNodes) {
      const css = translateCss(part.nodeValue ?? "");
      if (css !== (part.nodeValue ?? "")) part.nodeValue = css;
    }
  } else if (node.localName) {
    const before = real.getAttribute.call(node, "style") ?? "";
    const css = translateCss(before);
    if (css !== before) real.setAttribute.call(node, "style", css);
  }
}

/** @param {any} node */
function fixStylesWithin(node) {
  fixStyle(node);
  if (node.localName === "iframe") enterFrame(node);
  if (node.firstElementChild) node.querySelectorAll("style, [style*='url(']").forEach(fixStyle);
}

// There are too many ways to set a style to catch each. An observer runs before the next paint.
const styleObserver = new MutationObserver((records) => {
  for (const { type, target, addedNodes } of records) {
    if (type === "attributes" || target.nodeName === "STYLE") fixStyle(target);
    else addedNodes.forEach(fixStylesWithin);
  }
});

/** @param {Node} root */
function watchStyles(root) {
  styleObserver.observe(root, { subtree: true, childList: true, attributeFilter: ["style"] });
}

/** @param {Realm} realm */
function installStyles(realm) {
  watchStyles(realm.document);
  patchMethod(realm.Element.prototype, "attachShadow", (original, self, args) => {
    const root = original.apply(self, args);
    watchStyles(root);
    return root;
  });
  for (const name of ["insertRule", "replace", "replaceSync"]) {
    patchMethod(realm.CSSStyleSheet.prototype, name, (original, self, [css, ...rest]) =>
      original.call(self, translateCss(String(css)), ...rest),
    );
  }
  /** @type {Parameters<typeof patchConstructor>[1]} */
  const withSource = ([family, source, ...rest]) => [
    family,
    typeof source === "string" ? translateCss(source) : source,
    ...rest,
  ];
  patchConstructor("FontFace", withSource, realm);
}
