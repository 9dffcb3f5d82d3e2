// Finds out whether a page reads what it asks for once we use its controls.
//
// A request whose answer is ignored is of no use to a copy, and is often the very kind that changes
// something. So while we press, a `fetch` or an XMLHttpRequest is not made at once. The page gets a
// stand-in response, and the real request is made only when the page touches its body or headers.
// An image or a frame counts as read when it is shown. `policy/sending.py` has the rule.

let isPressing = false;
/** The URLs whose stand-ins the page has not touched. @type {Set<string>} */
const unread = new Set();
/** Every URL that a script gave to an image, which may never be put in the page. @type {Set<string>} */
const imageSources = new Set();
/** Set while jQuery starts a request. @type {{takesAnswer: boolean} | undefined} */
let jQueryCall;

/** The URL on the site, also when the page is a file of a copy. @param {unknown} input */
function siteUrlOf(input) {
  try {
    const { url } = input instanceof Request ? input : new Request(String(input));
    return url.startsWith("http") ? url : "";
  } catch {
    return "";
  }
}

/** Whether a URL needs no evidence, as a static file does not. @param {string} url @returns {Promise<boolean>} */
function mayLoad(url) {
  return Reflect.get(window, "__mirrorMayLoad")(url);
}

/** A getter cannot wait, so it makes its request synchronously. @param {string} url @param {Iterable<[string, string]>} headers */
function loadNow(url, headers, asBytes = false) {
  unread.delete(url);
  const request = new XMLHttpRequest();
  const wasPressing = isPressing;
  isPressing = false;
  try {
    request.open("GET", url, false);
    if (asBytes) request.overrideMimeType("text/plain; charset=x-user-defined");
    for (const [name, value] of headers) request.setRequestHeader(name, value);
    request.send();
  } catch {
    // The page then reads an empty answer.
  } finally {
    isPressing = wasPressing;
  }
  return request;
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

/** @param {string} url @param {Headers} sent @param {() => Promise<Response>} load */
function standInResponse(url, sent, load) {
  unread.add(url);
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
    headers: { get: () => (headers ??= headersOf(loadNow(url, sent))) },
    clone: { value: () => standInResponse(url, sent, load) },
  });
}

function watchFetch() {
  wrap(window, "fetch", (call, _, [input, init]) => {
    const given = input instanceof Request ? input : undefined;
    const isGet = /^get$/i.test(init?.method ?? given?.method ?? "GET");
    const url = isPressing && isGet ? siteUrlOf(input) : "";
    if (!url) return call();
    const sent = new Headers(init?.headers ?? given?.headers);
    return mayLoad(url).then((may) => (may ? call() : standInResponse(url, sent, call)));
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

/** @typedef {{url: string, isAsync: boolean, headers: [string, string][]}} Opened */

const STAND_IN_PROPERTIES = [
  ...["readyState", "status", "statusText", "responseURL", "response", "responseText"],
  ...["responseXML", "getResponseHeader", "getAllResponseHeaders"],
];

/** @param {XMLHttpRequest} request @param {Opened} opened @param {boolean} takesAnswer */
function finishWithStandIn(request, { url, headers }, takesAnswer) {
  unread.add(url);
  const asBytes = /arraybuffer|blob/.test(request.responseType);
  /** @type {XMLHttpRequest | undefined} */
  let loaded = takesAnswer ? undefined : new XMLHttpRequest();
  const real = () => (loaded ??= loadNow(url, headers, asBytes));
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
    const url = isPressing && /^get$/i.test(method) ? siteUrlOf(reference) : "";
    if (url) openings.set(self, { url, isAsync, headers: [] });
    else openings.delete(self);
    return call();
  });
  wrap(proto, "setRequestHeader", (call, self, [name, value]) => {
    openings.get(self)?.headers.push([name, value]);
    return call();
  });
  wrap(proto, "send", (call, self) => {
    const opened = openings.get(self);
    if (!opened) return call();
    if (!opened.isAsync) return finishWithStandIn(self, opened, true);
    const caller = jQueryCall;
    void mayLoad(opened.url).then((may) => {
      if (openings.get(self) !== opened) return;
      if (may) call();
      else finishWithStandIn(self, opened, caller?.takesAnswer ?? true);
    });
  });
}

/** jQuery reads every answer, so what counts is whether a callback takes it from jQuery. */
function watchJQuery() {
  Reflect.get(window, "jQuery")?.ajaxPrefilter?.(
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
  if (!isPressing) watchJQuery();
  isPressing = true;
}

function watchReading() {
  watchFetch();
  watchXhr();
  watchImageSources();
}

// A copy's runtime replaces what is wrapped here, so there the wrapping waits for it.
if (location.protocol === "file:") Reflect.set(window, "__mirrorStarted", watchReading);
else watchReading();
