// A large copy's table comes in shards. Until a URL's has arrived, nothing is known of the URL.

/** @type {Map<number, Promise<void>>} */
const shardLoads = new Map();
/** @type {Set<number>} */
const loadedShards = new Set();

/** @param {string | Uint8Array} data */
function crc32(data) {
  let crc = -1;
  for (const byte of typeof data === "string" ? new TextEncoder().encode(data) : data) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** The shards that are still to come, of those that could list a URL. @param {URL | null} url */
function shardsAwaited(url) {
  if (!saved.shards || !url || !isWeb(url) || rowsByKey.has(keyOf(url) + url.search)) return [];
  const stem = stemOf(keyOf(url));
  const keys = saved.crowded.includes(stem) ? [`${stem}?`, stem + (url.search || "?")] : [stem];
  return keys.map((key) => crc32(key) % saved.shards).filter((each) => !loadedShards.has(each));
}

/** Whether `entryFor` can tell if a URL is saved. @param {URL | null} url */
function isKnown(url) {
  return !shardsAwaited(url).length;
}

/** @param {URL | null} url */
function whenKnown(url) {
  const load = (/** @type {number} */ number) => {
    if (!shardLoads.has(number)) {
      const loading = runScript(`${copyRoot}_mirror/table/${number}.js`).catch(console.error);
      shardLoads.set(
        number,
        loading.then(() => void loadedShards.add(number)),
      );
    }
    return shardLoads.get(number);
  };
  return Promise.all(shardsAwaited(url).map(load));
}

/** Each page says what it is, so that opening it takes no shard. */
function addOwnRow() {
  const paths = pathsOfFile(new URL(location.href));
  const path = paths.find((each) => /\.x?html?$/i.test(each)) ?? paths[0];
  if (saved.shards && path) addRows([ownTag.dataset.url, path, "p+", ""].join("\t"));
}

/** For what cannot wait for a shard: most files are named as their URLs are. @param {URL} url */
function likelyFile(url) {
  const isPlain = isOwn(url) && !url.search && /\.\w+$/.test(url.pathname);
  return saved.shards && isPlain ? copyRoot + url.pathname.slice(1) + url.hash : null;
}

let sweepTimer = 0;

/** Markup and styles that were translated too early get another try. @param {URL} url */
async function retryWhenKnown(url) {
  await whenKnown(url);
  sweepTimer ||= setTimeout(() => {
    sweepTimer = 0;
    const waiting = `[src^="${UNAVAILABLE}"], [href^="${UNAVAILABLE}"], [poster^="${UNAVAILABLE}"]`;
    for (const element of real.querySelectorAll.call(document, waiting)) {
      for (const { name, value } of element.attributes) {
        const target =
          value.startsWith(UNAVAILABLE) && assetTarget(value.slice(UNAVAILABLE.length));
        if (target && target !== value) real.setAttribute.call(element, name, target);
      }
    }
    fixStylesWithin(document.documentElement);
  });
}
