// Explains the URL in the fragment. Anyone can write a fragment, so it is checked and stays text.
"use strict";
{
  /** @typedef {[text: string, flags: string | null, canAdd: boolean]} Reason */

  /** @param {string} selector */
  const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
  /** @type {{domain: string, signedIn: boolean, known: [Reason, string[]][], unknown: Reason, saved: string[][]}} */
  const facts = JSON.parse(part("#facts").textContent ?? "");
  const isWindows = navigator.userAgent.includes("Windows");

  /** @param {string} word */
  function quoted(word) {
    if (/^[\w./:=@+-]+$/.test(word)) return word;
    return isWindows ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
  }

  /** Where the copy is now, which is not always where it was made. */
  function folder() {
    if (location.protocol !== "file:") return "DIR";
    const { host, pathname } = new URL("..", location.href);
    const path = (host && `//${host}`) + decodeURIComponent(pathname).slice(0, -1);
    return quoted(path.replace(/^\/(?=[a-z]:)/i, ""));
  }

  /** @param {string} selector @param {string | false} command */
  function offer(selector, command) {
    part(selector).hidden = !command;
    part(`${selector} pre`).textContent = command || "";
  }

  function explain() {
    const address = location.hash.slice(1);
    const url = /^https?:/.test(address) && URL.canParse(address) ? new URL(address) : null;
    if (!url) return;
    part("#live").hidden = false;
    Object.assign(part("#live a"), { href: url.href, textContent: url.href });
    if (location.search === "?form") {
      part("h1").textContent = "This form cannot be sent from a copy";
      part("#why").textContent = "A form needs the site's own server. Nothing was sent.";
      return;
    }
    if (url.host.replace(/^www\./, "") !== facts.domain) {
      part("h1").textContent = "This page is on the web";
      part("#why").textContent = "It belongs to another website, so it is not in the copy.";
      return;
    }
    // Browsers escape a few characters that the crawl does not.
    const target = unescape(url.pathname + url.search);
    const [, file] = facts.saved.find(([each]) => unescape(each) === target) ?? [];
    if (file) {
      location.replace(file.includes("#") ? file : file + url.hash);
      return;
    }
    const known = facts.known.find(([, targets]) => targets.some((each) => unescape(each) === target));
    const [text, flags, canAdd] = known?.[0] ?? facts.unknown;
    part("#why").textContent = text;
    // PowerShell would read these two even inside quotes.
    const wanted = (url.origin + url.pathname + url.search).replace(/[$`]/g, (sign) =>
      isWindows ? encodeURIComponent(sign) : sign,
    );
    offer("#one", canAdd && `mirror --page -nH -P ${folder()} ${quoted(wanted)}`);
    offer("#all", flags !== null && `mirror update ${folder()} ${flags}`.trim());
    part("#login").hidden = !(facts.signedIn && (canAdd || flags !== null));
  }

  part("#back").hidden = history.length < 2;
  part("#back").addEventListener("click", (event) => {
    event.preventDefault();
    history.back();
  });
  addEventListener("hashchange", explain);
  explain();
}
