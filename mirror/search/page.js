// The search page: the box, the list, and the reader's place in it. These files share one scope.

/** @typedef {{items: Element[], total: number, message: string}} Answer */
/** @typedef {(query: string, limit: number) => Promise<Answer>} Asker */

const AT_A_TIME = 10;
const TYPING_PAUSE = 150;

/** @param {string} selector @param {ParentNode} [root] */
function one(selector, root = document) {
  return /** @type {HTMLElement} */ (root.querySelector(selector));
}

/** `mirror serve` answers with this very page, filled in. @type {Asker} */
async function askServer(query, limit) {
  try {
    const answer = await fetch(`?${new URLSearchParams({ q: query, n: String(limit) })}`);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    if (!answer.ok) return { items: [], total: 0, message: one("main p", page).textContent ?? "" };
    const { children, dataset } = one("#results", page);
    const message = one("#status", page).textContent ?? "";
    return { items: [...children], total: Number(dataset.total), message };
  } catch {
    return { items: [], total: 0, message: "“mirror serve” has stopped. Start it again." };
  }
}

/** @param {Asker} ask */
function startPage(ask) {
  const field = /** @type {HTMLInputElement} */ (one("input"));
  const [results, more] = [one("#results"), one("#more")];
  let [latest, timer] = [0, 0];

  /** An answer that arrives after a newer query was asked is dropped. */
  async function show(limit = AT_A_TIME) {
    const [query, turn] = [field.value.trim(), ++latest];
    clearTimeout(timer);
    results.setAttribute("aria-busy", "true");
    const { items, total, message } = await ask(query, limit);
    if (turn !== latest) return;
    results.replaceChildren(...items);
    results.removeAttribute("aria-busy");
    one("#status").textContent = message;
    more.hidden = items.length >= total;
    history.replaceState({ limit }, "", query ? `?${new URLSearchParams({ q: query })}` : "?");
  }

  more.addEventListener("click", async () => {
    const shown = results.childElementCount;
    await show(shown + AT_A_TIME);
    results.querySelectorAll("a")[shown]?.focus({ preventScroll: true });
  });
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => show(), TYPING_PAUSE);
  });
  one("form").addEventListener("submit", (event) => {
    event.preventDefault();
    show();
  });
  field.value = new URLSearchParams(location.search).get("q") ?? "";
  if (!field.value) field.focus();
  keepPlace(results, show);
}

/**
 * Back returns to the result that was opened. The browser alone would scroll before the list is there.
 * @param {HTMLElement} results
 * @param {(limit?: number) => Promise<void>} show
 */
async function keepPlace(results, show) {
  const { limit, top, opened } = history.state ?? {};
  history.scrollRestoration = "manual";
  results.addEventListener("click", ({ target }) => {
    const at = [...results.children].findIndex((item) => item.contains(/** @type {Node} */ (target)));
    history.replaceState({ ...history.state, top: scrollY, opened: at }, "");
  });
  await show(limit);
  if (top === undefined) return;
  results.querySelectorAll("a")[opened]?.focus({ preventScroll: true });
  scrollTo(0, top);
}
