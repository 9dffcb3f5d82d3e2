// On a host with no rules, the page at a path sends each query on to the page that answers it.

/** @param {Record<string, string>} targets By query. The empty one stands for any other. */
function mirrorForward(targets) {
  const plain = (/** @type {string} */ query) => {
    const pairs = [...new URLSearchParams(query)];
    return JSON.stringify(pairs.filter(([name]) => !/^(utm_|fbclid$|gclid$)/.test(name)).sort());
  };
  const wanted = plain(location.search);
  const target = targets[Object.keys(targets).find((query) => plain(query) === wanted) ?? ""];
  if (target) location.replace(target.includes("#") ? target : target + location.hash);
}
