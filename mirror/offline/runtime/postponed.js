// Attributes that cannot be set at once: the URL's shard is awaited, or an image's own bytes.

/** @type {WeakMap<Element, Map<string, {given: string, done: Promise<void>}>>} */
const postponed = new WeakMap();

/** What the browser should get, if finding that takes time. @param {Element} element @param {Role} role @param {string} given */
function laterTarget(element, role, given) {
  const tag = element.localName;
  if (role !== "asset" || !/^(img|iframe|frame|video|audio)$/.test(tag)) return null;
  const url = given.length < 4096 && given.trim() ? meant(given) : null;
  if (!url || (isKnown(url) && !(tag === "img" && isDrawn(entryFor(url))))) return null;
  return whenKnown(url).then(async () => {
    const entry = tag === "img" ? entryFor(url) : null;
    if (tag === "img" && !entry && showsOtherSize(element, url)) {
      return real.getAttribute.call(element, "src") ?? "";
    }
    const content = entry && isDrawn(entry) && (await contentOf(entry).catch(() => null));
    return content && content.base64
      ? `data:${content.type};base64,${content.base64}`
      : assetTarget(given);
  });
}

/** An image's other sizes may be in shards that never come. @param {Element} image @param {URL} url */
function showsOtherSize(image, url) {
  const given = real.getAttribute.call(image, GIVEN) ?? real.getAttribute.call(image, "src");
  const keys = [given && meant(given), url].map(
    (each) => each && pictureOf(keyOf(each) + each.search),
  );
  return keys[0] === keys[1];
}

/** A canvas or WebGL may read an image only if it is not from file://. @param {Entry | null} entry */
function isDrawn(entry) {
  return location.protocol === "file:" && !!entry?.sidecar && IMAGE_FILE.test(entry.path);
}

/** @param {Element} element @param {string} name @param {string} given @param {Promise<string>} target */
function postpone(element, name, given, target) {
  const waiting = postponed.get(element) ?? new Map();
  const done = target.then((written) => {
    if (waiting.get(name)?.done !== done) return;
    waiting.delete(name);
    remember(element, name, given, written);
    real.setAttribute.call(element, name, written);
  });
  postponed.set(element, waiting.set(name, { given, done }));
}

/** @param {Realm} realm */
function installImages({ HTMLImageElement: { prototype } }) {
  patchProperty(prototype, "complete", (self, value) => value && !postponed.get(self)?.size);
  patchMethod(prototype, "decode", async (original, self) => {
    await postponed.get(self)?.get("src")?.done;
    return original.call(self);
  });
}
