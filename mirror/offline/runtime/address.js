// Scripts live among the site's URLs, and the document among the copy's files. This translates.

const ROUTE = "__mirror"; // The query that holds a route which has no file of its own.
const UNAVAILABLE = "about:invalid#";

/** Links that scripts made to unsaved pages. A router may well be able to show those. */
const scriptedLinks = new Set();
const lastAddress = { real: "", site: "" };

/** The URL that the site would show for this page, as it is now. */
function siteAddress() {
  if (lastAddress.real !== location.href) {
    lastAddress.real = location.href;
    lastAddress.site = siteUrlOf(new URL(location.href)) ?? `${saved.origin}/`;
  }
  return new URL(lastAddress.site);
}

function siteBase() {
  return declaredBase ?? siteAddress().href;
}

/** The site's URL for a file of the copy, or null when it is not one. @param {URL} file */
function siteUrlOf(file) {
  if (file.href.startsWith(UNAVAILABLE)) return file.href.slice(UNAVAILABLE.length);
  if (file.href.startsWith(guide.noticePrefix)) return file.hash.slice(1);
  const entry = entryOfFile(file);
  if (!entry) return null;
  const route = file.searchParams.get(ROUTE);
  const url = new URL(entry.url);
  if (route?.startsWith("/")) return url.origin + route + file.hash;
  if (file.search) url.search = file.search;
  return url.href + file.hash;
}

/**
 * What a script means by a reference. It may have read a converted one from the page.
 * @param {unknown} reference
 * @param {string} [base]
 */
function meant(reference, base = siteBase()) {
  const url = parseUrl(reference, base);
  const file = parseUrl(reference, location.href);
  if (!url || !file) return url;
  const isRelative = url.href !== file.href && !/^\s*[/#?]/.test(String(reference));
  if (isRelative ? entryFor(url, true) : url.href !== file.href) return url;
  const known = siteUrlOf(file);
  if (known) return parseUrl(known);
  // A path that was resolved against the real location, by code that was not adapted.
  const isStray = url.protocol === location.protocol && url.host === location.host;
  if (!isStray || isOwn(url)) return url;
  const inside = url.href.startsWith(copyRoot) && url.href.slice(copyRoot.length - 1);
  return parseUrl(inside || url.pathname + url.search + url.hash, saved.origin);
}

/** The real URL that shows a page. @param {URL} url @param {Entry} entry */
function fileShowing(url, entry) {
  const query = url.search === new URL(entry.url).search ? "" : url.search;
  return fileOf(entry) + query + (entry.fragment ? `#${entry.fragment}` : url.hash);
}

/** Where a link should really lead: to its file, or else to the live site. @param {unknown} reference */
function linkTarget(reference) {
  const text = String(reference);
  if (text.trim().startsWith("#")) return text;
  const url = meant(text);
  if (!url || !isWeb(url)) return text;
  const entry = entryFor(url, true);
  if (!entry) scriptedLinks.add(url.href);
  return entry ? fileShowing(url, entry) : url.href;
}

/** What the browser should really load: a file of the copy, or nothing. @param {unknown} reference */
function assetTarget(reference) {
  const text = String(reference);
  if (/^\s*(#|$|data:|blob:|about:)/.test(text)) return text;
  const url = meant(text);
  if (url?.protocol === "file:") return UNAVAILABLE + url.href;
  if (!url || !isWeb(url)) return text;
  const entry = entryFor(url);
  if (entry) lendCallback(url, entry);
  if (entry) return entry.isPage ? fileShowing(url, entry) : fileOf(entry) + url.hash;
  const likely = likelyFile(url);
  if (!likely && !isKnown(url)) void retryWhenKnown(url);
  return likely ?? UNAVAILABLE + url.href;
}

/** A frame that would load nothing says what it lacks. @param {string} tag @param {string} target */
function withNotice(tag, target) {
  if (!/^(iframe|frame|embed|object)$/.test(tag) || !target.startsWith(UNAVAILABLE)) return target;
  const url = parseUrl(target.slice(UNAVAILABLE.length));
  if (!url || !isWeb(url)) return target;
  if (!isKnown(url)) {
    void whenKnown(url).then(() => settleFrames(target));
    return target;
  }
  missed(url, "document");
  const text = url.href.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const page = guide.noticeTemplate.split("{url}").join(text);
  return `${guide.noticePrefix}${encodeURIComponent(page)}#${url.href}`;
}

/** For frames that were written before their URL's shard came. @param {string} unavailable */
function settleFrames(unavailable) {
  for (const frame of real.querySelectorAll.call(document, "iframe, frame, embed")) {
    if (real.getAttribute.call(frame, "src") !== unavailable) continue;
    const target = assetTarget(unavailable.slice(UNAVAILABLE.length));
    real.setAttribute.call(frame, "src", withNotice(frame.localName, target));
  }
}

/** A reference in the document, as the site would have written it. @param {string} written */
function asWrittenOnSite(written) {
  if (/^\s*(#|$|data:)/.test(written) && !written.startsWith(guide.noticePrefix)) return written;
  const file = parseUrl(written, location.href);
  const url = file && parseUrl(siteUrlOf(file));
  if (!url) return written;
  return url.origin === saved.origin ? url.href.slice(url.origin.length) : url.href;
}
