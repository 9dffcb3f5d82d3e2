// Messages between frames. On file:// no frame has an origin, so both ends are translated.

const realMessageOrigin = getterOf(MessageEvent.prototype, "origin");

/** Adapted scripts pass the second argument of `postMessage` through this. @param {any} target */
function targetOrigin(target) {
  const isOptions = Boolean(target?.targetOrigin);
  const given = isOptions ? target.targetOrigin : target;
  if (!(typeof given === "string" || given instanceof URL || given === siteLocation)) return target;
  const url = given === "/" ? siteAddress() : parseUrl(given);
  if (!url || !isWeb(url)) return target;
  const actual = location.protocol === "file:" ? "*" : location.origin;
  return isOptions ? { ...target, targetOrigin: actual } : actual;
}

/** The origin that a message's sender had on the site. @param {MessageEvent} event @param {string} actual */
function senderOrigin(event, actual) {
  const isFromCopy = location.protocol === "file:" ? /^(null|file:)/.test(actual) : actual === location.origin;
  if (!isFromCopy || !event.source) return actual;
  if (event.source === window) return siteAddress().origin;
  for (const frame of real.querySelectorAll.call(document, "iframe, frame")) {
    if (Reflect.get(frame, "contentWindow") !== event.source) continue;
    if (frame.matches("[sandbox]:not([sandbox~=allow-same-origin])")) return actual;
    const url = urlOnSite(frame, "src");
    return url && isWeb(url) ? url.origin : siteAddress().origin;
  }
  return saved.origin;
}

function installMessages() {
  patchProperty(MessageEvent.prototype, "origin", senderOrigin);
}
