// What runs first inside a worker. It is sent there as text, so it may use nothing else.

/**
 * @param {string} address The worker's URL on the site.
 * @param {Record<string, string | null>} scripts Those that `importScripts` has asked for so far.
 * @param {typeof responseOf} respond
 * @param {typeof dataUrl} asUrl
 */
function workerSide(address, scripts, respond, asUrl) {
  const scope = /** @type {any} */ (self);
  const post = scope.postMessage.bind(scope);
  const here = new URL(address);
  /** @param {object} question @returns {Promise<any>} */
  const ask = (question) =>
    new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) =>
        data.error ? reject(new TypeError(data.error)) : resolve(data.value);
      post({ __mirror: question }, [port2]);
    });
  // Only Chromium lets a worker from file:// read a blob, so it gets bytes.
  const get = async (/** @type {URL} */ url, request = new Request(here)) => {
    const body = new Uint8Array(await request.arrayBuffer());
    return ask({ url: url.href, sent: { method: request.method, headers: [...request.headers], body } });
  };
  const at = (/** @type {unknown} */ value) => (value === scope.location ? here : value);
  scope.__mirror = {
    at,
    to: (/** @type {unknown} */ _, /** @type {unknown} */ value) => value,
    scope: (/** @type {any} */ owner) =>
      owner === scope ? new Proxy({}, { get: (_, name) => at(owner[name]) }) : owner,
    origin: (/** @type {unknown} */ value) => value,
    code: (/** @type {unknown} */ value) => value,
    meta: (/** @type {string} */ url) => ({ url }),
    importer: (/** @type {string} */ base) => async (/** @type {string} */ name) =>
      import(await ask({ module: new URL(name, base ?? here).href })),
  };
  const realFetch = scope.fetch.bind(scope);
  scope.fetch = async (/** @type {any} */ input, /** @type {any} */ init) => {
    const url = new URL(input.url ?? input, here);
    if (!url.protocol.startsWith("http")) return realFetch(input, init);
    const { bytes, ...reply } = await get(url, new Request(input.url ? input : here, init));
    return respond(reply, bytes);
  };
  /** @param {{bytes: ArrayBuffer, blob: Blob}} reply */
  const asData = ({ bytes, blob }) => {
    const binary = Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join("");
    return `data:${blob.type};base64,${btoa(binary)}`;
  };
  scope.XMLHttpRequest = class extends XMLHttpRequest {
    #url = here;
    // Firefox loses the events of a request that is opened twice, so it is opened when sent.
    /** @override @param {string} _ @param {string | URL} url */
    open(_, url) {
      this.#url = new URL(url, here);
    }
    /** @override */
    setRequestHeader() {}
    /** @override */
    async send() {
      const reply = await get(this.#url).catch(() => null);
      super.open("GET", reply?.status === 200 ? asData(reply) : "blob:null/none");
      super.send();
    }
  };
  const realImport = scope.importScripts.bind(scope);
  scope.importScripts = (/** @type {string[]} */ ...names) => {
    const urls = names.map((name) => new URL(name, here).href);
    const missing = urls.filter((url) => url.startsWith("http") && !(url in scripts));
    if (missing.length) {
      // It must answer at once and cannot, so the page reads them and starts us again.
      post({ __mirror: { missing } });
      scope.postMessage = () => {};
      scope.onunhandledrejection = (/** @type {Event} */ event) => event.preventDefault();
      throw new Error("Restarting with more scripts");
    }
    for (const url of urls) {
      if (scripts[url] === null) throw new DOMException(`${url} was not saved`, "NetworkError");
      realImport(url in scripts ? asUrl(scripts[url]) : url);
    }
  };
}
