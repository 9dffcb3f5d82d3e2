// Finds out whether a page reads what it asks for once we use its controls.
//
// A request whose answer is ignored is of no use to a copy, and is often the very kind that changes
// something. So while we press, a `fetch` or an XMLHttpRequest is not made at once. The page gets a
// stand-in response, and the real request is made only when the page touches its body or headers.
// The same goes for a POST at any time.
// An image or a frame counts as read when it is shown. `policy/sending.py` has the rule.

const READ_MARK = "X-Mirror-Read"; // On a POST that the page has shown to read. See interception.py.

let isPressing = false;
let isLoadingNow = false;
let heldRequests = 0;
const isInCopy = location.protocol === "file:";
/** @type {unknown} */
let watchedJQuery;
/** The URLs whose stand-ins the page has not touched. @type {Set<string>} */
const unread = new Set();
/** Every URL that a script gave to an image, which may never be put in the page. @type {Set<string>} */
const imageSources = new Set();
/** Set while jQuery starts a request. @type {{takesAnswer: boolean} | undefined} */
let jQueryCall;

/** The URL on the site, also when the page is a file of a copy. @param {unknown} input */
function siteUrlOf(input) {
  try {
    const { url } = input instanceof Request ? input : new window.Request(String(input));
    return url.startsWith("http") ? url : "";
  } catch {
    return "";
  }
}

/** Whether a URL needs no evidence, as a static file does not. @param {string} url @returns {Promise<boolean>} */
function mayLoad(url) {
  return Reflect.get(window, "__mirrorMayLoad")(url);
}

/** @typedef {{url: string, method: string, headers: [string, string][], body?: any}} Held */

/** A getter cannot wait, so it makes its request synchronously. @param {Held} held */
function loadNow({ url, method, headers, body }, asBytes = false) {
  unread.delete(url);
  const request = new XMLHttpRequest();
  isLoadingNow = true;
  try {
    request.open(method, url, false);
    if (asBytes) request.overrideMimeType("text/plain; charset=x-user-defined");
    for (const [name, value] of headers) request.setRequestHeader(name, value);
    if (method !== "GET") request.setRequestHeader(READ_MARK, "1");
    request.send(body);
  } catch {
    // The page then reads an empty answer.
  } finally {
    isLoadingNow = false;
  }
  return request;
}

/** Whether a request must wait for the page to read its answer. @param {string} method */
function needsReader(method) {
  const isHeld = !isLoadingNow && (method === "POST" || (isPressing && method === "GET"));
  heldRequests += Number(isHeld);
  return isHeld;
}

/** @param {XMLHttpRequest} request */
function headersOf(request) {
  const headers = new Headers();
  for (const line of request.getAllResponseHeaders().split("\r\n")) {
    const [name, value] = line.split(/: (.*)/);
    if (name) headers.append(name, value ?? "");
  }
  return headers;
}

/** @param {Held} held @param {() => Promise<Response>} load */
function standInResponse(held, load) {
  const { url } = held;
  if (held.method === "GET") unread.add(url);
  /** @type {Headers | undefined} */
  let headers;
  /** @param {ReadableStreamDefaultController} controller */
  const pull = async (controller) => {
    unread.delete(url);
    const real = await load();
    headers = real.headers;
    if (!real.ok) throw new TypeError(`Failed to fetch ${url}`);
    controller.enqueue(new Uint8Array(await real.arrayBuffer()));
    controller.close();
  };
  // With no room to fill in advance, the stream pulls only when it is read.
  const response = new Response(new ReadableStream({ pull }, { highWaterMark: 0 }));
  return Object.defineProperties(response, {
    url: { value: url },
    headers: { get: () => (headers ??= headersOf(loadNow(held))) },
    clone: { value: () => standInResponse(held, load) },
  });
}

/** @param {string} url @param {Request} request @param {(args: any[]) => Promise<Response>} fetch */
async function holdPost(url, request, fetch) {
  const [headers, body] = [[...request.headers], await request.arrayBuffer()];
  const init = { method: "POST", headers: [...headers, [READ_MARK, "1"]], body, credentials: request.credentials };
  return standInResponse({ url, method: "POST", headers, body }, () => fetch([url, init]));
}

function watchFetch() {
  wrap(window, "fetch", (call, _, [input, init]) => {
    const given = input instanceof Request ? input : undefined;
    const method = String(init?.method ?? given?.method ?? "GET").toUpperCase();
    const url = needsReader(method) ? siteUrlOf(input) : "";
    if (!url) return call();
    if (method === "POST") return holdPost(url, new Request(given ?? url, init), call);
    const held = { url, method, headers: [...new Headers(init?.headers ?? given?.headers)] };
    return mayLoad(url).then((may) => (may ? call() : standInResponse(held, call)));
  });
}

/** @param {XMLHttpRequest} real @param {XMLHttpRequestResponseType} type */
function responseAs(real, type) {
  const text = real.responseText;
  if (type === "json") return text ? JSON.parse(text) : null;
  if (type === "document") return new DOMParser().parseFromString(text, "text/html");
  if (type !== "arraybuffer" && type !== "blob") return text;
  const bytes = Uint8Array.from(text, (character) => character.charCodeAt(0));
  return type === "blob" ? new Blob([bytes]) : bytes.buffer;
}

/** @typedef {Held & {isAsync: boolean}} Opened */

const STAND_IN_PROPERTIES = [
  ...["readyState", "status", "statusText", "responseURL", "response", "responseText"],
  ...["responseXML", "getResponseHeader", "getAllResponseHeaders"],
];

/** @param {XMLHttpRequest} request @param {Opened} opened @param {boolean} takesAnswer */
function finishWithStandIn(request, opened, takesAnswer) {
  const { url } = opened;
  if (opened.method === "GET") unread.add(url);
  const asBytes = /arraybuffer|blob/.test(request.responseType);
  /** @type {XMLHttpRequest | undefined} */
  let loaded = takesAnswer ? undefined : new XMLHttpRequest();
  const real = () => (loaded ??= loadNow(opened, asBytes));
  const getters = {
    readyState: () => XMLHttpRequest.DONE,
    status: () => (takesAnswer && loaded ? loaded.status : 200),
    statusText: () => "OK",
    responseURL: () => url,
    response: () => responseAs(real(), request.responseType),
    responseText: () => real().responseText,
    responseXML: () => real().responseXML,
    getResponseHeader: () => (/** @type {string} */ name) => real().getResponseHeader(name),
    getAllResponseHeaders: () => () => real().getAllResponseHeaders(),
  };
  for (const [name, get] of Object.entries(getters)) {
    Object.defineProperty(request, name, { get, configurable: true });
  }
  for (const type of ["readystatechange", "load", "loadend"]) {
    request.dispatchEvent(new ProgressEvent(type));
  }
}

function watchXhr() {
  /** @type {WeakMap<XMLHttpRequest, Opened>} */
  const openings = new WeakMap();
  const proto = XMLHttpRequest.prototype;
  wrap(proto, "open", (call, self, [method, reference, isAsync = true]) => {
    for (const name of STAND_IN_PROPERTIES) delete self[name];
    const [url, verb] = [siteUrlOf(reference), String(method).toUpperCase()];
    const blocks = url && !isAsync && !isLoadingNow && !isInCopy;
    if (blocks) void Reflect.get(window, "__mirrorMissed")(url, "blocking");
    if (url && needsReader(verb)) openings.set(self, { url, method: verb, isAsync, headers: [] });
    else openings.delete(self);
    return call();
  });
  wrap(proto, "setRequestHeader", (call, self, [name, value]) => {
    openings.get(self)?.headers.push([name, value]);
    return call();
  });
  wrap(proto, "send", (call, self, [body]) => {
    const opened = openings.get(self);
    if (!opened) return call();
    if (opened.method === "POST") opened.body = body;
    if (!opened.isAsync) return finishWithStandIn(self, opened, true);
    const caller = jQueryCall;
    const leave = opened.method === "POST" && !isInCopy ? nextFrame().then(() => false) : mayLoad(opened.url);
    void leave.then((may) => {
      if (openings.get(self) !== opened) return;
      if (may) call();
      else finishWithStandIn(self, opened, caller?.takesAnswer ?? true);
    });
  });
}

/** jQuery reads every answer, so what counts is whether a callback takes it from jQuery. */
function watchJQuery() {
  const jQuery = Reflect.get(window, "jQuery");
  if (jQuery === watchedJQuery) return;
  watchedJQuery = jQuery;
  jQuery?.ajaxPrefilter?.(
    (/** @type {any} */ options, /** @type {unknown} */ _, /** @type {any} */ request) => {
      const takes = (/** @type {any} */ callback) =>
        typeof callback === "function" &&
        (callback.length > 0 || /arguments|\.\.\.|native code/.test(String(callback)));
      const call = { takesAnswer: options.dataType === "script" || takes(options.complete) };
      for (const name of ["done", "then", "always", "pipe", "promise"]) {
        wrap(request, name, (original, __, callbacks) => {
          call.takesAnswer ||= name === "promise" || callbacks.flat().some(takes);
          return original();
        });
      }
      jQueryCall = call;
      queueMicrotask(() => (jQueryCall = undefined));
    },
  );
}

function watchImageSources() {
  const proto = HTMLImageElement.prototype;
  const { get, set } = Object.getOwnPropertyDescriptor(proto, "src") ?? {};
  Object.defineProperty(proto, "src", {
    get,
    set(value) {
      if (isPressing) imageSources.add(siteUrlOf(value));
      set?.call(this, value);
    },
  });
  wrap(Element.prototype, "setAttribute", (call, self, [name, value]) => {
    if (isPressing && name === "src" && self instanceof HTMLImageElement)
      imageSources.add(siteUrlOf(value));
    return call();
  });
}

/** Whether a reader can see the image or the frame that asked for a URL. @param {string} url @param {string} kind */
function isShown(url, kind) {
  const holders = everywhere("img, iframe, frame, embed, object").filter((element) => {
    const sources = ["src", "currentSrc", "data"].map((name) => Reflect.get(element, name));
    return sources.some((source) => String(source).split("#")[0] === url);
  });
  // An image that no element asked for is a style's, and those load only to be drawn.
  if (!holders.length) return kind === "image" && !imageSources.has(url);
  return holders.some((element) => {
    const isCollapsed = ["width", "height"].some((name) => /^[01]$/.test(element.getAttribute(name) ?? ""));
    return element.checkVisibility({ visibilityProperty: true }) && !isCollapsed;
  });
}

function startPressing() {
  watchJQuery();
  isPressing = true;
}

function watchReading() {
  watchFetch();
  watchXhr();
  watchImageSources();
  document.addEventListener("load", watchJQuery, true); // It comes after each script has run.
}

// A copy's runtime replaces what is wrapped here, so there the wrapping waits for it.
if (isInCopy) Reflect.set(window, "__mirrorStarted", watchReading);
else watchReading();
