// Workers, which file:// refuses unless they are made from a blob or a data URL.

const REPLAYED_MESSAGES = 100;

/** Stands in for the real worker, which can start only once its code has been read. */
class OfflineWorker extends EventTarget {
  /** @type {((event: Event) => void) | null} */
  onmessage = null;
  /** @type {((event: Event) => void) | null} */
  onerror = null;
  /** @type {Worker | null} */
  #worker = null;
  /** @type {Record<string, string | null>} */
  #scripts = {};
  /** @type {[unknown, any][]} */
  #sent = [];
  #received = 0;
  #ended = false;
  #url;
  #options;
  #code;

  /** @param {string | URL} reference @param {WorkerOptions} [options] */
  constructor(reference, options = {}) {
    super();
    this.#url = meant(reference) ?? siteAddress();
    this.#options = options;
    this.#code = this.#read();
    this.addEventListener("message", (event) => this.onmessage?.(event));
    this.addEventListener("error", (event) => this.onerror?.(event));
    void this.#start();
  }

  /** @param {unknown} message @param {any} [transfer] */
  postMessage(message, transfer) {
    if (!this.#worker || this.#sent.length < REPLAYED_MESSAGES)
      this.#sent.push([message, transfer]);
    this.#worker?.postMessage(message, transfer);
  }

  terminate() {
    this.#ended = true;
    this.#worker?.terminate();
  }

  async #read() {
    if (!isWeb(this.#url)) return (await real.fetch(this.#url)).text();
    if (this.#options.type === "module") return `import "${await dataUrlOfModule(this.#url)}";`;
    return (await answer(this.#url).then(savedBlob)).text();
  }

  async #start() {
    try {
      const address = isWeb(this.#url) ? this.#url.href : siteAddress().href;
      const given = `${JSON.stringify(address)}, ${JSON.stringify(this.#scripts)}, ${responseOf}, ${dataUrl}`;
      const [prelude, code] = [`(${workerSide})(${given});\n`, await this.#code];
      if (this.#ended) return;
      const source =
        this.#options.type === "module"
          ? dataUrl(`import "${dataUrl(prelude)}";\n${code}`)
          : URL.createObjectURL(new Blob([prelude, code], { type: "text/javascript" }));
      this.#listen((this.#worker = new real.Worker(source, this.#options)));
      for (const [message, transfer] of this.#sent) this.#worker.postMessage(message, transfer);
    } catch (error) {
      this.dispatchEvent(new ErrorEvent("error", { message: String(error) }));
    }
  }

  /** @param {Worker} worker */
  #listen(worker) {
    let repeats = this.#received; // After a restart, it says again what it has said.
    worker.onmessage = ({ data, ports }) => {
      if (data?.__mirror?.missing) void this.#restart(data.__mirror.missing);
      else if (data?.__mirror) void serveWorker(data.__mirror, ports[0]);
      else if (repeats-- <= 0) {
        this.#received++;
        this.dispatchEvent(new MessageEvent("message", { data, ports: [...ports] }));
      }
    };
    worker.onerror = (event) => {
      if (event.message?.includes("Restarting with more scripts")) event.preventDefault();
      else this.dispatchEvent(new ErrorEvent("error", { message: event.message }));
    };
  }

  /** @param {string[]} missing */
  async #restart(missing) {
    this.#worker?.terminate();
    this.#worker = null;
    for (const url of missing) {
      // Running another origin's script needs no leave from its server.
      await whenKnown(new URL(url));
      const entry = entryFor(new URL(url));
      if (!entry) missed(url, "script");
      const blob = entry && (await readEntry(entry).catch(() => null));
      this.#scripts[url] = blob && (await blob.text());
    }
    await this.#start();
  }
}

/** @param {Answer} result */
function savedBlob({ status, url, blob }) {
  if (status !== 200) throw new TypeError(`${url} was not saved`);
  return blob;
}

/** @param {string} text @param {string} [type] */
function dataUrl(text, type = "text/javascript") {
  // Escaping little keeps URLs that hold other such URLs from growing fast.
  const escaped = text.replace(/[%#"\\\t\r\n]|\s$/g, encodeURIComponent);
  return `data:${type.split(";")[0]};charset=utf-8,${escaped}`;
}

/** A module worker cannot load the page's blobs. @param {URL} url */
async function dataUrlOfModule(url) {
  return linkModules(await readImports(await readModule(url)), new Map(), dataUrl);
}

/** @param {{module?: string, url: string, sent: Sent}} question @param {MessagePort} port */
async function serveWorker({ module, url, sent }, port) {
  try {
    if (module) return port.postMessage({ value: await dataUrlOfModule(new URL(module)) });
    const { blob, ...reply } = await answer(new URL(url), sent);
    const bytes = await blob.arrayBuffer();
    port.postMessage({ value: { ...reply, bytes, blob: { type: blob.type, size: blob.size } } }, [
      bytes,
    ]);
  } catch (error) {
    port.postMessage({ error: String(error) });
  }
}
