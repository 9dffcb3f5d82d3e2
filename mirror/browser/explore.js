// Runs in each page under --render: scrolls it, so that lazy parts load, and reports its links.

const MOST_SCREENS = 60;
const MOST_ROUTES = 500;
const host = /** @type {any} */ (window);
/** @type {Set<string>} */
const links = new Set();

/** @param {Document | ShadowRoot} root @returns {string[]} */
function linksWithin(root) {
  return [...root.querySelectorAll("*")].flatMap((element) => {
    const isLink = element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement;
    const inner = element.shadowRoot ? linksWithin(element.shadowRoot) : [];
    return isLink && element.href ? [element.href, ...inner] : inner;
  });
}

/** The window, and any panes that scroll by themselves. */
function scrollers() {
  const scrolls = (/** @type {Element} */ element) =>
    element.scrollHeight > element.clientHeight + 50 &&
    /auto|scroll/.test(getComputedStyle(element).overflowY);
  return [document.scrollingElement, ...[...document.querySelectorAll("*")].filter(scrolls)];
}

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Wait until no request has been under way for a moment. */
async function settle() {
  for (let calm = 0; calm < 3; calm = (await host.__mirrorBusy()) ? 0 : calm + 1) await pause(60);
}

function collect() {
  for (const link of linksWithin(document)) links.add(link);
}

async function scrollThrough() {
  let screens = MOST_SCREENS;
  await settle();
  for (const pane of scrollers()) {
    while (pane && screens-- > 0) {
      collect();
      const before = pane.scrollTop;
      pane.scrollBy({ top: Math.max(pane.clientHeight, 400), behavior: "instant" });
      if (pane.scrollTop === before) break;
      await pause(40);
      if (pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 1) await settle();
    }
  }
  await settle();
  collect();
}

async function explore() {
  await scrollThrough();
  const words = document.body?.innerText ?? "";
  // Routes such as #/guide are all in this one page, so no other visit would load their data.
  const page = location.href.split("#")[0];
  const visited = new Set();
  for (const link of links) {
    const route = /^#[/!][^?#]*/.exec(link.slice(page.length))?.[0];
    if (!link.startsWith(page) || !route || visited.has(route)) continue;
    if (visited.add(route).size > MOST_ROUTES) break;
    await host.__mirrorReport([...links], words, false);
    location.hash = route;
    await scrollThrough();
  }
  await host.__mirrorReport([...links], words, true);
}

if (window === top) addEventListener("load", explore, { once: true });
