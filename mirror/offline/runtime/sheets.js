// file:// hides a linked sheet's rules from scripts, so they are given a twin made from its text.

/** @type {WeakMap<CSSStyleSheet, CSSStyleSheet>} */
const twinSheets = new WeakMap();

/** @param {CSSStyleSheet} sheet */
function twinOf(sheet) {
  if (!sheet.href?.startsWith("file:")) return sheet;
  const twin = twinSheets.get(sheet) ?? new CSSStyleSheet();
  if (!twinSheets.has(sheet)) {
    twinSheets.set(sheet, twin);
    const entry = entryOfFile(new URL(sheet.href));
    const fill = (/** @type {Content} */ { text = "" }) => {
      if (!twin.cssRules.length) twin.replaceSync(absoluteCss(text, entry?.url ?? ""));
    };
    const atHand = entry && earlyContent(entry);
    if (atHand) fill(atHand);
    else if (entry?.sidecar) void contentOf(entry).then(fill);
  }
  return twin;
}

/** A twin has no URL of its own, and may import nothing. @param {string} css @param {string} base */
function absoluteCss(css, base) {
  return css
    .replace(/@import[^;]*;/gi, "")
    .replace(CSS_URL, (whole, opening, double, single, bare) => {
      const reference = double ?? single ?? bare;
      return /^(#|data:)/.test(reference) ? whole : `${opening}"${parseUrl(reference, base)}"`;
    });
}

/** A page whose own script reads rules names its sheets, so that their text is there in time. */
function loadSheetsEarly() {
  for (const key of ownTag.dataset.sheets?.split(" ") ?? []) {
    const entry = entryFor(new URL(urlOfKey(key)));
    if (entry) loadEarly(keyOf(new URL(entry.url)) + new URL(entry.url).search);
  }
}

function installSheets() {
  const proto = CSSStyleSheet.prototype;
  const rules = getterOf(proto, "cssRules");
  for (const name of ["cssRules", "rules"]) {
    Object.defineProperty(proto, name, {
      get() {
        return rules.call(twinOf(this));
      },
    });
  }
  for (const name of ["insertRule", "addRule", "deleteRule"]) {
    patchMethod(proto, name, (original, self, args) => {
      const twin = twinOf(self);
      // The twin itself is never applied, as all its rules would then override later sheets.
      if (twin !== self && name !== "deleteRule") {
        const added = new CSSStyleSheet({ media: self.media.mediaText });
        original.apply(added, args.slice(0, name === "addRule" ? 2 : 1));
        document.adoptedStyleSheets.push(added);
      }
      return original.apply(twin, args);
    });
  }
}
