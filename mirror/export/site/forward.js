// On a host with no rules, the page at a path sends each query on to the page that answers it.

/**
 * @param {object} settings
 * @param {Record<string, string>} settings.targets By query. The empty one stands for any other.
 * @param {string} settings.tracking A pattern for the names of parameters that only count visits.
 * @param {string[]} settings.searchFields The parameters that hold words to search for.
 * @param {string} settings.searchPage
 */
function mirrorForward({ targets, tracking, searchFields, searchPage }) {
  const ignored = new RegExp(`^(?:${tracking})$`, "i");
  const plain = (/** @type {string} */ query) => {
    const pairs = [...new URLSearchParams(query)];
    return JSON.stringify(pairs.filter(([name]) => !ignored.test(name)).sort());
  };
  const wanted = plain(location.search);
  const known = Object.keys(targets).find((query) => plain(query) === wanted);
  const parameters = new URLSearchParams(location.search);
  const field = searchFields.find((name) => parameters.has(name));
  if (known === undefined && field) {
    location.replace(`${searchPage}?${new URLSearchParams({ q: parameters.get(field) ?? "" })}`);
    return;
  }
  const target = targets[known ?? ""];
  if (target) location.replace(target.includes("#") ? target : target + location.hash);
}
