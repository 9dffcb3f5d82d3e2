// Elements hold the copy's URLs, while scripts read and write the site's.

/** What a script last gave each attribute, and what we wrote instead. @type {WeakMap<Element, Map<string, [string, string]>>} */
const assigned = new WeakMap();

const REFLECTED = {
  href: ["Anchor", "Area", "Link"],
  src: ["Image", "Script", "IFrame", "Frame", "Embed", "Media", "Source", "Track", "Input"],
  srcset: ["Image", "Source"],
  imageSrcset: ["Link"],
  poster: ["Video"],
  data: ["Object"],
  action: ["Form"],
  crossOrigin: ["Image", "Script", "Link", "Media"],
  integrity: ["Script", "Link"],
};
const URL_PARTS = ["origin", "protocol", "host", "hostname", "port", "pathname", "search", "hash"];
const WITH_URLS = "[href], [src], [srcset], [poster], [data], [action], [style], style, script";

/** Returns what to write, or null for nothing. @param {Element} element @param {string} name @param {unknown} value */
function intercept(element, name, value) {
  const role = roleOf(element.localName, name);
  if (role === "blocked") return null;
  const given = String(value);
  if (!role) return given;
  const written = translated(role, given);
  if (role === "link") element.removeAttribute(GIVEN_HREF);
  if (!assigned.has(element)) assigned.set(element, new Map());
  assigned.get(element)?.set(name, [given, written]);
  return written;
}

/** An attribute as the site's scripts expect it. @param {Element} element @param {string} name @param {string} written */
function attributeOnSite(element, name, written) {
  const [given, ours] = assigned.get(element)?.get(name) ?? [];
  if (given !== undefined && ours === written) return given;
  const role = roleOf(element.localName, name);
  if (role === "srcset") return mapSrcset(written, asWrittenOnSite);
  if (role !== "link" && role !== "asset") return written;
  const fromMarkup = name === "href" && real.getAttribute.call(element, GIVEN_HREF);
  if (fromMarkup) return fromMarkup;
  const onSite = asWrittenOnSite(written);
  // A relative link that conversion had no need to change is most likely as the site wrote it.
  const isSame = parseUrl(written, siteBase())?.href === parseUrl(onSite, siteBase())?.href;
  return role === "link" && isSame ? written : onSite;
}

/** @param {Element} element @param {string} name */
function urlOnSite(element, name) {
  const written = real.getAttribute.call(element, name);
  return written === null ? null : parseUrl(attributeOnSite(element, name, written), siteBase());
}

/** Translate an element that was built where our setters could not see it. @param {Element} element */
function adoptElement(element) {
  for (const { name, value } of [...element.attributes]) {
    const isDone =
      value.startsWith(copyRoot) || value.startsWith(UNAVAILABLE) || scriptedLinks.has(value);
    if (isDone || !roleOf(element.localName, name)) continue;
    const written = intercept(element, name, value);
    if (written === null) element.removeAttribute(name);
    else if (written !== value) real.setAttribute.call(element, name, written);
  }
}

/** @param {unknown} node */
function beforeInsertion(node) {
  if (!(node instanceof Element || node instanceof DocumentFragment)) return;
  if (node.ownerDocument !== document) {
    if (node instanceof Element) adoptElement(node);
    node.querySelectorAll(WITH_URLS).forEach(adoptElement);
  }
  if (node instanceof HTMLLinkElement && /^(modulepreload|prefetch|preload)$/.test(node.rel)) {
    // These would only fail on file://, and some loaders wait for them or swap them for a sheet.
    if (node.rel === "preload" && node.as === "style") return;
    node.rel = `mirror-${node.rel}`;
    setTimeout(() => node.dispatchEvent(new Event("load")));
  }
}

/** @param {unknown} node @param {Node} parent */
function takeOverModule(node, parent) {
  if (!(node instanceof HTMLScriptElement) || !parent.isConnected || startedScripts.has(node))
    return;
  if (node.type !== "module" && node.type !== MODULE_TYPE) return;
  if (node.type === "module" && !node.src) return; // Code made at run time has no marked imports.
  node.type = MODULE_TYPE;
  void prepareModuleScript(node)();
}

function installAttributes() {
  const proto = Element.prototype;
  patchMethod(proto, "getAttribute", (original, self, [name]) => {
    const value = original.call(self, name);
    return value === null ? null : attributeOnSite(self, String(name).toLowerCase(), value);
  });
  for (const method of ["setAttribute", "setAttributeNS"]) {
    patchMethod(proto, method, (original, self, args) => {
      const [name, value] = args.slice(-2);
      const written = intercept(self, String(name).toLowerCase(), value);
      if (written !== null) original.call(self, ...args.slice(0, -1), written);
    });
  }
}

function installProperties() {
  const global = /** @type {any} */ (window);
  for (const [property, kinds] of Object.entries(REFLECTED)) {
    const name = property.toLowerCase();
    /** @type {Parameters<typeof patchProperty>[2]} */
    const read = (self, value) => {
      if (!value || /^(crossorigin|integrity)$/.test(name)) return value;
      if (name.endsWith("srcset")) return attributeOnSite(self, name, value);
      return (urlOnSite(self, name) ?? siteAddress()).href;
    };
    for (const kind of kinds) {
      patchProperty(global[`HTML${kind}Element`].prototype, property, read, (self, value, set) => {
        const written = intercept(self, name, value);
        if (written !== null) set(written);
      });
    }
  }
  for (const part of URL_PARTS) {
    patchProperty(
      HTMLAnchorElement.prototype,
      part,
      (self, value) => /** @type {any} */ (urlOnSite(self, "href"))?.[part] ?? value,
      (self, value) => {
        const url = urlOnSite(self, "href");
        if (url && Reflect.set(url, part, value)) self.href = url.href;
      },
    );
  }
  patchMethod(HTMLAnchorElement.prototype, "toString", (_, self) => self.href);
  patchConstructor("Audio", (args) => args.map(assetTarget));
}

function installElements() {
  installAttributes();
  installProperties();
  /** @type {Parameters<typeof patchMethod>[2]} */
  const inserting = (original, self, args) => {
    const nodes = /^(insertBefore|replaceChild)$/.test(original.name) ? args.slice(0, 1) : args;
    for (const node of nodes) {
      beforeInsertion(node);
      takeOverModule(node, self);
    }
    return original.apply(self, args);
  };
  for (const name of ["appendChild", "insertBefore", "replaceChild"]) {
    patchMethod(Node.prototype, name, inserting);
  }
  for (const name of ["append", "prepend", "before", "after", "replaceWith", "replaceChildren"]) {
    patchMethod(Element.prototype, name, inserting);
  }
  patchMethod(Element.prototype, "insertAdjacentElement", inserting);
  for (const name of ["importNode", "adoptNode"]) {
    patchMethod(Document.prototype, name, (original, self, args) => {
      beforeInsertion(args[0]);
      return original.apply(self, args);
    });
  }
}
