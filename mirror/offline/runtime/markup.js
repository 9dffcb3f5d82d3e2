// Which attributes hold URLs, and translating them inside strings of HTML.

/** @typedef {"link" | "asset" | "srcset" | "sprite" | "style" | "markup" | "base" | "blocked"} Role */

// An element's href or src as the site gave it, which scripts and selectors expect. See html.py.
const GIVEN = "data-mirror-url";
const SOURCE_TAGS = /^(img|script|iframe|frame|embed|video|audio|source|track|input)$/;
const TAG =
  /<!--[^]*?-->|<(textarea|xmp)\b[^]*?<\/\1|(<style\b[^>]*>)([^<]*)|<([a-z][^\s/>]*)((?:[^>"']|"[^"]*"|'[^']*')*)>/gi;
const ATTRIBUTE = /([^\s"'=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+)))?/g;

/** @param {string} tag @param {string} name @returns {Role | null} */
function roleOf(tag, name) {
  switch (name) {
    case "href":
    case "xlink:href":
      if (tag === "a" || tag === "area") return "link";
      if (tag === "use") return "sprite";
      if (tag === "base") return "base";
      return tag === "link" || tag === "image" ? "asset" : null;
    case "src":
      return SOURCE_TAGS.test(tag) ? "asset" : null;
    case "srcset":
    case "imagesrcset":
      return tag.includes("-") ? null : "srcset";
    case "poster":
      return tag === "video" ? "asset" : null;
    case "data":
      return tag === "object" ? "asset" : null;
    case "action":
      return tag === "form" ? "link" : null;
    case "srcdoc":
      return tag === "iframe" ? "markup" : null;
    case "style":
      return "style";
    case "crossorigin":
    case "integrity":
    case "ping":
      return "blocked";
    default:
      return null;
  }
}

/** @param {string} name @param {Role | null} role */
function keepsGiven(name, role) {
  return (name === "href" || name === "src") && (role === "link" || role === "asset");
}

/** @param {string} value @param {(url: string) => string} map */
function mapSrcset(value, map) {
  return value.replace(/([^\s,]\S*?)(,+(?=\s|$)|\s[^,]*|$)/g, (_, url, rest) => map(url) + rest);
}

/** A browser does not fall back from a missing candidate, so offer only those that were saved. @param {string} value */
function savedSrcset(value) {
  const candidates = mapSrcset(value, assetTarget).split(/,\s+|(?<=\s[\d.]+[wx]),/);
  return candidates.filter((each) => !each.trim().startsWith(UNAVAILABLE)).join(", ");
}

/** The value that the browser should get. @param {Role} role @param {string} value @returns {string} */
function translated(role, value) {
  if (role === "link") return value ? linkTarget(value) : value;
  if (role === "srcset") return savedSrcset(value);
  if (role === "markup") return String(translateMarkup(value));
  if (role === "sprite") return spriteTarget(value);
  return role === "style" ? translateCss(value) : assetTarget(value);
}

/** @param {unknown} markup */
function translateMarkup(markup) {
  if (markup === null || !/(src|href|data|poster|action|srcset)\s*=|url\(/i.test(String(markup))) {
    return markup;
  }
  return String(markup).replace(TAG, (whole, _, styleTag, css, tag, attributes) => {
    if (styleTag) return styleTag + translateCss(css);
    return tag ? `<${tag}${translateAttributes(tag.toLowerCase(), attributes)}>` : whole;
  });
}

/** @param {string} tag @param {string} attributes */
function translateAttributes(tag, attributes) {
  return attributes.replace(ATTRIBUTE, (whole, name, double, single, bare) => {
    const role = roleOf(tag, name.toLowerCase());
    if (role === "blocked") return "";
    const written = double ?? single ?? bare;
    if (role === "base" && written) declaredBase ??= parseUrl(written, siteAddress())?.href;
    if (role === "base") return whole.replace(name, GIVEN);
    // Template libraries put their own markers where a value will go.
    if (!role || !written || /lit\$\d|\{\{|\$\{/.test(written)) return whole;
    const value = written.includes("&") ? decodeEntities(written) : written;
    const result = withNotice(tag, translated(role, value));
    if (result === value) return whole;
    const quoted = (/** @type {string} */ text) =>
      `"${text.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;
    const isNew = keepsGiven(name.toLowerCase(), role) && !attributes.includes(GIVEN);
    const kept = isNew ? ` ${GIVEN}=${quoted(value)}` : "";
    return `${name}=${quoted(result)}${kept}`;
  });
}

/** @param {string} text */
function decodeEntities(text) {
  const markup = `<p title="${text.replaceAll('"', "&quot;")}">`;
  return new DOMParser().parseFromString(markup, "text/html").querySelector("p")?.title ?? text;
}

/** @param {Realm} realm */
function installMarkup({ Document, Element, Range, ShadowRoot }) {
  /** @type {Parameters<typeof patchProperty>[3]} */
  const write = (self, value, set) => {
    if (self.localName === "style") set(translateCss(String(value)));
    else set(/^(script|textarea)$/.test(self.localName) ? value : translateMarkup(value));
  };
  patchProperty(Element.prototype, "innerHTML", null, write);
  patchProperty(Element.prototype, "outerHTML", null, write);
  patchProperty(ShadowRoot.prototype, "innerHTML", null, write);
  patchMethod(Element.prototype, "insertAdjacentHTML", (original, self, [where, markup]) =>
    original.call(self, where, translateMarkup(markup)),
  );
  /** @type {Parameters<typeof patchMethod>[2]} */
  const joined = (original, self, parts) => original.call(self, translateMarkup(parts.join("")));
  patchMethod(Range.prototype, "createContextualFragment", joined);
  patchMethod(Document.prototype, "write", joined);
  patchMethod(Document.prototype, "writeln", joined);
}
