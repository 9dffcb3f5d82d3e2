// The one global. Adapted scripts, sidecars and the table of files call it.

/** @param {string} origin @param {string} lines */
function startRuntime(origin, lines) {
  Object.assign(saved, { origin, lines });
  // A framework that takes over the document expects to find only its own tags. The policy stays.
  ownTag.previousElementSibling?.remove();
  ownTag.remove();
  document.currentScript?.remove();
  if (window.name === SOURCE_FRAME) return sendOwnSource();
  installGuide();
  if (leaveForOwnFile()) return;
  installModules();
  installMarkup();
  installElements();
  installStyles();
  installHistory();
  installFetch();
  installXhr();
  installQuiet();
  Object.assign(window, { Worker: OfflineWorker });
}

Object.defineProperty(window, "__mirror", {
  value: {
    start: startRuntime,
    sidecar: delivered.set.bind(delivered),
    at: locationFor,
    to: locationValue,
    scope: locationScope,
    importer,
    meta: importMeta,
  },
});
