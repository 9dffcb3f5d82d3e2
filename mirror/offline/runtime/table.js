// The table of saved files: from the site's URLs to the copy's files, and back. table.py writes it.

/**
 * @typedef {object} Entry
 * @property {string} url The site's URL for it.
 * @property {string} path Its file, relative to the copy.
 * @property {boolean} isPage
 * @property {boolean} hasRuntime
 * @property {boolean} isShared Whether its server lets other origins read it.
 * @property {string} sidecar
 * @property {Facts} facts
 * @property {string} [fragment] Added by a redirect.
 */

/**
 * A key, a file, a kind, a sidecar, and facts in JSON. One with no file leads to another row, whose
 * key stands in place of its kind, with a fragment in place of its sidecar.
 * @typedef {string[]} Row
 */

/**
 * @typedef {object} Facts The lists hold the names of parameters, as in `matching.Candidate`.
 * @property {string[]} [significant]
 * @property {string[]} [varying]
 * @property {string[]} [clocks]
 * @property {string} [callback]
 * @property {number} [status]
 * @property {Record<string, string>} [headers]
 */

const saved = {
  origin: "",
  /** None when the table is whole from the start. */
  shards: 0,
  /** @type {string[]} Paths with so many queries that those are spread over the shards. */
  crowded: [],
  /** @type {string[]} Modules that import each other. */
  cyclic: [],
  /** @type {Record<string, string[]>} What scripts read at once, with the pages that do. None means all. */
  early: {},
  /** @type {Record<string, number>} The status with which the site turned a script away. */
  refused: {},
};
/** @type {Map<string, Row>} */
const rowsByKey = new Map();
/** @type {Map<string, Row>} */
const rowsByPath = new Map();

/** @param {URL} url */
function isOwn(url) {
  const bare = (/** @type {string} */ host) => host.replace(/^www\./, "");
  return isWeb(url) && bare(url.host) === bare(saved.origin.split("//")[1]);
}

/** @param {URL} url */
function isWeb(url) {
  return url.protocol === "http:" || url.protocol === "https:";
}

/** Tell `mirror verify`, if it is watching. @param {unknown} url @param {string} kind */
function missed(url, kind) {
  void Reflect.get(window, "__mirrorMissed")?.(String(url), kind);
}

/** @param {string} lines */
function addRows(lines) {
  for (const line of lines ? lines.split("\n") : []) {
    const row = line.split("\t");
    rowsByKey.set(row[0], row);
    if (row[1] && !rowsByPath.has(row[1])) rowsByPath.set(row[1], row);
  }
}

/** A URL as the table spells it, without its query. @param {URL} url */
function keyOf(url) {
  return (isOwn(url) ? "" : `//${url.host}`) + url.pathname;
}

/** @param {string} key */
function urlOfKey(key) {
  return key.startsWith("//") ? saved.origin.split("//")[0] + key : saved.origin + key;
}

/** @param {Row} row @returns {Facts} */
function factsOf(row) {
  return row[4] ? JSON.parse(row[4]) : {};
}

/** Whether it came from a file on the server's disk. @param {Row} row */
function isStatic(row) {
  return Boolean(row[1]) && row[2].includes("s");
}

/** @param {Row | undefined} row @returns {Entry | null} */
function entryOf(row) {
  if (!row) return null;
  const [key, path, kind, extra] = row;
  if (!path) {
    const target = entryOf(rowsByKey.get(kind));
    return target && { ...target, fragment: extra };
  }
  const [isPage, hasRuntime] = [kind.includes("p"), kind.includes("+")];
  const isShared = kind.includes("c");
  return { url: urlOfKey(key), path, isPage, hasRuntime, isShared, sidecar: extra, facts: factsOf(row) };
}

/** The names that a file of the copy may have, given its URL. @param {URL} url */
function pathsOfFile(url) {
  if (!url.href.startsWith(copyRoot)) return [];
  try {
    const path = decodeURIComponent(url.href.slice(copyRoot.length).replace(/[?#].*/s, ""));
    // A static server answers a folder with its index, and some drop ".html".
    return /(^|\/)$/.test(path) ? [`${path}index.html`] : [path, `${path}.html`];
  } catch {
    return [];
  }
}

/** The entry of a file in the copy. @param {URL} url */
function entryOfFile(url) {
  const [path, other] = pathsOfFile(url);
  return entryOf(rowsByPath.get(path) ?? rowsByPath.get(other));
}

/** @param {Entry} entry */
function fileOf(entry) {
  return copyRoot + entry.path.split("/").map(encodeURIComponent).join("/");
}
