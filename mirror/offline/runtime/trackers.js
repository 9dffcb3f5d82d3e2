// A copy leaves out the scripts that count visitors. Pages wait for those to call back, as before
// they follow a link, so the runtime calls back in their place.

const TRACKER_HOST = new RegExp(patterns.trackerHost);
const TRACKER_PATH = new RegExp(patterns.trackerPath);
const CALLBACK_NAME = /callback|done|complete|finish|^(cb|then|after)$/i;

/** @type {WeakSet<unknown[]>} */
const watchedQueues = new WeakSet();

/** @param {URL} url */
function isTracker(url) {
  return TRACKER_HOST.test(url.hostname) || TRACKER_PATH.test(url.pathname);
}

/** An event is an object, or the arguments of a call that has one. @param {any} event */
function callBack(event) {
  const isList = typeof event?.length === "number" && typeof event !== "string";
  for (const part of isList ? Array.from(event) : [event]) {
    if (typeof part !== "object" || !part) continue;
    for (const [name, value] of Object.entries(part)) {
      if (typeof value === "function" && CALLBACK_NAME.test(name)) setTimeout(value);
    }
  }
}

/** Until its script comes, a tracker's events wait in a global array, or in a function's `q`. */
function watchQueues() {
  for (const { value } of Object.values(Object.getOwnPropertyDescriptors(window))) {
    const queue = typeof value === "function" ? Object.getOwnPropertyDescriptor(value, "q")?.value : value;
    if (!Array.isArray(queue) || watchedQueues.has(queue) || Object.hasOwn(queue, "push")) continue;
    watchedQueues.add(queue);
    const push = (/** @type {unknown[]} */ ...events) => {
      events.forEach(callBack);
      return Array.prototype.push.apply(queue, events);
    };
    Reflect.defineProperty(queue, "push", { value: push, configurable: true, writable: true });
    queue.forEach(callBack);
  }
}

/** @param {Event} event */
function noteFailedScript({ target }) {
  const url = target instanceof HTMLScriptElement && parseUrl(target.src);
  if (!url || !isTracker(url)) return;
  watchQueues();
  // The script that makes the queue may come after the tracker's.
  addEventListener("load", watchQueues);
}

function installTrackers() {
  addEventListener("error", noteFailedScript, true);
}
