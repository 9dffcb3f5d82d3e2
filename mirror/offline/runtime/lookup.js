// Which saved response may answer an address that is not saved just as it is spelled.
//
// This is `policy/matching.py` in JavaScript, and that file explains the rules. One table of cases
// tests both, so change them together.

/** @typedef {"page" | "asset" | "data"} Purpose */
/** @typedef {Map<string, string>} Query */

const TRACKING = new RegExp(patterns.tracking, "i");
const VERSION = new RegExp(patterns.version, "i");
const SIZE_NAME = new RegExp(patterns.sizeName, "i");
const SIZE_IN_PATH = new RegExp(patterns.sizeInPath, "gi");
const FILE_ENDING = new RegExp(patterns.file, "i");
const IMAGE_FILE = new RegExp(patterns.picture, "i");
const INDEX_ENDING = new RegExp(patterns.index, "i");
const CLOCK_SLACK = 3600;
const RESERVED = "#%&+/;=?";
const EXCHANGE = "__mirror.";
const EXCHANGE_HEADER = `${EXCHANGE}header.`;

/** @type {Map<string, Row[]>} */
const rowsByStem = new Map();
/** @type {Map<string, Row>} The largest saved size of each picture. */
const rowsByPicture = new Map();
let indexedRows = 0;

/** @param {string} text @param {string} [keeping] */
function unescaped(text, keeping = "") {
  return text.replace(/%([0-9a-f]{2})/gi, (escape, code) => {
    const plain = String.fromCharCode(parseInt(code, 16));
    return keeping.includes(plain) ? escape.toUpperCase() : plain;
  });
}

/** @param {string} key */
function pathOf(key) {
  return unescaped(key.split("?")[0], RESERVED);
}

/** @param {string} key */
function stemOf(key) {
  return pathOf(key).replace(INDEX_ENDING, "");
}

/** @param {string} key @returns {Query} */
function parametersOf(key) {
  const [, query = ""] = key.split(/\?(.*)/s);
  const found = new Map();
  for (const part of query.replaceAll("+", " ").split("&").filter(Boolean)) {
    const pair = part.includes("=") ? part.split(/=(.*)/s) : ["", part];
    const [name, value] = pair.map((each) => unescaped(each));
    found.set(name, found.has(name) ? `${found.get(name)}\n${value}` : value);
  }
  return found;
}

/** @param {string} name @param {string} value */
function holdsClock(name, value) {
  if (/^(\d{10}(\.\d+)?|\d{13})$/.test(value)) {
    if (name === "_") return true;
    const seconds = value.split(".")[0].length > 10 ? Number(value) / 1000 : Number(value);
    return Math.abs(seconds - Date.now() / 1000) < CLOCK_SLACK;
  }
  const moment = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.exec(value)?.[0].replace(" ", "T");
  if (moment) {
    const isNow = (/** @type {string} */ each) => Math.abs(Date.parse(each) - Date.now()) < CLOCK_SLACK * 1000;
    return isNow(moment) || isNow(`${moment}Z`);
  }
  return /^0\.\d{10,}$/.test(value);
}

/**
 * @param {string} name
 * @param {Query} asked
 * @param {Query} stored
 * @param {Row} row
 * @param {Purpose} purpose
 */
function isHarmless(name, asked, stored, row, purpose) {
  const { significant = [], varying = [], clocks = [], callback } = factsOf(row);
  if (TRACKING.test(name) || varying.includes(name) || name === callback) return true;
  const wasClock = !stored.has(name) || clocks.includes(name);
  if (wasClock && (!asked.has(name) || holdsClock(name, asked.get(name) ?? ""))) return true;
  if (significant.includes(name)) return false;
  if (name.startsWith(EXCHANGE_HEADER)) return !stored.has(name);
  if (name.startsWith(EXCHANGE)) return false;
  const isLenient = purpose !== "data" || isStatic(row);
  if (!stored.has(name) && isLenient) return true;
  if (!FILE_ENDING.test(pathOf(row[0])) || !VERSION.test(name)) return false;
  return isLenient || !(stored.has(name) && asked.has(name));
}

/** What all the sizes of one picture share. @param {string} key */
function pictureOf(key) {
  const rest = [...parametersOf(key)]
    .filter(([name]) => !(SIZE_NAME.test(name) || VERSION.test(name) || TRACKING.test(name)))
    .map(([name, value]) => `${name}=${value}`);
  return `${pathOf(key).replace(SIZE_IN_PATH, "")}?${rest.sort().join("&")}`;
}

/** @param {string} key */
function pictureSize(key) {
  const named = [...parametersOf(key)].filter(([name]) => SIZE_NAME.test(name));
  const sizes = [...(pathOf(key).match(SIZE_IN_PATH) ?? []), ...named.map(([, value]) => value)];
  const numbers = sizes.join(" ").match(/[0-9]{1,9}/g);
  return numbers ? Math.max(...numbers.map(Number)) : Infinity;
}

/** @param {Row} row @param {Row} rival */
function isLarger([key], [rival]) {
  const [size, rivalSize] = [pictureSize(key), pictureSize(rival)];
  return size === rivalSize ? key > rival : size > rivalSize;
}

/** Most pages never need these indexes, so a row joins them only when one does. */
function indexNewRows() {
  if (indexedRows === rowsByKey.size) return;
  for (const row of [...rowsByKey.values()].slice(indexedRows)) {
    const stem = stemOf(row[0]);
    if (!rowsByStem.has(stem)) rowsByStem.set(stem, []);
    rowsByStem.get(stem)?.push(row);
    if (!IMAGE_FILE.test(entryOf(row)?.path ?? "")) continue;
    const rival = rowsByPicture.get(pictureOf(row[0]));
    if (!rival || isLarger(row, rival)) rowsByPicture.set(pictureOf(row[0]), row);
  }
  indexedRows = rowsByKey.size;
}

/** The nearest row whose differences can be overlooked. @param {string} key @param {Purpose} purpose */
function bestRow(key, purpose) {
  indexNewRows();
  const [asked, path] = [parametersOf(key), pathOf(key)];
  /** @type {{row: Row, distance: number} | undefined} */
  let best;
  for (const row of rowsByStem.get(stemOf(key)) ?? []) {
    const stored = parametersOf(row[0]);
    const names = [...new Set([...asked.keys(), ...stored.keys()])].filter(
      (name) => asked.get(name) !== stored.get(name),
    );
    if (!names.every((name) => isHarmless(name, asked, stored, row, purpose))) continue;
    const distance = names.length * 2 + Number(pathOf(row[0]) !== path);
    const isNearer = !best || distance < best.distance;
    if (isNearer || (distance === best?.distance && row[0] < best.row[0])) best = { row, distance };
  }
  return best?.row;
}

/** The saved response that answers a URL. @param {URL} url @param {Purpose} purpose */
function resolve(url, purpose) {
  if (!isWeb(url)) return null;
  const key = keyOf(url) + url.search;
  const row = rowsByKey.get(key) ?? bestRow(key, purpose);
  return entryOf(row ?? (purpose === "asset" ? rowsByPicture.get(pictureOf(key)) : undefined));
}

/** @param {URL} url @param {boolean} [asLink] */
function entryFor(url, asLink = false) {
  return resolve(url, asLink ? "page" : "asset");
}
