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

/** @param {unknown} reference @param {"assign" | "replace"} how @param {Location} [owner] Another frame's. */
function navigate(reference, how, owner = location) {
  const url = meant(reference);
  if (!isKnown(url)) return void whenKnown(url).then(() => navigate(reference, how, owner));
  if (owner === location && leaveForExplanation(url)) return;
  const target = navigationTarget(reference);
  // A redirect that only tidies the URL would lead to this very file, for ever.
  const reloads = target === location.href && !target.includes("#") && !userJustActed();
  if (target === null || (reloads && owner === location)) return;
  if (how === "replace") owner.replace(withStorage(target));
  else owner.href = withStorage(target);
}

function makeLocation() {
  const stand = {
    assign: (/** @type {unknown} */ url) => navigate(url, "assign"),
    replace: (/** @type {unknown} */ url) => navigate(url, "replace"),
    reload() {
      if (!leaveForExplanation(siteAddress())) location.reload();
    },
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

/** Adapted scripts pass each `location` through this, and a `parent` whose function they call. @param {any} value */
function locationFor(value) {
  if (value === location) return siteLocation;
  if (!isStranger(value)) return value;
  return isWindow(value) ? strangersFunction(value) : strangersLocation(value);
}

/** For `location = value`. @param {unknown} old @param {unknown} value */
function locationValue(old, value) {
  if (old !== location && !isStranger(old)) return value;
  if (old === location && leaveForExplanation(meant(value))) return "javascript:void 0";
  const isReady = isKnown(meant(value));
  if (!isReady) navigate(value, "assign", /** @type {Location} */ (old));
  const target = isReady ? navigationTarget(value) : null;
  if (target !== null) return withStorage(target);
  return old === location ? "javascript:void 0" : "about:blank";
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
  const own = entryOfFile(new URL(location.href));
  if (original.name === "pushState" && top === window) rememberPlace();
  if (original.name === "pushState" && userJustActed()) routerWent();
  const ownUrl = own && new URL(own.url);
  const isPlain = url.pathname === ownUrl?.pathname && (url.search || !ownUrl.search);
  const route = `?${ROUTE}=${encodeURIComponent(url.pathname + url.search).replaceAll("%2F", "/")}`;
  let query = route;
  if (isPlain) query = url.search === ownUrl.search ? "" : url.search;
  return original.call(self, state, title, location.href.replace(/[?#].*/s, "") + query + url.hash);
}

/** A link to a page that was not saved is explained, past any router. @param {MouseEvent} event */
function guardClick(event) {
  const anchor = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  const written = anchor && real.getAttribute.call(anchor, "href");
  if (!anchor || !written || written.startsWith("#")) return;
  const url = parseUrl(written, location.href);
  if (!url || (saved.shards ? pathsOfFile(url).length : entryOfFile(url))) return;
  if (isOwn(url) && !scriptedLinks.has(url.href)) {
    event.stopImmediatePropagation();
    explainUnsaved(event);
  } else adoptElement(anchor);
}

/** A link that a script made before its shard came leads to the live site. @param {Event} event */
function settleLink(event) {
  const anchor = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  const written = anchor && real.getAttribute.call(anchor, "href");
  if (!anchor || !written || !scriptedLinks.has(written)) return;
  const url = new URL(written);
  const settle = () => {
    const entry = entryFor(url, true);
    if (!entry) return;
    remember(anchor, "href", attributeOnSite(anchor, "href") ?? written, fileOf(entry));
    real.setAttribute.call(anchor, "href", fileShowing(url, entry));
  };
  if (isKnown(url)) return settle();
  const settled = whenKnown(url).then(settle);
  if (event.type !== "click") return;
  event.preventDefault();
  event.stopImmediatePropagation();
  void settled.then(() => anchor.click());
}

function installHistory() {
  patchMethod(History.prototype, "pushState", changeState);
  patchMethod(History.prototype, "replaceState", changeState);
  patchMethod(window, "open", (original, _, [url, ...rest]) => {
    const target = url && (isKnown(meant(url)) ? navigationTarget(url) : "about:blank");
    const opened =
      target === null ? null : original.call(window, target && withStorage(target), ...rest);
    if (!target) enterRealm(opened);
    else if (opened && !isKnown(meant(url))) navigate(url, "replace", opened.location);
    return opened;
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
  // Routers then fall back on the history, which shows the site's URLs.
  Object.defineProperty(window, "navigation", {
    value: undefined,
    configurable: true,
    writable: true,
  });
  for (const type of saved.shards ? ["pointerover", "focusin", "click"] : []) {
    addEventListener(type, settleLink, true);
  }
  addEventListener("click", guardClick, true);
}
