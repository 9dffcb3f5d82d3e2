// Runs first in a served page, and sends the URLs that its scripts build to the local server.
(() => {
  "use strict";
  const { mirror: domain, foreign } = document.currentScript?.dataset ?? {};
  const here = window.origin;
  const { URL, Request, Element, Reflect } = window; // An old page may reuse these names.
  // A framework that takes the page over expects only the site's own elements.
  for (const ours of document.querySelectorAll("script[data-mirror]")) ours.remove();

  /** @param {any} reference @param {boolean} [isLoad] */
  function local(reference, isLoad) {
    let url;
    try {
      url = new URL(reference, document.baseURI);
    } catch {
      return reference;
    }
    if (!url.protocol.startsWith("http") || url.origin === here) return reference;
    const rest = url.pathname + url.search + url.hash;
    if (url.host.replace(/^www\./, "") === domain) return here + rest;
    return isLoad && foreign === "local" ? `${here}/_external/${url.host}${rest}` : reference;
  }

  /** @param {any} owner @param {string} name @param {(given: any[], self?: any) => any[]} change */
  function wrap(owner, name, change) {
    if (!owner[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply: (target, self, given) => Reflect.apply(target, self, change(given, self)),
      construct: (target, given, kind) => Reflect.construct(target, change(given), kind),
    });
  }

  /** @type {(index: number, isLoad: boolean) => (given: any[]) => any[]} */
  const urlAt = (index, isLoad) => (given) =>
    given.map((value, at) => (at === index && value != null ? local(value, isLoad) : value));

  const realFetch = window.fetch.bind(window);
  window.fetch = async (input, init) => {
    if (!(input instanceof Request)) return realFetch(local(input, true), init);
    const url = local(input.url, true);
    if (url === input.url) return realFetch(input, init);
    const { method, headers, signal } = input;
    const body = method === "GET" || method === "HEAD" ? null : await input.arrayBuffer();
    return realFetch(new Request(url, { method, headers, signal, body }), init);
  };
  wrap(XMLHttpRequest.prototype, "open", urlAt(1, true));
  wrap(Navigator.prototype, "sendBeacon", urlAt(0, true));
  for (const name of ["Worker", "SharedWorker", "EventSource", "Audio"]) {
    wrap(window, name, urlAt(0, true));
  }
  // No policy covers WebRTC.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) Reflect.deleteProperty(window, name);
  wrap(window, "open", urlAt(0, false));
  wrap(History.prototype, "pushState", urlAt(2, false));
  wrap(History.prototype, "replaceState", urlAt(2, false));

  /** @type {[Function, ...string[]][]} */
  const LOADS = [
    [HTMLImageElement, "src", "srcset"],
    [HTMLSourceElement, "src", "srcset"],
    [HTMLScriptElement, "src"],
    [HTMLLinkElement, "href"],
    [HTMLIFrameElement, "src"],
    [HTMLMediaElement, "src"],
    [HTMLVideoElement, "poster"],
    [HTMLTrackElement, "src"],
    [HTMLEmbedElement, "src"],
    [HTMLObjectElement, "data"],
  ];
  /** @type {(name: string, value: unknown) => string} */
  const loaded = (name, value) =>
    name === "srcset"
      ? String(value).replace(/(?<=^|[\s,])(https?:)?\/\/\S*[^\s,]/g, (url) => local(url, true))
      : local(value, true);
  /** @type {(element: Element) => string[]} */
  const loadsOf = (element) =>
    LOADS.flatMap(([kind, ...names]) => (element instanceof kind ? names : []));

  for (const [kind, ...names] of LOADS) {
    for (const name of names) {
      const property = Object.getOwnPropertyDescriptor(kind.prototype, name);
      Object.defineProperty(kind.prototype, name, {
        ...property,
        set(value) {
          property?.set?.call(this, loaded(name, value));
        },
      });
    }
  }
  wrap(Element.prototype, "setAttribute", ([name, value], element) => [
    name,
    loadsOf(element).includes(name) ? loaded(name, value) : value,
  ]);

  // Markup written as text passes no setter.
  new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      if (!(node instanceof Element)) continue;
      for (const element of [node, ...node.querySelectorAll("[src], [srcset], [poster]")]) {
        for (const name of loadsOf(element)) {
          const value = element.getAttribute(name);
          if (value && loaded(name, value) !== value) element.setAttribute(name, value);
        }
      }
    }
  }).observe(document, { childList: true, subtree: true });

  /** @param {Event} event */
  function keepLink(event) {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (link && local(link.href) !== link.href) link.href = local(link.href);
  }
  for (const type of ["click", "auxclick", "contextmenu"]) addEventListener(type, keepLink, true);

  // The only way to see an assignment to `location`.
  window.navigation?.addEventListener("navigate", (event) => {
    const url = local(event.destination.url);
    const leavesUnasked = /^http/.test(url) && new URL(url).origin !== here && !event.userInitiated;
    if (leavesUnasked && !navigator.userActivation.isActive) return event.preventDefault();
    if (url === event.destination.url || !event.cancelable) return;
    event.preventDefault();
    location[event.navigationType === "replace" ? "replace" : "assign"](url);
  });
})();
