// What `tour.py` can ask of the page.

const MOST_SCREENS = 30;
const MOST_CHOICES = 50;
const IDLE_CHOICES = 8;

/** @type {Control | undefined} */
let current;
/** What is left to choose, if it is a menu. @type {HTMLOptionElement[]} */
let choices = [];
let idleChoices = 0;
/** @type {HTMLAnchorElement | undefined} */
let chosenLink;
/** @type {Set<string>} */
const followedPaths = new Set();

function collectLinks() {
  for (const anchor of everywhere("a[href]")) {
    if (!(anchor instanceof HTMLAnchorElement)) continue;
    const url = native.href.call(anchor);
    if (links.has(url)) continue;
    const namesAThing = /\?|\/\d+(\/|$)/.test(url);
    const isButton = anchor.matches("[role=button], [rel~=nofollow], .btn, .button");
    if (!(namesAThing || isButton) || !mayChangeSomething(anchor)) links.add(url);
  }
}

/** Whether a reader would see anything. */
function showsSomething() {
  const body = document.body ?? document.documentElement;
  if (!body || !body.checkVisibility({ opacityProperty: true })) return false;
  const drawn = "img, svg, canvas, video, audio, iframe, frame, embed, object, input, button";
  const hasArea = (/** @type {Element} */ element) => element.getBoundingClientRect().height > 0;
  const isDrawn = (/** @type {Element} */ element) => {
    const { backgroundImage, backgroundColor } = getComputedStyle(element);
    const isPainted = element !== body && backgroundColor !== "rgba(0, 0, 0, 0)";
    const hasParts = element.matches(drawn) || element.shadowRoot?.childElementCount;
    return hasParts || isPainted || backgroundImage !== "none";
  };
  return (
    Boolean((body.innerText ?? body.textContent).trim()) ||
    [body, ...body.querySelectorAll("*")].some((element) => isDrawn(element) && hasArea(element))
  );
}

/**
 * Go down the window and the panes that scroll by themselves. Returns whether any moved.
 * @param {boolean} lastLoaded
 */
async function scrollDown(lastLoaded) {
  const likeness = [...scrollHandlers, window.onscroll ?? ""].join("").slice(0, 800);
  if (!heard.has("intersection") && (!likeness || triedElsewhere.has(likeness))) return false;
  if (lastLoaded) spent.delete(likeness);
  else spent.add(likeness);
  const scrolls = (/** @type {Element} */ element) =>
    element.scrollHeight > element.clientHeight + 50 &&
    /auto|scroll/.test(getComputedStyle(element).overflowY);
  const panes = [document.scrollingElement ?? document.body, ...everywhere("*").filter(scrolls)];
  for (let screens = 0; ; screens++) {
    const moved = panes.filter((pane) => {
      const before = pane.scrollTop;
      const top = Math.max(pane.clientHeight, 400, pane.scrollHeight / MOST_SCREENS);
      pane.scrollBy({ top, behavior: "instant" });
      return pane.scrollTop !== before;
    });
    if (!moved.length || screens > MOST_SCREENS) return screens > 0;
    await nextFrame();
    if (screens % 4 === 0) collectLinks();
  }
}

/** Returns false if a script has prevented the default. @param {Element} element */
function click(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const at = { clientX: left + width / 2, clientY: top + height / 2, view: window, detail: 1 };
  const init = { ...at, composed: true, cancelable: true, pointerType: "mouse", isPrimary: true };
  for (const phase of ["over", "enter", "move", "down", "up"]) {
    const own = { ...init, bubbles: phase !== "enter", buttons: Number(phase === "down") };
    element.dispatchEvent(new PointerEvent(`pointer${phase}`, { ...own, pointerId: 1 }));
    element.dispatchEvent(new MouseEvent(`mouse${phase}`, own));
    if (phase === "down" && element instanceof HTMLElement) element.focus({ preventScroll: true });
  }
  return element.dispatchEvent(new MouseEvent("click", { ...init, bubbles: true }));
}

/** @param {HTMLSelectElement} menu */
function chooseNext(menu) {
  const option = choices.shift();
  if (!option) return;
  menu.selectedIndex = option.index;
  for (const type of ["input", "change"]) menu.dispatchEvent(new Event(type, { bubbles: true }));
}

/** @param {HTMLSelectElement} menu */
function choicesIn(menu) {
  const others = [...menu.options].filter((option) => !option.selected && !option.disabled);
  return others.filter((option) => !mayChangeSomething(option)).slice(0, MOST_CHOICES);
}

/** Choose a link to a route of an app's that has not been shown, and return its path. */
function chooseLink() {
  const here = new URL(document.URL); // In a copy, this and each link give the site's own URL.
  followedPaths.add(here.pathname);
  const anchors = /** @type {HTMLAnchorElement[]} */ (everywhere("a[href]:not([download], [target=_blank])"));
  chosenLink = anchors.find(
    (anchor) =>
      anchor.origin === here.origin &&
      !followedPaths.has(anchor.pathname) &&
      !/\.\w{1,5}$/.test(anchor.pathname) &&
      !mayChangeSomething(anchor),
  );
  if (chosenLink) followedPaths.add(chosenLink.pathname);
  return chosenLink?.pathname ?? "";
}

const actions = {
  chooseLink,
  /** Returns whether a router took the click. */
  async followLink() {
    const isRouted = Boolean(chosenLink) && !click(/** @type {Element} */ (chosenLink));
    await nextFrame();
    return isRouted;
  },
  unfinished: () => unfinished,
  /**
   * Wait for some frames, or for only one if the page is still at work.
   * Returns whether the page has loaded, and whether it has something due.
   * @param {{frames: number, maySkip: boolean}} wish
   */
  async pause({ frames, maySkip }) {
    const skips = maySkip && timers.size > 0 && !awaited.size && document.readyState === "complete";
    if (skips) skipAhead();
    for (let count = 0; count < frames; count++) {
      await nextFrame();
      const state = [document.readyState === "complete", skips || isBusy()];
      if (!state[0] || state[1]) return state;
    }
    return [true, false];
  },
  forget: () => sessionStorage.clear(),
  showsSomething,
  startPressing,
  /** Those of some requests whose images or frames a reader can see. @param {[string, string][]} requests */
  shown: (requests) => requests.map(([url, kind]) => isShown(url, kind)),
  unread: () => [...unread],
  scrollDown,
  words: () => document.body?.innerText ?? "",
  html: () => `<!doctype html>${document.documentElement?.outerHTML ?? ""}`,
  links() {
    collectLinks();
    return [...links];
  },
  /** @param {string} hash */
  goTo(hash) {
    location.hash = hash;
  },
  /** @param {string[]} likenesses */
  skip(likenesses) {
    for (const likeness of likenesses) triedElsewhere.add(likeness);
  },
  /** The kinds of control that load nothing any more, each with whether it ever did. */
  tried: () => [...spent].map((each) => [each, loaders.has(each)]),
  listensToKeys: () => heard.has("keydown") || heard.has("keyup") || Boolean(document.onkeydown),
  /** Choose a control, and say how it will be used and what it is called. @param {boolean} lastLoaded */
  choose(lastLoaded) {
    if (current && lastLoaded) reward(current);
    idleChoices = lastLoaded ? 0 : idleChoices + 1;
    if (current && choices.length && idleChoices < IDLE_CHOICES)
      return ["choose", nameOf(current.element)];
    current = nextControl();
    if (!current) return null;
    const { element } = current;
    [choices, idleChoices] = [element instanceof HTMLSelectElement ? choicesIn(element) : [], 0];
    if (element.matches(TEXT_BOX)) return ["type", nameOf(element)];
    return [element.matches("select") ? "choose" : "click", nameOf(element)];
  },
  /** Returns whether the page has begun a request, which Python may have yet to hear of. */
  async use() {
    const before = heldRequests;
    const element = current?.element;
    if (element instanceof HTMLSelectElement) chooseNext(element);
    else if (element) click(element);
    await nextFrame();
    return heldRequests !== before;
  },
  /** Get the box ready for its text to be replaced. */
  select() {
    if (!(current?.element instanceof HTMLInputElement)) return;
    current.element.focus();
    current.element.select();
  },
};

Object.defineProperty(window, "__mirrorExplorer", { value: actions });
