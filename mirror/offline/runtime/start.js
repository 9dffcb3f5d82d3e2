// The runtime: what lets a site's own scripts work in a copy that is opened from file://.
//
// The files of this folder are joined into one script, `_mirror/runtime.js`, which a page with
// scripts loads before any of its own. They share one scope, and `additions.py` gives their order.
//
// The site's scripts are made to believe that they run on the site. They read and write the site's
// URLs, while the document holds the copy's files, and the runtime translates at each crossing:
//
// - `table.js`, `lookup.js` and `shards.js` find the saved file for a URL, and `address.js` goes
//   both ways between the two.
// - `elements.js`, `markup.js`, `styles.js` and `selectors.js` translate attributes, HTML and CSS.
// - `history.js`, `routes.js` and `forms.js` give scripts the site's location, and take each
//   navigation to a file.
// - A browser lets no file read another, but it lets one run another as a script. So each file that
//   scripts read has a *sidecar*: a script that holds its content. `answers.js`, `modules.js` and
//   `workers.js` answer from those, and `exchanges.js` says under which URL a request is filed.
// - `frames.js`, `messages.js` and `drawings.js` work around each file being an origin of its own.
// - `quiet.js` and `trackers.js` stand in for what the copy leaves out, so that nothing waits for it.
//
// These always hold:
//
// - Nothing is asked of the network unless the reader follows a link. The page's
//   Content-Security-Policy enforces that, so a gap in the runtime cannot leak.
// - A request for what the copy lacks fails at once, and `mirror verify --browser` is told of it.
// - A script can read only what it could read on the site.
//
// This file has the one global, which adapted scripts, sidecars and the table of files call.

/** @param {string} origin @param {string} lines @param {object} facts */
function startRuntime(origin, lines, facts) {
  Object.assign(saved, { origin }, facts);
  addRows(lines);
  addOwnRow();
  // A framework that takes over the document expects to find only its own tags. The policy stays.
  ownTag.previousElementSibling?.remove();
  ownTag.remove();
  document.currentScript?.remove();
  if (window.name === SOURCE_FRAME) return sendOwnSource();
  installStorage();
  installGuide();
  if (leaveForOwnFile()) return;
  installModules();
  loadSheetsEarly();
  loadBlockingEarly();
  installDom(window);
  installSheets();
  installFrames();
  installMessages();
  installDrawings();
  installTimers();
  installTrackers();
  installAnswers();
  installForms();
  installRoutes();
  installHistory();
  installFetch();
  installXhr();
  installQuiet();
  Object.assign(window, { Worker: OfflineWorker });
  Reflect.get(window, "__mirrorStarted")?.(); // For `mirror verify`, if it is watching.
}

Object.defineProperty(window, "__mirror", {
  value: {
    start: startRuntime,
    list: addRows,
    sidecar: delivered.set.bind(delivered),
    at: locationFor,
    to: locationValue,
    scope: locationScope,
    origin: targetOrigin,
    code: adaptedCode,
    importer,
    meta: importMeta,
  },
});
