// Runs before a page's own scripts, and notes what they listen to and what they still mean to do.
//
// The files of this folder are joined into one scope, and added to each page that mirror explores.
// They never go into a copy. This file wraps listeners, timers and workers, so that `tour.py` can
// tell when a page is calm. `controls.js` chooses what to press, `reading.js` holds back requests
// whose answers nobody reads, and `actions.js` has the calls that Python makes.

const SOON = 700; // A timer up to this long may be a debounce. A longer one is not waited for.
const SAME_MOMENT = 100;
const WORKER_PATIENCE = 1500;
const WORKER_START = 8000; // Until then its silence may only mean that it is loading.
const POINTER = /^(click|dblclick|mouse(down|up|over|enter)|pointer(down|up|over|enter)|touchstart)$/;

const native = {
  setTimeout: window.setTimeout.bind(window),
  frame: window.requestAnimationFrame.bind(window),
  href: /** @type {() => string} */ (
    Object.getOwnPropertyDescriptor(HTMLAnchorElement.prototype, "href")?.get
  ),
  now: performance.now.bind(performance),
};

/** The code that each element runs for the pointer. @type {WeakMap<object, string>} */
const handlers = new WeakMap();
/** @type {Set<string>} */
const heard = new Set();
/** @type {Set<string>} */
const scrollHandlers = new Set();
/** @type {Set<Document | ShadowRoot>} */
const roots = new Set([document]);
/** The timers that are awaited. @type {Map<number, {due: number, run: () => void}>} */
const timers = new Map();
let skipped = 0; // Milliseconds by which the page's clock is ahead.
/** Workers that are awaited, each with when to give up. @type {Map<unknown, number>} */
const awaited = new Map();
/** @type {Set<string>} */
const links = new Set();
let generation = 0; // How many timers deep the running code is, so that polling is not waited for.

/** @param {any} owner @param {string} name @param {(call: (args?: any[]) => any, self: any, args: any[]) => any} around */
function wrap(owner, name, around) {
  owner[name] = new Proxy(owner[name], {
    apply: (target, self, args) =>
      around((changed) => Reflect.apply(target, self, changed ?? args), self, args),
  });
}

function watchListeners() {
  wrap(EventTarget.prototype, "addEventListener", (call, self, [type, listener]) => {
    heard.add(type);
    if (type === "scroll") scrollHandlers.add(String(listener).slice(0, 80));
    if (self instanceof Element && POINTER.test(type)) handlers.set(self, String(listener));
    return call();
  });
  wrap(Element.prototype, "attachShadow", (call) => {
    const root = call();
    roots.add(root);
    return root;
  });
  wrap(IntersectionObserver.prototype, "observe", (call) => {
    heard.add("intersection");
    return call();
  });
}

function watchTimers() {
  wrap(window, "setTimeout", (call, _, [action, delay, ...rest]) => {
    if (typeof action !== "function") return call();
    const own = generation + 1;
    const run = () => {
      timers.delete(id);
      generation = own;
      try {
        action.apply(window, rest);
      } finally {
        generation = 0;
      }
    };
    const id = call([run, delay]);
    if (own <= 2 && !(delay > SOON)) timers.set(id, { due: performance.now() + (Number(delay) || 0), run });
    return id;
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (call, _, [id]) => {
      timers.delete(id);
      return call();
    });
  }
}

/** A debounce looks at the clock when its timer runs, so the clock moves on with the timers. */
function watchClock() {
  wrap(performance, "now", (call) => call() + skipped);
  wrap(Date, "now", (call) => call() + Math.round(skipped));
  window.Date = new Proxy(Date, {
    construct: (target, args, derived) => Reflect.construct(target, args.length ? args : [Date.now()], derived),
  });
}

/** With nothing else to wait for, run the timers that are awaited without waiting for them. */
function skipAhead() {
  const waiting = [...timers].sort(([, a], [, b]) => a.due - b.due);
  for (const [id, { due, run }] of waiting) {
    // A later one may be a time limit for something that an earlier one begins.
    if (due > waiting[0][1].due + SAME_MOMENT) return;
    if (!timers.has(id)) continue;
    clearTimeout(id);
    skipped += Math.max(due - performance.now() + 1, 0);
    native.setTimeout(run);
  }
}

function watchWorkers() {
  /** @type {WeakMap<Worker, number>} */
  const started = new WeakMap();
  const expect = (/** @type {Worker} */ worker) => {
    if (!started.has(worker)) started.set(worker, native.now() + WORKER_START);
    awaited.set(worker, Math.max(native.now() + WORKER_PATIENCE, started.get(worker) ?? 0));
    for (const type of ["message", "error"]) worker.addEventListener(type, () => awaited.delete(worker), { once: true });
    return worker;
  };
  wrap(Worker.prototype, "postMessage", (call, self) => expect(self) && call());
  wrap(Worker.prototype, "terminate", (call, self) => {
    awaited.delete(self);
    return call();
  });
  window.Worker = new Proxy(Worker, {
    construct: (target, args, derived) => expect(Reflect.construct(target, args, derived)),
  });
}

/** From file://, an image can be shown, but its pixels are read only if it was saved for that. */
function watchPixels() {
  /** @type {WeakMap<object, Set<unknown>>} */
  const drawn = new WeakMap();
  const read = (/** @type {unknown} */ source) => {
    if (source instanceof HTMLCanvasElement) {
      const sources = drawn.get(source);
      drawn.delete(source);
      sources?.forEach(read);
    } else if (source instanceof HTMLImageElement && /^(http|file)/.test(source.currentSrc)) {
      void Reflect.get(window, "__mirrorMissed")(source.src, "pixels");
    }
  };
  wrap(CanvasRenderingContext2D.prototype, "drawImage", (call, { canvas }, [source]) => {
    drawn.set(canvas, (drawn.get(canvas) ?? new Set()).add(source));
    return call();
  });
  /** @type {[Function | undefined, ...string[]][]} */
  const readers = [
    [CanvasRenderingContext2D, "getImageData"],
    [HTMLCanvasElement, "toDataURL", "toBlob"],
    [window.WebGLRenderingContext, "texImage2D", "texSubImage2D"],
    [window.WebGL2RenderingContext, "texImage2D", "texSubImage2D"],
  ];
  for (const [kind, ...names] of readers) {
    for (const name of kind ? names : []) {
      wrap(kind?.prototype, name, (call, self, args) => {
        read(name.startsWith("tex") ? args.at(-1) : (self.canvas ?? self));
        return call();
      });
    }
  }
}

/** With no graphics card, a game's every frame takes most of a second, and nobody is looking. */
function skipDrawing() {
  for (const kind of [window.WebGLRenderingContext, window.WebGL2RenderingContext]) {
    const names = Object.getOwnPropertyNames(kind?.prototype ?? {});
    for (const name of names.filter((each) => /^(draw(Arrays|Elements|Range)|clear$)/.test(each)))
      wrap(kind.prototype, name, (call) => ("__mirrorFreezer" in window ? call() : undefined));
  }
}

/** What a copy must have at hand before the page's scripts run, and what it cannot have at all. */
function watchSpecialReads() {
  const tell = (/** @type {unknown} */ reference, /** @type {string} */ kind) =>
    void Reflect.get(window, "__mirrorMissed")(new URL(String(reference), document.baseURI).href, kind);
  for (const { prototype } of [HTMLObjectElement, HTMLEmbedElement, HTMLIFrameElement]) {
    const reach = (/** @type {any} */ element, /** @type {Document | null} */ inner) => {
      const source = element.data || element.src;
      if (inner ? inner.contentType === "image/svg+xml" : /\.svg(\?|$)/.test(source)) tell(source, "blocking");
      return inner;
    };
    wrap(prototype, "getSVGDocument", (call, self) => reach(self, call()));
    const { get } = Object.getOwnPropertyDescriptor(prototype, "contentDocument") ?? {};
    if (!get) continue;
    Object.defineProperty(prototype, "contentDocument", {
      get() {
        return reach(this, get.call(this));
      },
    });
  }
  window.WebSocket = new Proxy(WebSocket, {
    construct(target, args, derived) {
      tell(args[0], "stream");
      return Reflect.construct(target, args, derived);
    },
  });
}

/** Whether the page has something due that may end in a request. */
function isBusy() {
  for (const [what, until] of awaited) if (until < native.now()) awaited.delete(what);
  return awaited.size > 0 || timers.size > 0;
}

/** Let the page draw once, which is when observers and most frameworks act. */
function nextFrame() {
  return new Promise((resolve) => {
    native.frame(() => native.setTimeout(resolve));
    native.setTimeout(resolve, 200);
  });
}

/** @param {string} selector @returns {Element[]} */
function everywhere(selector) {
  return [...roots].flatMap((root) => [...root.querySelectorAll(selector)]);
}

watchListeners();
watchTimers();
watchClock();
watchWorkers();
watchPixels();
skipDrawing();
if (location.protocol !== "file:") watchSpecialReads();
window.print = window.close = () => {};
window.open = (url) => {
  if (url) location.assign(url); // Which is noted, and goes nowhere.
  return null;
};
