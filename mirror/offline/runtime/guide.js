// Ways from a page to our own. A page with no scripts loads this with patch.js, table.js and found.js.

const CONTROL_SIZE = 48; // On the screen, however far a phone has zoomed the page out.
const CONTROL_MARGIN = 10;
const CONTROL_PAUSE = 150;
const PHONE_WIDTH = 700;
const SITE_CONTROLS =
  "a[href], button, input, select, textarea, label, summary, iframe, video, audio, [role=button], [onclick]";
const CONTROL_STYLE = `
  a { all: initial; position: fixed; z-index: 2147483647; display: grid; place-items: center;
      border-radius: 50%; background: #1d5bd0; box-shadow: 0 0 0 1px #fff8, 0 2px 6px #0005;
      opacity: 0.85; cursor: pointer; }
  a:hover, a:focus-visible { opacity: 1; outline: 2px solid #1d5bd0; outline-offset: 2px; }
  a.away:not(:focus-visible) { opacity: 0; pointer-events: none; }
  svg { width: 45%; fill: none; stroke: #fff; stroke-width: 2.2; stroke-linecap: round; }
  @media print { a { display: none; } }`;
const CONTROL = `<style>${CONTROL_STYLE}</style>
  <a title="Search this copy" aria-label="Search this copy"><svg xmlns="http://www.w3.org/2000/svg"
  viewBox="0 0 18 18"><circle cx="7.5" cy="7.5" r="5.5"/><path d="m12 12 4.5 4.5"/></svg></a>`;

/** Where going to a URL that is not saved should lead. @param {URL} url */
function unsavedTarget(url) {
  const isLeftAlone = !isWeb(url) || url.href.startsWith(copyRoot) || (!isOwn(url) && isReachable(url));
  return isLeftAlone ? url.href : `${copyRoot}_mirror/unsaved.html#${url.href}`;
}

/** As far as the browser can tell without asking the network. @param {URL} url */
function isReachable(url) {
  const isLocal = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  return navigator.onLine || isLocal || url.origin === location.origin;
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
  const button = /** @type {HTMLElement} */ (root.querySelector("a"));
  real.setAttribute.call(button, "href", `${copyRoot}_mirror/search.html`);
  // A router would take the link for one of its own.
  root.addEventListener("click", (event) => event.stopPropagation());
  real.appendChild.call(document.documentElement, host);
  keepOutOfTheWay(button, host);
}

/** On a phone there is no margin for the button, so it leaves while the reader scrolls on. @param {HTMLElement} button @param {Element} host */
function keepOutOfTheWay(button, host) {
  const view = window.visualViewport;
  if (!view) return;
  let [timer, lastTop, isReading] = [0, view.pageTop, false];
  const place = () => {
    timer = 0;
    const size = CONTROL_SIZE / view.scale;
    const spots = spotsAlongEdges(view, size);
    const free = spots.find((spot) => !coversControl(spot, host));
    const { x, y } = free ?? spots[0];
    Object.assign(button.style, { left: `${x}px`, top: `${y}px`, width: `${size}px`, height: `${size}px` });
    button.classList.toggle("away", isReading || !free);
  };
  const soon = () => {
    if (view.pageTop !== lastTop) isReading = view.pageTop > lastTop && view.width * view.scale < PHONE_WIDTH;
    lastTop = view.pageTop;
    if (isReading) button.classList.add("away");
    timer ||= setTimeout(place, CONTROL_PAUSE);
  };
  for (const type of ["scroll", "click", "transitionend"]) addEventListener(type, soon, true);
  for (const type of ["scroll", "resize"]) view.addEventListener(type, soon);
  // For what the site's scripts add late, such as a banner about cookies.
  new MutationObserver(soon).observe(document.body ?? host, { childList: true, subtree: true });
  place();
}

/** Left and right in turn, from the bottom up. @param {VisualViewport} view @param {number} size */
function spotsAlongEdges(view, size) {
  const margin = CONTROL_MARGIN / view.scale;
  const sides = [view.offsetLeft + margin, view.offsetLeft + view.width - margin - size];
  const spots = [];
  let y = view.offsetTop + view.height - margin - size;
  do {
    for (const x of sides) spots.push(new DOMRect(x, y, size, size));
    y -= size;
  } while (y > view.offsetTop);
  return spots;
}

/** @param {DOMRect} spot @param {Element} host */
function coversControl({ x, y, width, height }, host) {
  const steps = [0, 0.25, 0.5, 0.75, 1];
  const isControlAt = (/** @type {number} */ left, /** @type {number} */ top) => {
    const element = document.elementsFromPoint(left, top).find((each) => each !== host);
    return element && (element.closest(SITE_CONTROLS) || getComputedStyle(element).cursor === "pointer");
  };
  return steps.some((across) => steps.some((down) => isControlAt(x + across * width, y + down * height)));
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
