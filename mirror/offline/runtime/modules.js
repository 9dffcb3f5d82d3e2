// ES modules, which file:// refuses: each is read from its sidecar and run from a blob.

const MODULE_TYPE = "mirror-module";
const SPECIFIER = /\/\*@mirror\*\/(?:"([^"]*)"|'([^']*)')/g;

/**
 * @typedef {object} Module
 * @property {string} url
 * @property {Content} content
 * @property {Map<string, Module>} imports
 * @property {Promise<unknown>} [ready] Settles once its direct imports are read.
 */

/** @type {Map<string, Promise<Module>>} */
const modulesByFile = new Map();
/** @type {Map<Module, string>} */
const blobUrls = new Map();
let cycleCount = 0;
/** @type {Record<string, string>} The names in cycles that no import map has yet. */
let unmapped = {};
/** @type {Promise<unknown>[]} */
const beingPrepared = [];
/** @type {Promise<unknown> | undefined} */
let cyclesLinked;

/** @param {string} specifier @param {string} base */
function resolveSpecifier(specifier, base) {
  const asUrl = (/** @type {string} */ text, /** @type {string} */ from) =>
    /^\.{0,2}\//.test(text) ? meant(text, from) : parseUrl(text) && meant(text, from);
  const name = asUrl(specifier, base)?.href ?? specifier;
  for (const table of importTables(base)) {
    const keys = Object.keys(table).sort((a, b) => b.length - a.length);
    for (const key of keys) {
      const wanted = asUrl(key, siteBase())?.href ?? key;
      if (name === wanted || (wanted.endsWith("/") && name.startsWith(wanted))) {
        return new URL(table[key] + name.slice(wanted.length), siteBase());
      }
    }
  }
  const url = parseUrl(name);
  if (!url) throw new TypeError(`Failed to resolve module specifier "${specifier}"`);
  return url;
}

/** The page's import maps that apply, most particular first. @param {string} base */
function importTables(base) {
  /** @type {Record<string, string>[]} */
  const tables = [];
  for (const script of document.querySelectorAll(
    "script[type=importmap], script[type=mirror-importmap]",
  )) {
    try {
      const { imports = {}, scopes = {} } = JSON.parse(script.textContent ?? "");
      const applying = Object.keys(scopes).filter((scope) =>
        base.startsWith(new URL(scope, siteBase()).href),
      );
      tables.push(...applying.sort((a, b) => b.length - a.length).map((s) => scopes[s]), imports);
    } catch {
      continue; // The browser has reported it.
    }
  }
  return tables;
}

/** @param {URL} url */
async function readModule(url) {
  await whenKnown(url);
  const entry = entryFor(url);
  if (!entry) missed(url, "script");
  if (!entry && isOwn(url)) routerLacks();
  if (!entry) throw new TypeError(`Failed to fetch dynamically imported module: ${url}`);
  let module = modulesByFile.get(entry.path);
  if (!module) {
    module = contentOf(entry).then((content) => ({ url: entry.url, content, imports: new Map() }));
    modulesByFile.set(entry.path, module);
  }
  return module;
}

/** Read all that a module imports. @param {Module} module @param {Set<Module>} [visited] */
async function readImports(module, visited = new Set()) {
  if (visited.has(module)) return module;
  visited.add(module);
  module.ready ??= Promise.all(
    [...(module.content.text ?? "").matchAll(SPECIFIER)].map(async ([, double, single]) => {
      const url = resolveSpecifier(double ?? single, module.url);
      if (isWeb(url)) module.imports.set(double ?? single, await readModule(url));
    }),
  );
  await module.ready;
  await Promise.all([...module.imports.values()].map((each) => readImports(each, visited)));
  return module;
}

/**
 * A URL that runs a module whose imports have been read.
 * @param {Module} root
 * @param {Map<Module, string>} urls The modules that have one already.
 * @param {(text: string, type: string) => string} publish
 */
function linkModules(root, urls, publish) {
  /** @type {Map<Module, string>} Modules on the way here, and their names if a cycle needs one. */
  const above = new Map();
  /** @param {Module} module @returns {string} */
  const visit = (module) => {
    const done = urls.get(module);
    if (done) return done;
    if (above.has(module)) {
      above.set(module, above.get(module) || `mirror-cycle-${cycleCount++}`);
      return above.get(module) ?? "";
    }
    above.set(module, "");
    const isScript = module.content.type.includes("javascript");
    const text = (module.content.text ?? "").replace(SPECIFIER, (whole, double, single) => {
      const target = module.imports.get(double ?? single);
      return target ? JSON.stringify(visit(target)) : whole;
    });
    const url = publish(
      text + (isScript ? `\n//# sourceURL=${module.url}` : ""),
      module.content.type,
    );
    urls.set(module, url);
    const name = above.get(module);
    if (name) unmapped[name] = url;
    return url;
  };
  return visit(root);
}

/**
 * A blob cannot name one that is made after it, so a cycle goes through an import map.
 * Firefox takes one such map, and only before any module has run, so there it has every cycle.
 */
async function mapCycles() {
  if (IS_FIREFOX) {
    const link = async (/** @type {string} */ key) =>
      runnableUrl(await readModule(new URL(urlOfKey(key))));
    await (cyclesLinked ??= Promise.allSettled([...saved.cyclic.map(link), ...beingPrepared]));
  }
  if (!Object.keys(unmapped).length) return;
  const script = document.createElement("script");
  script.type = "importmap";
  script.textContent = JSON.stringify({ imports: unmapped });
  unmapped = {};
  real.appendChild.call(document.head, script);
  script.remove();
}

/** @param {Module} module */
async function runnableUrl(module) {
  const publish = (/** @type {string} */ text, /** @type {string} */ type) =>
    URL.createObjectURL(new Blob([text], { type }));
  return linkModules(await readImports(module), blobUrls, publish);
}

/** Stands in for `import` in `import(...)`. @param {string | null} base */
function importer(base) {
  return async (/** @type {unknown} */ specifier, /** @type {any} */ options) => {
    const url = resolveSpecifier(String(specifier), base ?? siteBase());
    const source = isWeb(url) ? await runnableUrl(await readModule(url)) : url.href;
    await mapCycles();
    return import(source, options);
  };
}

/** @type {Map<string, object>} */
const metas = new Map();

/** Stands in for `import.meta`. @param {string | null} base */
function importMeta(base) {
  const url = base ?? siteBase();
  const resolve = (/** @type {string} */ specifier) => resolveSpecifier(specifier, url).href;
  if (!metas.has(url)) metas.set(url, { url, resolve });
  return metas.get(url);
}

const startedScripts = new WeakSet();

/** Read a `<script>`'s module now. The function that is returned runs it. @param {HTMLScriptElement} script */
function prepareModuleScript(script) {
  startedScripts.add(script);
  const source = attributeOnSite(script, "src");
  const read = async () => {
    const isInline = !source || source.startsWith("data:");
    const text = source && isInline ? await (await real.fetch(source)).text() : script.text;
    const content = { type: "text/javascript", text };
    if (isInline) return runnableUrl({ url: siteBase(), content, imports: new Map() });
    const url = meant(source);
    return url && isWeb(url) ? runnableUrl(await readModule(url)) : source;
  };
  const outcome = read().catch((error) => console.error(error));
  if (IS_FIREFOX && !cyclesLinked) beingPrepared.push(outcome);
  return async () => {
    const url = await outcome;
    await mapCycles();
    const ran = url
      ? await runScript(url, "module").then(
          () => true,
          () => false,
        )
      : false;
    if (source) script.dispatchEvent(new Event(ran ? "load" : "error"));
  };
}

/** Modules run before DOMContentLoaded and load, so hold those events back until ours have. */
function runPageModules() {
  const all = /** @type {NodeListOf<HTMLScriptElement>} */ (
    document.querySelectorAll(`script[type=${MODULE_TYPE}]`)
  );
  const runs = [...all].filter((script) => !startedScripts.has(script)).map(prepareModuleScript);
  if (!runs.length) return;
  /** @type {Event[]} */
  const held = [];
  let holding = true;
  for (const type of ["DOMContentLoaded", "load"]) {
    const hold = (/** @type {Event} */ event) => {
      if (!holding || event.target !== document) return;
      event.stopImmediatePropagation();
      held.push(event);
    };
    earlyListeners[type] = hold;
  }
  patchProperty(Document.prototype, "readyState", (self, state) =>
    holding && self === document ? "interactive" : state,
  );
  void (async () => {
    for (const run of runs) await run();
    holding = false;
    for (const { type } of held) {
      if (type === "load") document.dispatchEvent(new Event("readystatechange"));
      (type === "load" ? window : document).dispatchEvent(new Event(type, { bubbles: true }));
    }
  })();
}

/** @type {Record<string, (event: Event) => void>} */
const earlyListeners = {};

function installModules() {
  for (const type of ["DOMContentLoaded", "load"]) {
    addEventListener(type, (event) => earlyListeners[type]?.(event), true);
  }
  document.addEventListener("readystatechange", runPageModules, { once: true });
}
