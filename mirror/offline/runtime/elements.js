// Elements hold the copy's URLs, while scripts read and write the site's.

/** What a script last gave an attribute other than href and src, and what we wrote instead. @type {WeakMap<Element, Map<string, [string, string]>>} */
const assigned = new WeakMap();

const REFLECTED = {
  href: ["Anchor", "Area", "Link"],
  src: ["Image", "Script", "IFrame", "Frame", "Embed", "Media", "Source", "Track", "Input"],
  srcset: ["Image", "Source"],
  srcdoc: ["IFrame"],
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
  if (role === "base") {
    real.setAttribute.call(element, GIVEN, given);
    if (element.ownerDocument === document) declaredBase = parseUrl(given, siteAddress())?.href;
    return null;
  }
  postponed.get(element)?.delete(name);
  const later = laterTarget(element, role, given);
  if (later) {
    const shown = later.then((target) => withNotice(element.localName, target));
    postpone(element, name, given, shown);
    return null;
  }
  const written = withNotice(element.localName, translated(role, given));
  remember(element, name, given, written);
  return isInVain(element, name, written) ? null : written;
}

/** An image's error handler may set a fallback that is missing too, and would do so for ever. @param {Element} element @param {string} name @param {string} written */
function isInVain(element, name, written) {
  const isMissing = element.localName === "img" && written.startsWith(UNAVAILABLE);
  return isMissing && real.getAttribute.call(element, name) === written;
}

/** @param {Element} element @param {string} name @param {string} given @param {string} written */
function remember(element, name, given, written) {
  if (!keepsGiven(name, roleOf(element.localName, name))) {
    assigned.set(element, (assigned.get(element) ?? new Map()).set(name, [given, written]));
  } else if (given === written) element.removeAttribute(GIVEN);
  else real.setAttribute.call(element, GIVEN, given);
}

/** An attribute as the site's scripts expect it. @param {Element} element @param {string} name */
function attributeOnSite(element, name) {
  const waiting = postponed.get(element)?.get(name);
  const written = real.getAttribute.call(element, name);
  const role = roleOf(element.localName, name);
  if (role === "base") return real.getAttribute.call(element, GIVEN) ?? written;
  if (waiting || written === null || !role) return waiting?.given ?? written;
  if (keepsGiven(name, role)) return real.getAttribute.call(element, GIVEN) ?? written;
  const [given, ours] = assigned.get(element)?.get(name) ?? [];
  if (given !== undefined && ours === written) return given;
  if (role === "srcset") return mapSrcset(written, asWrittenOnSite);
  return role === "link" || role === "asset" ? asWrittenOnSite(written) : written;
}

/** @param {Element} element @param {string} name */
function urlOnSite(element, name) {
  const given = attributeOnSite(element, name);
  if (given === null) return null;
  // A lazy loader gives an image what it read from the page, which is a converted reference.
  return name === "href" ? parseUrl(given, siteBase()) : meant(given);
}

/** Translate an element that was built where our setters could not see it. @param {Element} element */
function adoptElement(element) {
  for (const { name, value } of [...element.attributes]) {
    const role = roleOf(element.localName, name);
    const isDone =
      value.startsWith(copyRoot) ||
      value.startsWith(UNAVAILABLE) ||
      (keepsGiven(name, role) && element.hasAttribute(GIVEN));
    if (isDone || !role) continue;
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

/** @param {HTMLScriptElement} script */
function noteScript(script) {
  const isMissing = real.getAttribute.call(script, "src")?.startsWith(UNAVAILABLE);
  if (isMissing && isOwn(new URL(script.src))) routerLacks();
}

/** @param {unknown} node @param {Node} parent */
function takeOverModule(node, parent) {
  if (node instanceof DocumentFragment) {
    // A template's scripts run when its content is put in the page.
    for (const script of node.querySelectorAll(`script[type=${MODULE_TYPE}]`))
      takeOverModule(script, parent);
  }
  if (!(node instanceof HTMLScriptElement) || !parent.isConnected || startedScripts.has(node))
    return;
  if (node.type !== "module" && node.type !== MODULE_TYPE) return;
  // Code made at run time has no marked imports.
  if (node.type === "module" && !node.src && !node.text.match(SPECIFIER)) return;
  node.type = MODULE_TYPE;
  void prepareModuleScript(node)();
}

/** @param {Realm} realm */
function installAttributes({ Element }) {
  const proto = Element.prototype;
  patchMethod(proto, "getAttribute", (original, self, [name]) => {
    const lower = String(name).toLowerCase();
    return roleOf(self.localName, lower) ? attributeOnSite(self, lower) : original.call(self, name);
  });
  for (const method of ["setAttribute", "setAttributeNS"]) {
    patchMethod(proto, method, (original, self, args) => {
      const [name, value] = args.slice(-2);
      const written = intercept(self, String(name).toLowerCase(), value);
      if (written !== null) original.call(self, ...args.slice(0, -1), written);
    });
  }
}

/** @param {any} global */
function installProperties(global) {
  for (const [property, kinds] of Object.entries(REFLECTED)) {
    const name = property.toLowerCase();
    /** @type {Parameters<typeof patchProperty>[2]} */
    const read = (self, value) => {
      if (!(value || postponed.has(self)) || /^(crossorigin|integrity)$/.test(name)) return value;
      if (/srcset|srcdoc/.test(name)) return attributeOnSite(self, name) ?? "";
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
      global.HTMLAnchorElement.prototype,
      part,
      (self, value) => /** @type {any} */ (urlOnSite(self, "href"))?.[part] ?? value,
      (self, value) => {
        const url = urlOnSite(self, "href");
        if (url && Reflect.set(url, part, value)) self.href = url.href;
      },
    );
  }
  patchProperty(global.HTMLBaseElement.prototype, "href", siteBase, (self, value) => intercept(self, "href", value));
  patchMethod(global.HTMLAnchorElement.prototype, "toString", (_, self) => self.href);
  patchConstructor("Audio", (args) => args.map(assetTarget), global);
}

/** @param {Realm} realm */
function installElements(realm) {
  const { Document, Element, Node } = realm;
  installAttributes(realm);
  installProperties(realm);
  installImages(realm);
  /** @type {Parameters<typeof patchMethod>[2]} */
  const inserting = (original, self, args) => {
    const nodes = /^(insertBefore|replaceChild)$/.test(original.name) ? args.slice(0, 1) : args;
    for (const node of nodes) {
      beforeInsertion(node);
      takeOverModule(node, self);
    }
    for (const node of nodes) if (node?.localName === "script") noteScript(node);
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
