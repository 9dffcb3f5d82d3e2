// What has no meaning without the server: sockets, beacons, service workers and cookies.

/** A connection that never opens. Failing instead would send most clients into a loop of retries. */
class SilentConnection extends EventTarget {
  static CONNECTING = 0;
  static OPEN = 1;
  static CLOSING = 2;
  static CLOSED = 3;
  readyState = 0;

  /** @param {unknown} url */
  constructor(url) {
    super();
    this.url = String(url);
  }

  send() {}

  close() {
    this.readyState = 3;
  }
}

/** file:// forgets cookies, and with them a dismissed banner or a chosen theme. */
function installCookies() {
  const key = `mirror-cookies ${saved.origin}`;
  /** @returns {Record<string, string>} */
  const load = () => JSON.parse(localStorage.getItem(key) ?? "{}");
  const read = () =>
    Object.entries(load())
      .map(([name, value]) => `${name}=${value}`)
      .join("; ");
  patchProperty(Document.prototype, "cookie", read, (_, text) => {
    const [, name, value, rest] = /^\s*([^=;]*)=?([^;]*)(.*)/s.exec(String(text)) ?? [];
    const expires = /expires=([^;]*)/i.exec(rest)?.[1] ?? "";
    const cookies = { ...load(), [name]: value };
    if (/max-age=(0|-)/i.test(rest) || Date.parse(expires) < Date.now()) delete cookies[name];
    localStorage.setItem(key, JSON.stringify(cookies));
  });
}

/** A registration succeeds at once and does nothing, as an app may wait for it. @param {ServiceWorkerContainer} container */
function installServiceWorkers(container) {
  const registration = (/** @type {object | null} */ active) =>
    Object.assign(new EventTarget(), {
      scope: `${saved.origin}/`,
      active,
      installing: null,
      waiting: null,
      update: async () => {},
      unregister: async () => true,
      pushManager: { getSubscription: async () => null },
    });
  const worker = Object.assign(new EventTarget(), { state: "activated", postMessage() {} });
  // With an active worker that is not in control, some pages reload for ever.
  patchMethod(container, "register", async () => registration(null));
  patchProperty(container, "ready", () => Promise.resolve(registration(worker)));
  patchMethod(container, "getRegistrations", async () => []);
  patchMethod(container, "getRegistration", async () => undefined);
}

function installQuiet() {
  Object.assign(window, { WebSocket: SilentConnection, EventSource: SilentConnection });
  for (const name of ["SharedWorker", "RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "fetchLater"]) {
    Reflect.deleteProperty(window, name);
  }
  patchMethod(Navigator.prototype, "sendBeacon", () => true);
  if (window.ServiceWorkerContainer) installServiceWorkers(ServiceWorkerContainer.prototype);
  /** @type {Parameters<typeof patchMethod>[2]} */
  const submit = (original, self, args) => {
    if (userJustActed() && searchInstead(self)) return;
    if (userJustActed() && submitToCopy(self, null)) return;
    if (userJustActed() && leaveByForm(self, null)) return;
    if (userJustActed() || self.method === "dialog") original.apply(self, args);
  };
  patchMethod(HTMLFormElement.prototype, "submit", submit);
  if (location.protocol === "file:") installCookies();
}
