// Replacing the browser's own methods and properties. These files are joined into one scope.

/**
 * @param {any} owner
 * @param {string} name
 * @param {(original: any, self: any, args: any[]) => any} replacement
 */
function patchMethod(owner, name, replacement) {
  const original = owner?.[name];
  if (!original) return;
  /** @this {any} @param {any[]} args */
  owner[name] = function (...args) {
    return replacement(original, this, args);
  };
}

/**
 * `read` maps the real value on its way out. `write` gets a function that sets the real value.
 * @param {any} owner
 * @param {string} name
 * @param {((self: any, value: any) => any) | null} read
 * @param {(self: any, value: any, set: (value: any) => void) => void} [write]
 */
function patchProperty(owner, name, read, write) {
  const { get, set } = Object.getOwnPropertyDescriptor(owner, name) ?? {};
  if (!get) return;
  Object.defineProperty(owner, name, {
    get() {
      return read ? read(this, get.call(this)) : get.call(this);
    },
    set(value) {
      if (write) write(this, value, (changed) => set?.call(this, changed));
      else set?.call(this, value);
    },
  });
}

/**
 * @param {string} name
 * @param {(args: any[]) => any[]} change
 * @param {any} [global]
 */
function patchConstructor(name, change, global = window) {
  if (!global[name]) return;
  global[name] = new Proxy(global[name], {
    construct: (target, args, derived) => Reflect.construct(target, change(args), derived),
  });
}

/** @param {unknown} reference @param {string | URL} [base] */
function parseUrl(reference, base) {
  try {
    return new URL(String(reference), base);
  } catch {
    return null;
  }
}

/** @param {object} owner @param {string} name @returns {(this: unknown) => any} */
function getterOf(owner, name) {
  return /** @type {any} */ (Object.getOwnPropertyDescriptor(owner, name)).get;
}

// Taken before they are replaced, for the runtime's own use.
const real = {
  getAttribute: Element.prototype.getAttribute,
  setAttribute: Element.prototype.setAttribute,
  appendChild: Node.prototype.appendChild,
  querySelectorAll: Document.prototype.querySelectorAll,
  anchorHref: getterOf(HTMLAnchorElement.prototype, "href"),
  contentWindow: getterOf(HTMLIFrameElement.prototype, "contentWindow"),
  open: window.open.bind(window),
  fetch: window.fetch.bind(window),
  Worker: window.Worker,
};

const ownTag = /** @type {HTMLScriptElement} */ (document.currentScript);
const copyRoot = new URL("..", ownTag.src).href;
let declaredBase = ownTag.dataset.base;
