// A router shows its next page itself, and so keeps its state. Where the copy lacks what that takes,
// the page's own file is opened instead, as it is after a reload.

const ROUTE_PATIENCE = 5000; // How long a router may go on loading, after a click.
const PLACES = "mirror-places"; // In the session's storage: how far the latest pages were scrolled.
const MOST_PLACES = 50;
const RETURNING = "mirror-returning"; // There too: the page to which Back is going by way of a route.

const routing = { lacks: false, wentAt: -Infinity, top: 0, isBeingRead: false };

/** The reader has made a router go to another page. */
function routerWent() {
  routing.wentAt = performance.now();
  routing.isBeingRead = false;
  routing.top = scrollY;
  addEventListener("scroll", noteScrolling, { passive: true });
  if (routing.lacks) queueMicrotask(leaveForOwnFile);
}

/** Something was asked for that the copy cannot give, or gives only as a file of its own. */
function routerLacks() {
  routing.lacks = true;
  if (performance.now() - routing.wentAt < ROUTE_PATIENCE && !routing.isBeingRead) leaveForOwnFile();
}

/** Once the reader scrolls down, the route is shown. What is asked for then is for links that come into view. */
function noteScrolling() {
  routing.isBeingRead ||= scrollY > routing.top;
  routing.top = scrollY;
}

/** Returns whether the route in the query has a file of its own, to which the page is now going. */
function leaveForOwnFile() {
  if (!new URL(location.href).searchParams.has(ROUTE)) return false;
  const url = siteAddress();
  if (!isKnown(url)) void whenKnown(url).then(leaveForOwnFile);
  const entry = entryFor(url, true);
  if (!entry?.isPage || entry.path === entryOfFile(new URL(location.href))?.path) return false;
  if (isReturning() && routing.wentAt < 0) keepInSession(RETURNING, url.href);
  location.replace(withStorage(fileShowing(url, entry)));
  return true;
}

/**
 * A router that cannot get a page asks the browser to load the address that it has just put up.
 * Returns whether this is such a case, and the page that explains is now being opened.
 * @param {URL | null} url
 */
function leaveForExplanation(url) {
  const hasFailed = routing.lacks && performance.now() - routing.wentAt < ROUTE_PATIENCE;
  if (!hasFailed || url?.href !== siteAddress().href || entryFor(url, true)) return false;
  location.replace(unsavedTarget(url));
  return true;
}

/** Whether this document was loaded by Back, Forward or Reload. */
function isReturning() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return load?.type === "back_forward" || load?.type === "reload";
}

/** @param {string} key */
function takeFromSession(key) {
  try {
    const value = JSON.parse(sessionStorage.getItem(key) ?? "null");
    sessionStorage.removeItem(key);
    return value;
  } catch {
    return null;
  }
}

/** @param {string} key @param {unknown} value */
function keepInSession(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Storage is full or forbidden, which costs only the reader's place.
  }
}

/** Returns how far the page at this address was last scrolled. @param {number} top */
function swapPlace(top) {
  const address = siteAddress().href;
  /** @type {Map<string, number>} */
  const places = new Map(takeFromSession(PLACES));
  const old = places.get(address);
  places.delete(address);
  if (top) places.set(address, top);
  if (places.size) keepInSession(PLACES, [...places].slice(-MOST_PLACES));
  return old;
}

function rememberPlace() {
  swapPlace(scrollY);
}

/**
 * On the site, Back stays in one document and the router scrolls it. Here it may load a file anew,
 * and the browser does not scroll one that took a route's place, or whose router said not to.
 */
function restorePlace() {
  const tookOver = takeFromSession(RETURNING) === siteAddress().href;
  if (!tookOver && !(isReturning() && history.scrollRestoration === "manual")) return;
  const top = swapPlace(0);
  if (!top) return;
  const [reader, address] = [watchReader(), siteAddress().href];
  let end = performance.now() + ROUTE_PATIENCE;
  // The page's scripts may still be filling it, and may then scroll it to the top.
  const hold = () => {
    if (reader.hasActed || performance.now() > end || siteAddress().href !== address) return;
    scrollTo({ top, behavior: "instant" });
    if (Math.abs(scrollY - top) < 1) end = Math.min(end, performance.now() + SETTLING_TIME);
    requestAnimationFrame(hold);
  };
  hold();
}

function installRoutes() {
  addEventListener("click", () => (routing.lacks = false), true);
  if (top !== window) return;
  addEventListener("pagehide", rememberPlace);
  restorePlace();
}
