// Reading a saved file. From file:// only a script can be loaded, so each has one that holds it.

/** @typedef {{type: string, text?: string, base64?: string}} Content */

/** @type {Map<string, Content>} */
const delivered = new Map();
/** @type {Map<string, Promise<Content>>} */
const loading = new Map();
/** @type {Set<string>} Those that stay at hand. */
const early = new Set();

/** @param {Entry} entry @returns {Promise<Content>} */
function contentOf(entry) {
  const name = entry.sidecar;
  if (!name) missed(entry.url, "fetch");
  if (!name) return Promise.reject(new TypeError(`Scripts cannot read ${entry.url} in this copy`));
  let content = loading.get(name);
  if (!content) {
    content = runScript(`${copyRoot}_mirror/data/${name}.js`).then(() => {
      const found = delivered.get(name);
      if (!early.has(name)) delivered.delete(name);
      loading.delete(name);
      if (!found) throw new TypeError(`The copy's data for ${entry.url} is damaged`);
      return found;
    });
    loading.set(name, content);
  }
  return content;
}

/** @param {string} source @param {string} [type] @returns {Promise<void>} */
function runScript(source, type) {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    if (type) script.type = type;
    real.setAttribute.call(script, "src", source);
    script.onload = () => resolve();
    script.onerror = () => reject(new TypeError(`Failed to load ${source}`));
    real.appendChild.call(document.head ?? document.documentElement, script);
    script.remove(); // It still runs, and a framework that owns the document never sees it.
  });
}

/** @param {Content} content */
function blobOf({ type, text, base64 }) {
  if (text !== undefined) return new Blob([text], { type });
  const binary = atob(base64 ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Blob([bytes], { type });
}

/** Have the parser load a sidecar before it goes on to the page's own scripts. @param {string} key */
function loadEarly(key) {
  const name = entryOf(rowsByKey.get(key))?.sidecar;
  if (!name || early.has(name)) return;
  early.add(name);
  const source = `${copyRoot}_mirror/data/${name}.js`;
  document.write(`<script src="${source}" onload="this.remove()"></script>`);
}

/** What some scripts read at once, and so cannot wait for. */
function loadBlockingEarly() {
  for (const [key, pages] of Object.entries(saved.early)) {
    if (!pages.length || pages.includes(ownTag.dataset.url ?? "")) loadEarly(key);
  }
}

/** @param {Entry} entry */
function earlyContent(entry) {
  return delivered.get(entry.sidecar);
}
