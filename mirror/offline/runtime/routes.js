// A router shows its next page itself, and so keeps its state. Where the copy lacks what that takes,
// the page's own file is opened instead, as it is after a reload.

const ROUTE_PATIENCE = 5000; // How long a router may go on loading, after a click.

const routing = { lacks: false, wentAt: -Infinity };

/** The reader has made a router go to another page. */
function routerWent() {
  routing.wentAt = performance.now();
  if (routing.lacks) queueMicrotask(leaveForOwnFile);
}

/** Something was asked for that the copy cannot give, or gives only as a file of its own. */
function routerLacks() {
  routing.lacks = true;
  if (performance.now() - routing.wentAt < ROUTE_PATIENCE) leaveForOwnFile();
}

/** Returns whether the route in the query has a file of its own, to which the page is now going. */
function leaveForOwnFile() {
  if (!new URL(location.href).searchParams.has(ROUTE)) return false;
  const url = siteAddress();
  if (!isKnown(url)) void whenKnown(url).then(leaveForOwnFile);
  const entry = entryFor(url, true);
  if (!entry?.isPage || entry.path === entryOfFile(new URL(location.href))?.path) return false;
  location.replace(withStorage(fileShowing(url, entry)));
  return true;
}

function installRoutes() {
  addEventListener("click", () => (routing.lacks = false), true);
}
