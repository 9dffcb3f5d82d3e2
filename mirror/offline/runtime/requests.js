// `fetch` and XMLHttpRequest, which take their answers from answers.js.

/** Also run inside workers, so it may use nothing else of the runtime. @param {Answer} answer @param {BodyInit} [body] */
function responseOf({ status, url, headers: given, blob }, body = blob) {
  const headers = { "content-type": blob.type, "content-length": String(blob.size), ...given };
  const statusText = status < 300 ? "OK" : "Not available";
  /** @type {(response: Response) => Response} */
  const dress = (response) => {
    const clone = () => dress(Response.prototype.clone.call(response));
    return Object.defineProperties(response, {
      url: { value: url },
      type: { value: "basic" },
      clone: { value: clone },
    });
  };
  return dress(new Response(status === 204 ? null : body, { status, statusText, headers }));
}

function installFetch() {
  window.fetch = async (input, init) => {
    const url = meant(input instanceof Request ? input.url : input);
    if (url && /^(data|blob):$/.test(url.protocol)) return real.fetch(input, init);
    const request = new Request(input instanceof Request ? input : saved.origin, init);
    const result = await answer(url, await sentBy(request));
    request.signal.throwIfAborted();
    return responseOf(result);
  };
  patchConstructor("Request", ([input, ...rest]) => [
    input instanceof Request ? input : (meant(input) ?? input),
    ...rest,
  ]);
}

/** @typedef {{url: URL | null, method: string, headers: Headers, isAsync: boolean, result?: Answer | null}} Opened */

const NOWHERE = `blob:${location.origin}/unavailable`;
/** @type {WeakMap<XMLHttpRequest, Opened>} */
const openedRequests = new WeakMap();

/** @param {Opened} opened @param {any} body */
async function answerLater({ url, method, headers }, body) {
  const hasBody = method !== "GET" && method !== "HEAD";
  const request = new Request(saved.origin, { method, headers, body: hasBody ? body : null });
  return answer(url, await sentBy(request));
}

/** Returns the answer, or else the URL to ask. @param {Opened} opened @param {unknown} body */
function answerNow({ url, method, headers }, body) {
  if (body instanceof URLSearchParams && !headers.has("content-type")) {
    headers.set("content-type", "application/x-www-form-urlencoded");
  }
  if (!url) return NOWHERE;
  const sent = { method, headers: [...headers], body: utf8(String(body ?? "")) };
  try {
    const result = answerAtOnce(url, sent);
    const entry = !result && location.protocol !== "file:" && resolve(exchangeUrl(url, sent), "data");
    return entry && mayRead(entry) ? fileOf(entry) : (result ?? NOWHERE);
  } catch {
    return NOWHERE;
  }
}

/** A real request is made to a blob, so that events and response types are the browser's own. */
function installXhr() {
  const proto = XMLHttpRequest.prototype;
  const realOpen = proto.open;
  patchMethod(proto, "open", (original, self, [method, reference, isAsync = true]) => {
    const url = meant(reference);
    openedRequests.delete(self);
    if (url && !isWeb(url)) return original.call(self, method, reference, isAsync);
    const opened = { url, method: String(method).toUpperCase(), headers: new Headers(), isAsync };
    openedRequests.set(self, opened);
    return original.call(self, "GET", NOWHERE, isAsync);
  });
  patchMethod(proto, "setRequestHeader", (original, self, [name, value]) => {
    original.call(self, name, value);
    openedRequests.get(self)?.headers.append(name, value);
  });
  patchMethod(proto, "send", (original, self, args) => {
    const opened = openedRequests.get(self);
    if (!opened) return original.apply(self, args);
    const finish = (/** @type {Answer | string} */ result) => {
      if (openedRequests.get(self) !== opened) return;
      opened.result = typeof result === "string" ? null : result;
      const source = typeof result === "string" ? result : URL.createObjectURL(result.blob);
      realOpen.call(self, "GET", source, opened.isAsync);
      self.addEventListener("loadend", () => URL.revokeObjectURL(source), { once: true });
      original.call(self);
    };
    if (opened.isAsync) answerLater(opened, args[0]).then(finish, () => finish(NOWHERE));
    else finish(answerNow(opened, args[0]));
  });
  patchMethod(proto, "abort", (original, self) => {
    openedRequests.delete(self);
    original.call(self);
  });
  installXhrAnswers(proto);
}

/** @param {XMLHttpRequest} proto */
function installXhrAnswers(proto) {
  const resultOf = (/** @type {XMLHttpRequest} */ request) => openedRequests.get(request)?.result;
  patchProperty(proto, "status", (self, status) => status && (resultOf(self)?.status ?? status));
  patchProperty(proto, "responseURL", (self, url) => url && (resultOf(self)?.url ?? url));
  patchMethod(
    proto,
    "getResponseHeader",
    (original, self, [name]) => resultOf(self)?.headers[String(name).toLowerCase()] ?? original.call(self, name),
  );
  patchMethod(proto, "getAllResponseHeaders", (original, self) => {
    const added = Object.entries(resultOf(self)?.headers ?? {});
    return original.call(self) + added.map(([name, value]) => `${name}: ${value}\r\n`).join("");
  });
}
