// What the copy answers to a script's request. It always answers, and never with another's data.

/** @typedef {{status: number, url: string, headers: Record<string, string>, blob: Blob}} Answer */

const CONSENT = new RegExp(patterns.consent, "i");
/** Where the reader last clicked. @type {EventTarget[]} */
let lastClicked = [];

/** Rejects as a failed connection does. @param {URL | null} url @param {Sent} sent @returns {Promise<Answer>} */
async function answer(url, sent = PLAIN_GET) {
  if (!url || !isWeb(url)) throw new TypeError(`Failed to fetch ${url}`);
  const filed = exchangeUrl(url, sent);
  await whenKnown(filed);
  const entry = resolve(filed, "data");
  if (!entry) return lacking(url, filed, sent);
  if (!entry.sidecar || entry.isPage) routerLacks();
  if (!mayRead(entry)) throw new TypeError(`Failed to fetch: ${url} is of another origin`);
  return answerOf(url, sent, entry, await readEntry(entry));
}

/** For a synchronous request, which can have only what was loaded beforehand. @param {URL} url @param {Sent} sent */
function answerAtOnce(url, sent) {
  const filed = exchangeUrl(url, sent);
  const entry = resolve(filed, "data");
  if (!entry) return lacking(url, filed, sent);
  const content = mayRead(entry) && earlyContent(entry);
  if (content) return answerOf(url, sent, entry, blobOf(content));
  if (location.protocol === "file:") missed(filed, "blocking");
  return null;
}

/** @param {URL} url @param {Sent} sent @param {Entry} entry @param {Blob} blob @returns {Answer} */
function answerOf(url, sent, entry, blob) {
  lendCallback(url, entry);
  const final = entry.fragment === undefined ? url.href.split("#")[0] : entry.url;
  const whole = { status: entry.facts.status ?? 200, url: final, headers: { ...entry.facts.headers }, blob };
  if (sent.method === "HEAD") {
    const headers = { ...whole.headers, "content-length": String(blob.size), "accept-ranges": "bytes" };
    return { ...whole, headers, blob: blob.slice(0, 0, blob.type) };
  }
  return partOf(whole, new Map(sent.headers).get("range") ?? "");
}

/** @param {Answer} whole @param {string} range @returns {Answer} */
function partOf(whole, range) {
  const [, from, to] = /^bytes=(\d*)-(\d*)$/.exec(range) ?? [];
  if (!from && !to) return whole;
  const { blob } = whole;
  const start = from ? Number(from) : Math.max(blob.size - Number(to), 0);
  const end = from && to ? Math.min(Number(to) + 1, blob.size) : blob.size;
  const span = start < end ? `${start}-${end - 1}` : "*";
  const headers = { ...whole.headers, "content-range": `bytes ${span}/${blob.size}` };
  return { ...whole, status: start < end ? 206 : 416, headers, blob: blob.slice(start, end, blob.type) };
}

/** @param {URL} url @param {URL} filed @param {Sent} sent @returns {Answer} */
function lacking(url, filed, sent) {
  const empty = { url: url.href.split("#")[0], headers: {}, blob: new Blob([], { type: "text/plain" }) };
  const status = saved.refused[keyOf(filed) + filed.search];
  if (status) return { ...empty, status };
  if (!isRead(sent) && (isTracker(url) || recordsConsent(url))) {
    return { ...empty, status: 200, blob: new Blob(["{}"], { type: "application/json" }) };
  }
  missed(filed, "fetch");
  if (isRead(sent) || isOwn(url)) routerLacks();
  const message = `${sent.method} ${url} is not part of this offline copy`;
  if (isRead(sent) && !isOwn(url)) throw new TypeError(`Failed to fetch: ${message}`);
  console.warn(message);
  return { ...empty, status: isRead(sent) ? 404 : 405 };
}

/** A notice about cookies stays until this has succeeded. Any other POST must not seem to. @param {URL} url */
function recordsConsent(url) {
  const isNotice = (/** @type {EventTarget} */ node) =>
    node instanceof Element &&
    !node.matches("html, body") &&
    CONSENT.test(`${node.id} ${node.getAttribute("class")} ${node.getAttribute("aria-label")}`);
  return CONSENT.test(url.href) || (userJustActed() && lastClicked.some(isNotice));
}

/** A saved script calls the function that was named on the day of the copy. @param {URL} url @param {Entry} entry */
function lendCallback(url, { url: savedUrl, facts: { callback } }) {
  if (!callback) return;
  const [wanted, called] = [url, new URL(savedUrl)].map((each) => each.searchParams.get(callback));
  if (!wanted || !called || wanted === called) return;
  const path = called.split(".");
  const owner = path.slice(0, -1).reduce((/** @type {any} */ at, name) => (at[name] ??= {}), window);
  owner[path[path.length - 1]] = (/** @type {unknown[]} */ ...data) =>
    wanted.split(".").reduce((/** @type {any} */ at, name) => at[name], window)(...data);
}

/** A script may read in the copy only what it could read on the site. @param {Entry} entry */
function mayRead(entry) {
  const [source, reader] = [new URL(entry.url), siteAddress()];
  const isSameOrigin = source.host === reader.host || (isOwn(source) && isOwn(reader));
  return isSameOrigin || entry.isShared;
}

/** @param {Entry} entry */
async function readEntry(entry) {
  if (entry.sidecar) return blobOf(await contentOf(entry));
  if (entry.hasRuntime) return blobOf(await pageContent(entry));
  // Only a web server lets a script read the file itself.
  if (location.protocol !== "file:") return (await real.fetch(fileOf(entry))).blob();
  return blobOf(await contentOf(entry));
}

function installAnswers() {
  addEventListener("click", (event) => (lastClicked = event.composedPath()), true);
}
