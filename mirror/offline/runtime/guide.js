// Ways from a page to our own. A page with no scripts loads this with patch.js, table.js and found.js.

const CONTROL_STYLE = `
  a { all: initial; position: fixed; z-index: 2147483647; left: 12px; bottom: 12px; display: grid;
      place-items: center; width: 38px; height: 38px; border-radius: 50%; background: #1d5bd0;
      box-shadow: 0 0 0 1px #fff8, 0 2px 6px #0005; opacity: 0.8; cursor: pointer; }
  a:hover, a:focus-visible { opacity: 1; outline: 2px solid #1d5bd0; outline-offset: 2px; }
  svg { width: 18px; fill: none; stroke: #fff; stroke-width: 2.2; stroke-linecap: round; }
  @media print { a { display: none; } }`;
const CONTROL = `<style>${CONTROL_STYLE}</style>
  <a title="Search this copy" aria-label="Search this copy"><svg xmlns="http://www.w3.org/2000/svg"
  viewBox="0 0 18 18"><circle cx="7.5" cy="7.5" r="5.5"/><path d="m12 12 4.5 4.5"/></svg></a>`;

/** Where going to a URL that is not saved should lead. @param {URL} url */
function unsavedTarget(url) {
  const isElsewhere = !isOwn(url) || url.href.startsWith(copyRoot);
  return isElsewhere ? url.href : `${copyRoot}_mirror/unsaved.html#${url.href}`;
}

/** Go as a link would, in the frame or the tab that an element names. @param {string} url @param {Element} source */
function followFrom(source, url) {
  const [link, target] = [document.createElement("a"), source.getAttribute("target")];
  real.setAttribute.call(link, "href", url);
  if (target !== null) link.target = target;
  link.click();
}

/** A click with a key held is the reader's way to the live page. @param {MouseEvent} event */
function explainUnsaved(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const isLink = (/** @type {EventTarget} */ node) =>
    node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement;
  const link = event.composedPath().find(isLink);
  const url = link && parseUrl(real.getAttribute.call(link, "href"));
  if (!url || unsavedTarget(url) === url.href) return;
  event.preventDefault();
  followFrom(link, unsavedTarget(url));
}

/** Returns whether a form is the site's search box, and we have gone to our results. @param {HTMLFormElement} form */
function searchInstead(form) {
  const field = [...form.querySelectorAll("input")].find(
    ({ name, type }) => guide.fields.includes(name) && /^(text|search)$/.test(type),
  );
  const action = parseUrl(real.getAttribute.call(form, "action") ?? "", location.href);
  if (!field || !action || form.querySelector("textarea, [type=password], [type=email]")) return false;
  const file = action.href.replace(/[?#].*/s, "");
  const isSpared = guide.spared.some((path) => unescape(file) === unescape(copyRoot + path));
  if (file.startsWith(copyRoot) ? isSpared : !isOwn(action)) return false;
  followFrom(form, `${copyRoot}_mirror/search.html?${new URLSearchParams({ q: field.value })}`);
  return true;
}

/**
 * Act in place of the browser: after the site's own listeners, and only if none of them objects.
 * @template {"click" | "submit"} K
 * @param {K} type
 * @param {(event: WindowEventMap[K]) => void} act
 */
function inPlaceOfDefault(type, act) {
  const watch = (/** @type {WindowEventMap[K]} */ event) => {
    const done = new AbortController();
    const last = (/** @type {Event} */ met) => {
      const ends = event.cancelBubble || event.currentTarget === window;
      if (met === event && ends && !event.defaultPrevented) act(event);
    };
    for (const node of event.composedPath()) node.addEventListener(type, last, { signal: done.signal });
    setTimeout(() => done.abort());
  };
  addEventListener(type, watch, true);
}

/** Outside the body and in a shadow root, where the site's layout, styles and scripts do not meet it. */
function addControl() {
  // In a frameset, the main frame has it.
  const isMain = top === window || (parent.length > 1 && window.name && innerWidth > outerWidth / 2);
  if (!isMain || document.querySelector("frameset")) return;
  const host = document.createElement("mirror-search");
  host.style.cssText = "display: contents !important";
  const root = host.attachShadow({ mode: "open" });
  root.innerHTML = CONTROL;
  real.setAttribute.call(root.querySelector("a"), "href", `${copyRoot}_mirror/search.html`);
  // A router would take the link for one of its own.
  root.addEventListener("click", (event) => event.stopPropagation());
  real.appendChild.call(document.documentElement, host);
}

function installGuide() {
  saved.origin ||= guide.origin;
  markFound();
  inPlaceOfDefault("click", explainUnsaved);
  inPlaceOfDefault("submit", (event) => {
    if (searchInstead(/** @type {HTMLFormElement} */ (event.target))) event.preventDefault();
  });
  if (guide.control) addEventListener("load", addControl);
}
