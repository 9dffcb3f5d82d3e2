// `fetch` and XMLHttpRequest, answered from the copy.

/** @typedef {{status: number, url: string, blob: Blob}} Answer */

/** Rejects as a failed connection does. @param {URL | null} url @param {string} method @returns {Promise<Answer>} */
async function answer(url, method) {
  await whenKnown(url);
  const entry = url && resolve(url, "data");
  const isRead = /^(GET|HEAD)$/i.test(method);
  if (!entry || !isRead) missed(url, isRead ? "fetch" : "post");
  if (isRead ? !entry?.sidecar || entry.isPage : url && isOwn(url)) routerLacks();
  if (!url || !isRead || !(entry || isOwn(url))) {
    throw new TypeError(`Failed to fetch: ${method} ${url} is not part of this offline copy`);
  }
  const address = url.href.split("#")[0];
  if (!entry) return { status: 404, url: address, blob: new Blob([], { type: "text/plain" }) };
  if (!mayRead(entry)) throw new TypeError(`Failed to fetch: ${url} is of another origin`);
  const blob = await readEntry(entry);
  const final = entry.fragment === undefined ? address : entry.url;
  return {
    status: 200,
    url: final,
    blob: /HEAD/i.test(method) ? blob.slice(0, 0, blob.type) : blob,
  };
}

/** A script may read in the copy only what it could read on the site. @param {Entry} entry */
function mayRead(entry) {
  const [source, reader] = [new URL(entry.url), siteAddress()];
  const isSameOrigin = source.host === reader.host || (isOwn(source) && isOwn(reader));
  return isSameOrigin || entry.isShared;
}

/** @param {Entry} entry */
async function readEntry(entry) {
  if (entry.sidecar) return blobOf(await contentOf(entry));
  if (entry.hasRuntime) return blobOf(await pageContent(entry));
  // Only a web server lets a script read the file itself.
  if (location.protocol !== "file:") return (await real.fetch(fileOf(entry))).blob();
  return blobOf(await contentOf(entry));
}

/** Also run inside workers, so it may use nothing else of the runtime. @param {Answer} answer @param {BodyInit} [body] */
function responseOf({ status, url, blob }, body = blob) {
  const headers = { "Content-Type": blob.type, "Content-Length": String(blob.size) };
  const statusText = status === 200 ? "OK" : "Not Found";
  /** @type {(response: Response) => Response} */
  const dress = (response) => {
    const clone = () => dress(Response.prototype.clone.call(response));
    return Object.defineProperties(response, {
      url: { value: url },
      type: { value: "basic" },
      clone: { value: clone },
    });
  };
  return dress(new Response(body, { status, statusText, headers }));
}

function installFetch() {
  window.fetch = async (input, init) => {
    const request = input instanceof Request ? input : null;
    const url = meant(request?.url ?? input);
    if (url && /^(data|blob):$/.test(url.protocol)) return real.fetch(input, init);
    const result = await answer(url, init?.method ?? request?.method ?? "GET");
    (init?.signal ?? request?.signal)?.throwIfAborted();
    return responseOf(result);
  };
  patchConstructor("Request", ([input, ...rest]) => [
    input instanceof Request ? input : (meant(input) ?? input),
    ...rest,
  ]);
}

/** A real request is made to a blob, so that events and response types are the browser's own. */
function installXhr() {
  const proto = XMLHttpRequest.prototype;
  const realOpen = proto.open;
  const NOWHERE = `blob:${location.origin}/unavailable`;
  /** @type {WeakMap<XMLHttpRequest, {url: URL | null, method: string, result?: Answer}>} */
  const opened = new WeakMap();
  patchMethod(proto, "open", (original, self, [method, reference, isAsync = true]) => {
    const url = meant(reference);
    opened.delete(self);
    if (url && !isWeb(url)) return original.call(self, method, reference, isAsync);
    const entry = url && resolve(url, "data");
    if (!isAsync && !entry) missed(url, "xhr");
    if (!isAsync) return original.call(self, "GET", entry ? fileOf(entry) : NOWHERE, false);
    opened.set(self, { url, method });
    return original.call(self, "GET", NOWHERE);
  });
  patchMethod(proto, "send", (original, self, args) => {
    const request = opened.get(self);
    if (!request) return original.apply(self, args);
    const finish = (/** @type {Answer | undefined} */ result) => {
      if (opened.get(self) !== request) return;
      request.result = result;
      const source = result ? URL.createObjectURL(result.blob) : NOWHERE;
      realOpen.call(self, "GET", source, true);
      original.call(self);
      self.addEventListener("loadend", () => URL.revokeObjectURL(source), { once: true });
    };
    answer(request.url, request.method).then(finish, () => finish(undefined));
  });
  patchMethod(proto, "abort", (original, self) => {
    opened.delete(self);
    original.call(self);
  });
  patchProperty(
    proto,
    "status",
    (self, status) => status && (opened.get(self)?.result?.status ?? status),
  );
  patchProperty(proto, "responseURL", (self, url) => url && (opened.get(self)?.result?.url ?? url));
}
