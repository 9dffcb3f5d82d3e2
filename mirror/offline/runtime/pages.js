// `fetch(page)`, with no second copy of each page: a hidden frame opens it and posts its text back.

const SOURCE_FRAME = "mirror-source";
const SOURCE_PATIENCE = 30_000;
const FRAMES_AT_ONCE = 4;

/** @type {Promise<unknown>[]} */
const frameLanes = Array(FRAMES_AT_ONCE).fill(Promise.resolve());

/** @param {Entry} entry @returns {Promise<Content>} */
function pageContent(entry) {
  const result = (frameLanes.shift() ?? Promise.resolve()).then(() => readInFrame(entry));
  frameLanes.push(result.catch(() => {}));
  return result;
}

/** @param {Entry} entry @returns {Promise<Content>} */
function readInFrame(entry) {
  const frame = document.createElement("iframe");
  const done = new AbortController();
  /** @type {Promise<Content>} */
  const content = new Promise((resolve, reject) => {
    const receive = (/** @type {MessageEvent} */ event) => {
      if (event.source !== frame.contentWindow) return;
      event.stopImmediatePropagation();
      resolve({ type: "text/html; charset=utf-8", text: event.data });
    };
    addEventListener("message", receive, { capture: true, signal: done.signal });
    setTimeout(() => reject(new TypeError(`Failed to fetch ${entry.url}`)), SOURCE_PATIENCE);
  });
  frame.name = SOURCE_FRAME;
  frame.style.display = "none";
  real.setAttribute.call(frame, "src", fileOf(entry));
  real.appendChild.call(document.documentElement, frame);
  return content.finally(() => {
    done.abort();
    frame.remove();
  });
}

/** In such a frame, the rest of the page is read as text, so that none of it loads or runs. */
function sendOwnSource() {
  const opening = document.documentElement.outerHTML.replace(/<\/head>.*/s, "");
  document.write("<plaintext>");
  addEventListener("DOMContentLoaded", () => {
    const rest = document.querySelector("plaintext")?.textContent ?? "";
    const page = new DOMParser().parseFromString(`<!doctype html>${opening}${rest}`, "text/html");
    for (const element of page.querySelectorAll(WITH_URLS)) {
      for (const { name, value } of element.attributes) {
        const role = roleOf(element.localName, name);
        const given = keepsGiven(name, role) ? (element.getAttribute(GIVEN) ?? value) : null;
        if (given !== null) element.setAttribute(name, given);
        else if (role === "srcset") element.setAttribute(name, mapSrcset(value, asWrittenOnSite));
        else if (role === "link" || role === "asset")
          element.setAttribute(name, asWrittenOnSite(value));
      }
      element.removeAttribute(GIVEN);
    }
    parent.postMessage(`<!doctype html>${page.documentElement.outerHTML}`, "*");
  });
}
