// file:// ignores a query, so a GET form is taken to the file that was saved for its choices.

/** Returns whether it is on its way. @param {HTMLFormElement} form @param {HTMLElement | null} button */
function submitToCopy(form, button) {
  const given = (/** @type {string} */ name) =>
    button?.getAttribute(`form${name}`) ?? Element.prototype.getAttribute.call(form, name);
  const url = meant(given("action") || siteAddress());
  if (!url || !isWeb(url) || /^(post|dialog)$/i.test(given("method") ?? "")) return false;
  url.search = formQuery(new FormData(form, button));
  const target = given("target") || document.querySelector("base")?.target || "_self";
  const takesText = form.querySelector(
    "textarea, input[name]:not([type]), input[name]:is([type=text i], [type=search i])",
  );
  // Typed words are for the scripts of the page that the form leads to.
  if (takesText && !entryFor(url)) return false;
  void whenKnown(url).then(() => {
    // Only a static page's own scripts could make sense of choices that were not saved.
    const entry = entryFor(url, /\.html?$/.test(url.pathname));
    if (!entry) missed(url, "link");
    if (entry) real.open(withStorage(fileShowing(url, entry)), target);
    else if (userJustActed()) real.open(unsavedTarget(url), target);
  });
  return true;
}

/** A form sends text in its page's encoding, as a link's query does. @param {FormData} fields */
function formQuery(fields) {
  const escape = (/** @type {unknown} */ text) =>
    String(text).replace(/[\0-\x7f]+/g, (ascii) =>
      String(new URLSearchParams({ "": ascii })).slice(1),
    );
  const link = document.createElement("a");
  const query = [...fields].map((field) => field.map(escape).join("=")).join("&");
  real.setAttribute.call(link, "href", `http://any/?${query}`);
  return new URL(real.anchorHref.call(link)).search;
}

/**
 * The page's policy stops every form that leads to the web, so we carry out the reader's own.
 * One that posts cannot be sent, and leads to the page that says so. Returns whether it was either.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
function leaveByForm(form, button) {
  const given = (/** @type {string} */ name) =>
    button?.getAttribute(`form${name}`) ?? real.getAttribute.call(form, name);
  const action = parseUrl(given("action") ?? "", location.href);
  const method = given("method")?.toLowerCase();
  if (!action || !isWeb(action) || action.href.startsWith(copyRoot) || method === "dialog") return false;
  if (method === "post") {
    followFrom(form, `${copyRoot}_mirror/unsaved.html?form#${siteAddress()}`);
  } else {
    action.search = formQuery(new FormData(form, button));
    followFrom(form, action.href);
  }
  return true;
}

/** A script's navigation to the web, by a way that the runtime does not see. @param {any} event */
function stayOffline(event) {
  const url = new URL(event.destination.url);
  const isReaders = event.userInitiated || userJustActed();
  if (isWeb(url) && !url.href.startsWith(copyRoot) && !isReaders) event.preventDefault();
}

/** `link.click()` by a script is not the reader's click. @param {MouseEvent} event */
function stopScriptedClick(event) {
  const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  const url = link && parseUrl(real.anchorHref.call(link));
  if (url && isWeb(url) && !url.href.startsWith(copyRoot) && !event.isTrusted && !userJustActed())
    event.preventDefault();
}

function installForms() {
  Reflect.get(window, "navigation")?.addEventListener("navigate", stayOffline);
  inPlaceOfDefault("click", stopScriptedClick);
  inPlaceOfDefault("submit", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (submitToCopy(form, event.submitter)) event.preventDefault();
    else if (userJustActed() && leaveByForm(form, event.submitter)) event.preventDefault();
  });
}
