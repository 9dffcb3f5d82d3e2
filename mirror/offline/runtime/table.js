// The table of saved files: from the site's URLs to the copy's files, and back.

/**
 * @typedef {object} Entry
 * @property {string} url The site's URL for it.
 * @property {string} path Its file, relative to the copy.
 * @property {boolean} isPage
 * @property {boolean} hasRuntime
 * @property {string} sidecar
 * @property {string} [fragment] Added by a redirect.
 */

const saved = { origin: "", lines: "" };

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

/** @param {number} at An offset within a line. @returns {Entry | null} */
function entryAround(at) {
  if (at < 0) return null;
  const { lines, origin } = saved;
  const line = lines.slice(lines.lastIndexOf("\n", at) + 1, lines.indexOf("\n", at + 1));
  const [key, path, kind, extra] = line.split("\t");
  if (!path) {
    const target = entryAround(lines.indexOf(`\n${kind}\t`));
    return target && { ...target, fragment: extra };
  }
  const url = key.startsWith("//") ? origin.split("//")[0] + key : origin + key;
  return { url, path, isPage: kind.includes("p"), hasRuntime: kind.includes("+"), sidecar: extra };
}

/**
 * The saved file for a URL. Scripts spell pages loosely, and add queries only to defeat caches.
 * @param {URL} url
 * @param {boolean} [asLink] A page's own scripts may make sense of a query that was not saved.
 */
function entryFor(url, asLink = false) {
  if (!isWeb(url)) return null;
  const path = (isOwn(url) ? "" : `//${url.host}`) + url.pathname;
  const starting = (/** @type {string} */ text) => entryAround(saved.lines.indexOf(`\n${text}`));
  const exact = starting(`${path}${url.search}\t`);
  if (exact) return exact;
  const isFile = /\.(?!php|aspx?|jsp|cgi|html?$)\w{1,12}$/.test(path);
  if (isFile) return starting(`${path}\t`) ?? starting(`${path}?`);
  const isBuster = /^\?(_\w*|v|t|ts|cb|ver|version|\d+)(=[^&]*)?$/.test(url.search);
  const stem = path.replace(/(\/index\.html|\.html|\/)$/, "");
  for (const query of new Set([url.search, asLink || isBuster ? "" : url.search])) {
    for (const spelling of [path, `${stem}/`, stem, `${stem}.html`, `${stem}/index.html`]) {
      const entry = starting(`${spelling}${query}\t`);
      if (entry) return entry;
    }
  }
  return null;
}

/** The entry of a file in the copy. @param {URL} url */
function entryOfFile(url) {
  if (!url.href.startsWith(copyRoot)) return null;
  let path = url.href.slice(copyRoot.length).replace(/[?#].*/s, "");
  try {
    path = decodeURIComponent(path);
  } catch {
    return null;
  }
  // A static server answers a folder with its index, and some drop ".html".
  const names = /(^|\/)$/.test(path) ? [`${path}index.html`] : [path, `${path}.html`];
  for (const name of names) {
    const needle = `\t${name}\t`;
    for (let at = -1; (at = saved.lines.indexOf(needle, at + 1)) >= 0;) {
      const entry = entryAround(at);
      if (entry?.path === name) return entry;
    }
  }
  return null;
}

/** @param {Entry} entry */
function fileOf(entry) {
  return copyRoot + entry.path.split("/").map(encodeURIComponent).join("/");
}
