// Finding a URL in the table. Scripts spell pages loosely, add queries only to defeat caches, and
// ask for images in sizes of their own.

const BUSTER =
  /^(_|_dc|_t|cb|ts|rnd|rand(om)?|timestamp|(no|anti)_?cache|cache_?bust\w*|utm_\w+)(=|$)/i;
const STAMP = /^((t|v|r|d|time|now)=)?(1\d{9}(\d{3})?|0\.\d+)$/;
const LONE_VERSION = /^\?(_\w*|v|t|ver|version|\d+)(=[^&]*)?$/;
const SIZE_PARAMETER = /^(w|h|s|q|sz|width|height|size|format|fm|quality|dpr|fit|resize|auto)=/i;
const SIZE_IN_PATH =
  /[-_](\d{2,4}x\d{0,4}|x\d{2,4})(?=[-_.@])|@\dx|\b\d{2,4}(px\b|x\d{2,4}(?=\/))|(?<=[-_/,=])[wh]_?\d{2,4}(?=[-_/,.]|$)|(?<=\/)s\d{2,4}(?=\/)/g;
const IMAGE_FILE = /\.(png|jpe?g|gif|webp|avif)$/i;

/** @type {Map<string, string[]>} Rows by what is left of their URLs when spelling is set aside. */
const rowsByLooseKey = new Map();
let looselyKnown = 0;

/** @param {string} key */
function stemOf(key) {
  return key.replace(/(\/index\.html|\.html|\/)$/, "");
}

/** @param {string} query @param {RegExp} [ignored] */
function plainQuery(query, ignored = BUSTER) {
  const matters = (/** @type {string} */ part) =>
    part && ![BUSTER, STAMP, ignored].some((pattern) => pattern.test(part));
  const parts = query.split("&").filter(matters);
  return parts
    .map((part) => String(new URLSearchParams(part)))
    .sort()
    .join("&");
}

/** What all sizes of one image share. @param {string} path @param {string} query */
function imageKey(path, query) {
  const rest = IMAGE_FILE.test(path) ? "" : plainQuery(query, SIZE_PARAMETER);
  return `image ${path.replace(SIZE_IN_PATH, "")}?${rest}`;
}

/** The original names no size, and counts as the largest. @param {string} key */
function imageSize(key) {
  const [path, query = ""] = key.split("?");
  const sizes = [
    path.match(SIZE_IN_PATH),
    query.split("&").filter((part) => SIZE_PARAMETER.test(part)),
  ];
  const numbers = String(sizes).match(/\d+/g);
  return numbers ? Math.max(...numbers.map(Number)) : Infinity;
}

/** Most pages never ask, so this index is made only when one does. @param {string} looseKey */
function looseEntry(looseKey) {
  for (const row of looselyKnown < rowsByKey.size
    ? [...rowsByKey.values()].slice(looselyKnown)
    : []) {
    const [path, query = ""] = row[0].split(/\?(.*)/s);
    for (const key of query ? [`file ${path}`, `${stemOf(path)}?${plainQuery(query)}`] : []) {
      if (!rowsByLooseKey.has(key)) rowsByLooseKey.set(key, row);
    }
    if (!IMAGE_FILE.test(row[1] || row[2])) continue;
    const rival = rowsByLooseKey.get(imageKey(path, query));
    if (!rival || imageSize(rival[0]) < imageSize(row[0]))
      rowsByLooseKey.set(imageKey(path, query), row);
  }
  looselyKnown = rowsByKey.size;
  return entryOf(rowsByLooseKey.get(looseKey));
}

/**
 * The saved file for a URL.
 * @param {URL} url
 * @param {boolean} [asLink] A page's own scripts may make sense of a query that was not saved.
 */
function entryFor(url, asLink = false) {
  if (!isWeb(url)) return null;
  const path = keyOf(url);
  const exact = entryOf(rowsByKey.get(path + url.search));
  if (exact) return exact;
  const stem = stemOf(path);
  const spelled = (/** @type {string} */ query) => {
    const spellings = [path, `${stem}/`, stem, `${stem}.html`, `${stem}/index.html`];
    return entryOf(spellings.map((each) => rowsByKey.get(each + query)).find(Boolean));
  };
  const query = plainQuery(url.search.slice(1));
  const same = query ? looseEntry(`${stem}?${query}`) : null;
  if (/\.(?!php|aspx?|jsp|cgi|html?$)\w{1,12}$/.test(path)) {
    return same ?? entryOf(rowsByKey.get(path)) ?? looseEntry(`file ${path}`);
  }
  const isForgiven = asLink || !query || LONE_VERSION.test(url.search);
  return (
    spelled(url.search) ?? same ?? (isForgiven ? (spelled("") ?? looseEntry(`${stem}?`)) : null)
  );
}

/** The largest saved size of an image. @param {URL} url */
function otherSize(url) {
  return looseEntry(imageKey(keyOf(url), url.search.slice(1)));
}
