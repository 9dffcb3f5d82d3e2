// A location and a history that show the site's URLs, so that routers find their routes.

/** Where going to a reference should really go; null when that would call the network unasked. @param {unknown} reference */
function navigationTarget(reference) {
  const url = meant(reference);
  if (!url || !isWeb(url)) return String(reference);
  const here = siteAddress();
  if (url.href.split("#")[0] === here.href.split("#")[0])
    return location.href.split("#")[0] + url.hash;
  const entry = entryFor(url, true);
  if (entry) return fileShowing(url, entry);
  missed(url, "link");
  return userJustActed() ? unsavedTarget(url) : null;
}

function userJustActed() {
  return navigator.userActivation?.isActive ?? true;
}

/** @param {unknown} reference @param {"assign" | "replace"} how */
function navigate(reference, how) {
  const target = navigationTarget(reference);
  // A redirect that only tidies the URL would lead to this very file, for ever.
  const reloads = target === location.href && !target.includes("#") && !userJustActed();
  if (target !== null && !reloads) location[how](target);
}

function makeLocation() {
  const stand = {
    assign: (/** @type {unknown} */ url) => navigate(url, "assign"),
    replace: (/** @type {unknown} */ url) => navigate(url, "replace"),
    reload: () => location.reload(),
    toString: () => siteAddress().href,
    ancestorOrigins: location.ancestorOrigins,
  };
  for (const part of ["href", ...URL_PARTS]) {
    Object.defineProperty(stand, part, {
      enumerable: true,
      get: () => Reflect.get(siteAddress(), part),
      set(value) {
        const url = siteAddress();
        if (part === "hash") location.hash = value;
        else if (part === "href") navigate(value, "assign");
        else if (Reflect.set(url, part, value)) navigate(url, "assign");
      },
    });
  }
  return stand;
}

const siteLocation = makeLocation();

/** Adapted scripts pass every value named `location` through this. @param {unknown} value */
function locationFor(value) {
  return value === location ? siteLocation : value;
}

/** For `location = value`. @param {unknown} old @param {unknown} value */
function locationValue(old, value) {
  return old === location ? (navigationTarget(value) ?? "javascript:void 0") : value;
}

/** For `{location} = owner`. @param {any} owner */
function locationScope(owner) {
  if (owner !== window && owner !== document) return owner;
  return new Proxy({}, { get: (_, name) => locationFor(owner[name]) });
}

/** @type {Parameters<typeof patchMethod>[2]} */
function changeState(original, self, [state, title, reference]) {
  const url = reference === undefined || reference === null ? null : meant(reference);
  if (!url || !isWeb(url)) return original.call(self, state, title);
  const entry = entryFor(url, true);
  const own = entryOfFile(new URL(location.href));
  // A router's next page is best shown by its own file: it is whole there, and survives a reload.
  if (
    entry?.isPage &&
    entry.path !== own?.path &&
    original.name === "pushState" &&
    userJustActed()
  ) {
    original.call(self, self.state, title);
    self.replaceState(state, title, url.href);
    return location.replace(fileShowing(url, entry));
  }
  const ownUrl = own && new URL(own.url);
  const isPlain = url.pathname === ownUrl?.pathname && (url.search || !ownUrl.search);
  const route = `?${ROUTE}=${encodeURIComponent(url.pathname + url.search).replaceAll("%2F", "/")}`;
  const query = !isPlain ? route : url.search === ownUrl.search ? "" : url.search;
  return original.call(self, state, title, location.href.replace(/[?#].*/s, "") + query + url.hash);
}

/** A link to a page that was not saved is explained, past any router. @param {MouseEvent} event */
function guardClick(event) {
  const anchor = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  const written = anchor && real.getAttribute.call(anchor, "href");
  if (!anchor || !written || written.startsWith("#")) return;
  const url = parseUrl(written, location.href);
  if (!url || entryOfFile(url)) return;
  if (isOwn(url) && !scriptedLinks.has(url.href)) {
    event.stopImmediatePropagation();
    explainUnsaved(event);
  } else adoptElement(anchor);
}

/** Returns whether the route in the query has a file of its own, to which the page is now going. */
function leaveForOwnFile() {
  if (!new URL(location.href).searchParams.has(ROUTE)) return false;
  const entry = entryFor(siteAddress());
  if (!entry?.isPage || entry.path === entryOfFile(new URL(location.href))?.path) return false;
  location.replace(fileShowing(siteAddress(), entry));
  return true;
}

function installHistory() {
  patchMethod(History.prototype, "pushState", changeState);
  patchMethod(History.prototype, "replaceState", changeState);
  patchMethod(window, "open", (original, _, [url, ...rest]) => {
    const target = url ? navigationTarget(url) : url;
    return target === null ? null : original.call(window, target, ...rest);
  });
  for (const name of ["URL", "documentURI"]) {
    patchProperty(Document.prototype, name, (self, url) =>
      self === document ? siteAddress().href : url,
    );
  }
  patchProperty(
    Document.prototype,
    "domain",
    () => siteAddress().hostname,
    () => {},
  );
  patchProperty(Node.prototype, "baseURI", siteBase);
  patchProperty(window, "origin", () => siteAddress().origin);
  for (const name of ["oldURL", "newURL"]) {
    patchProperty(HashChangeEvent.prototype, name, (_, url) => meant(url)?.href ?? url);
  }
  // Not on a web server, where other frames could call it too and would be taken for this one.
  if (location.protocol === "file:") {
    patchMethod(window, "postMessage", (original, self, [message, target, ...rest]) =>
      original.call(self ?? window, message, target === saved.origin ? "*" : target, ...rest),
    );
  }
  // Routers then fall back on the history, which shows the site's URLs.
  Object.defineProperty(window, "navigation", {
    value: undefined,
    configurable: true,
    writable: true,
  });
  addEventListener("click", guardClick, true);
}
