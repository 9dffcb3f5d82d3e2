// Runs in each page under --render: scrolls it, so that lazy parts load, and reports its links.

const MOST_SCREENS = 60;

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

async function explore() {
  const host = /** @type {any} */ (window);
  const links = new Set();
  const settle = async () => {
    // Quiet means that no request has been under way for a moment.
    for (let calm = 0; calm < 3; calm = (await host.__mirrorBusy()) ? 0 : calm + 1) {
      await new Promise((resolve) => setTimeout(resolve, 60));
    }
  };
  const report = (/** @type {boolean} */ done) => {
    for (const link of linksWithin(document)) links.add(link);
    return host.__mirrorReport([...links], document.body?.innerText ?? "", done);
  };
  await settle();
  await report(false);
  let screens = MOST_SCREENS;
  for (const pane of scrollers()) {
    while (pane && screens-- > 0) {
      const before = pane.scrollTop;
      pane.scrollBy({ top: Math.max(pane.clientHeight, 400), behavior: "instant" });
      if (pane.scrollTop === before) break;
      await new Promise((resolve) => setTimeout(resolve, 40));
      if (pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 1) await settle();
      for (const link of linksWithin(document)) links.add(link);
    }
  }
  await settle();
  await report(true);
}

if (window === top) addEventListener("load", explore, { once: true });
