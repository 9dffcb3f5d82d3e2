// Firefox gives each file a storage of its own, so a page hands its storage on in the next one's URL.

const IS_FIREFOX = CSS.supports("-moz-appearance", "none");
const STORED = /[?&]__stored=([^&#]*)/;
const MOST_STORED = 100_000; // Characters. Past that, the largest values stay behind.

/** @param {string} target Where the browser is about to go. */
function withStorage(target) {
  if (!IS_FIREFOX || !target.startsWith(copyRoot) || location.protocol !== "file:") return target;
  const [, file, hash] = /^([^#]*)(.*)/s.exec(target.replace(STORED, "")) ?? [];
  if (file === location.href.split("#")[0] || !takesStorage(new URL(file))) return target;
  const stores = [localStorage, sessionStorage].map(smallItems);
  if (!stores.flat().length) return target;
  const value = encodeURIComponent(JSON.stringify(stores));
  return `${file}${file.includes("?") ? "&" : "?"}__stored=${value}${hash}`;
}

/** @param {URL} file */
function takesStorage(file) {
  return entryOfFile(file)?.hasRuntime ?? /\.html?$/.test(file.pathname);
}

/** @param {Storage} store */
function smallItems(store) {
  let room = MOST_STORED;
  const items = Object.entries(store).sort((a, b) => a[1].length - b[1].length);
  return items.filter(([key, value]) => (room -= key.length + value.length) >= 0);
}

function receiveStorage() {
  const [parameter, value] = STORED.exec(location.search) ?? [];
  if (!parameter) return;
  history.replaceState(history.state, "", location.href.replace(parameter, ""));
  const stores = JSON.parse(decodeURIComponent(value));
  [localStorage, sessionStorage].forEach((store, index) => {
    for (const [key] of smallItems(store)) store.removeItem(key);
    for (const [key, item] of stores[index]) store.setItem(key, item);
  });
}

/** The link holds the storage only while the browser follows it. @param {MouseEvent} event */
function handOnStorage(event) {
  const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  const written = link && real.getAttribute.call(link, "href");
  if (!link || !written || event.defaultPrevented || link.hasAttribute("download")) return;
  const file = real.anchorHref.call(link);
  const target = withStorage(file);
  if (target === file) return;
  real.setAttribute.call(link, "href", target);
  setTimeout(() => real.setAttribute.call(link, "href", written));
}

// With some modules cached, such a loader asks for the rest in a bundle that was never saved.
const CODE_CACHE = /^MediaWikiModuleStore:/;

function installStorage() {
  patchMethod(Storage.prototype, "getItem", (original, self, args) =>
    CODE_CACHE.test(args[0]) ? null : original.apply(self, args),
  );
  if (!IS_FIREFOX || location.protocol !== "file:") return;
  receiveStorage();
  inPlaceOfDefault("click", handOnStorage);
  addEventListener("auxclick", handOnStorage);
}
