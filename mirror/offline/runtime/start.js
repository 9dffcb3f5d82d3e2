// The one global. Adapted scripts, sidecars and the table of files call it.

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
  installDom(window);
  installSheets();
  installFrames();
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
    importer,
    meta: importMeta,
  },
});
