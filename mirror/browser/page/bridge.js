// Runs first in every frame, and gives it the functions that call `tab.py`.

/** @type {(message: string) => void} */
const tellPython = Reflect.get(window, "__mirrorTell");
const toJson = JSON.stringify;
/** Those who wait for an answer, by the number of their question. @type {((may: boolean) => void)[]} */
const askers = [];

Object.assign(window, {
  __mirrorMissed: (/** @type {unknown} */ url, /** @type {unknown} */ kind) =>
    tellPython(toJson({ url: String(url), kind: String(kind) })),
  __mirrorMayLoad: (/** @type {string} */ url) =>
    new Promise((resolve) => tellPython(toJson({ url, question: askers.push(resolve) - 1 }))),
  __mirrorAnswer: (/** @type {number} */ question, /** @type {boolean} */ may) => askers[question]?.(may),
});

// A service worker would answer requests in our place, on this page and on later ones.
if (window.ServiceWorkerContainer) Reflect.set(ServiceWorkerContainer.prototype, "register", async () => {});
