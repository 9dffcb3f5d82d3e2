// Frames. A blank one is written by its parent, and on file:// any other is a stranger to it.

/** @typedef {Window & typeof globalThis} Realm */

/** @type {WeakSet<object>} */
const enteredRealms = new WeakSet();

/** Translate what scripts put in a window that has no runtime of its own. @param {any} realm */
function enterRealm(realm) {
  if (!realm || isStranger(realm) || !realm.location.href.startsWith("about:")) return;
  if (!enteredRealms.has(realm.Element)) {
    enteredRealms.add(realm.Element);
    if (!realm.__mirror) realm.__mirror = Reflect.get(window, "__mirror");
    installDom(realm);
  }
  watchStyles(realm.document);
}

/** A frame is blank too before its page comes, and on a web server keeps that window. @param {Element} frame */
function enterFrame(frame) {
  const source = real.getAttribute.call(frame, "src") ?? "";
  if (/^(about:blank|javascript:|$)/.test(source)) enterRealm(real.contentWindow.call(frame));
}

/** @param {Realm} realm */
function installDom(realm) {
  installMarkup(realm);
  installElements(realm);
  installSelectors(realm);
  installStyles(realm);
  for (const name of ["contentWindow", "contentDocument"]) {
    patchProperty(
      realm.HTMLIFrameElement.prototype,
      name,
      (self, value) => (enterFrame(self), value),
    );
  }
}

/** Whether a value is a window or a location that the browser keeps from us. @param {any} value */
function isStranger(value) {
  if (typeof value !== "object" || !value || Object.getPrototypeOf(value)) return false;
  try {
    void value.href;
    return false;
  } catch {
    return true;
  }
}

/** @param {any} stranger */
function isWindow(stranger) {
  try {
    return stranger.window === stranger;
  } catch {
    return false;
  }
}

/** Another frame can be sent somewhere, though it cannot be asked where it is. @param {Location} other */
function strangersLocation(other) {
  const go = (/** @type {unknown} */ reference) => navigate(reference, "assign", other);
  return {
    assign: go,
    replace: (/** @type {unknown} */ reference) => navigate(reference, "replace", other),
    get href() {
      return other.href;
    },
    set href(reference) {
      go(reference);
    },
  };
}

/** `parent.menu.show(3)` is sent as a message, so it gives no result. @param {Window} other @param {string[]} path @returns {any} */
function strangersFunction(other, path = []) {
  return new Proxy(() => {}, {
    get: (_, name) => strangersFunction(other, [...path, String(name)]),
    apply(_, __, args) {
      // Only a page of this copy may hear the call, or make one: others do not know where it is.
      if (location.protocol === "file:")
        other.postMessage({ __mirror: rootMark(), path, args }, "*");
    },
  });
}

function rootMark() {
  return crc32(copyRoot);
}

/** @param {MessageEvent} event */
function receiveCall(event) {
  if (event.data?.__mirror !== rootMark() || !/^(null|file:)/.test(realMessageOrigin.call(event))) return;
  event.stopImmediatePropagation();
  const { path, args } = event.data;
  let owner = /** @type {any} */ (window);
  for (const name of path.slice(0, -1)) owner = locationFor(owner[name]);
  owner[path.at(-1)](...args);
}

function installFrames() {
  if (location.protocol === "file:") addEventListener("message", receiveCall, true);
}
