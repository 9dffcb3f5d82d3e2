// Selectors such as `a[href^="/docs"]` must see URLs as the site wrote them. css.py does the same.

// One that is not valid must stay so: jQuery falls back on its own engine when it is refused.
const URL_SELECTOR =
  /\[\s*(href|src)\s*([~|^$*]?=\s*(?!["']?(?:#|mailto|tel:|javascript))(?:"[^"]*"|'[^']*'|[a-z_][\w-]*)[\sis]*)\](?!:where)/gi;

/** @param {string} text A selector, or a style sheet. */
function translateSelectors(text) {
  if (!text.includes("[")) return text;
  return text.replace(/\bbase\[href\]/g, `base:is([href],[${GIVEN}])`).replace(
    URL_SELECTOR,
    (_, name, test) =>
      `:is([${GIVEN}${test}]:where([${name}]),[${name}${test}]:where(:not([${GIVEN}])))`,
  );
}

/** @param {Realm} realm */
function installSelectors({ Document, DocumentFragment, Element }) {
  for (const { prototype } of [Document, DocumentFragment, Element]) {
    for (const name of ["querySelector", "querySelectorAll", "matches", "closest"]) {
      patchMethod(prototype, name, (original, self, [selector]) =>
        original.call(self, translateSelectors(String(selector))),
      );
    }
  }
}
