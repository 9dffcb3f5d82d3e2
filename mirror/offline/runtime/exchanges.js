// A script's request as one URL. This is `urls/exchanges.py` in JavaScript, and that file explains it.

/** @typedef {{method: string, headers: [string, string][], body?: Uint8Array}} Sent */
/** @typedef {[string, string]} Pair */

const BROWSERS_HEADER = new RegExp(patterns.browsersHeader);
const PASSING_HEADER = new RegExp(patterns.passingHeader);
const GRAPH_QUERY = new RegExp(patterns.graphQuery);
const GRAPH_MUTATION = new RegExp(patterns.graphMutation);
const LONGEST_VALUE = 40;
const MOST_FIELDS = 40;
const DEEPEST = 32;
/** @type {Sent} */
const PLAIN_GET = { method: "GET", headers: [] };

/** The URL under which the answer to a request is filed. @param {URL} url @param {Sent} sent */
function exchangeUrl(url, sent) {
  /** @type {Pair[]} */
  const pairs = isRead(sent) ? [] : [[`${EXCHANGE}method`, sent.method], ...bodyPairs(sent)];
  for (const [name, value] of sent.headers) {
    if (BROWSERS_HEADER.test(name) || (name === "accept" && value === "*/*")) continue;
    pairs.push([EXCHANGE_HEADER + name, PASSING_HEADER.test(name) ? "" : checksum(utf8(value))]);
  }
  const parts = [url.search.slice(1), ...pairs.map((pair) => pair.map(escaped).join("="))];
  const filed = new URL(url);
  if (pairs.length) filed.search = parts.filter(Boolean).join("&");
  return filed;
}

/** @param {Sent} sent */
function isRead({ method }) {
  return method === "GET" || method === "HEAD";
}

/** @param {Sent} sent @returns {Pair[]} */
function bodyPairs({ headers, body = new Uint8Array() }) {
  const type = (new Map(headers).get("content-type") ?? "").toLowerCase();
  if (type.startsWith("multipart/")) return [[`${EXCHANGE}kind`, "form"]];
  const fields = fieldsOf(new TextDecoder().decode(body), type);
  const documents = fields.filter(([name]) => /(^|\.)(query)?$/.test(name));
  /** @type {Pair[]} */
  const pairs = [];
  if (fields.some(([, value]) => GRAPH_MUTATION.test(value))) {
    pairs.push([`${EXCHANGE}kind`, "mutation"]);
  } else if (documents.length && documents.every(([, value]) => GRAPH_QUERY.test(value))) {
    pairs.push([`${EXCHANGE}kind`, "query"]);
  }
  if (fields.length > MOST_FIELDS || !fields.length) {
    return body.length ? [...pairs, [`${EXCHANGE}body`, checksum(body)]] : pairs;
  }
  for (const [name, value] of fields) {
    const data = utf8(value);
    pairs.push([`${EXCHANGE}body${name}`, data.length <= LONGEST_VALUE ? value : checksum(data)]);
  }
  return pairs;
}

/** @param {string} text @param {string} type @returns {Pair[]} */
function fieldsOf(text, type) {
  try {
    return leavesOf(JSON.parse(text), "", 0);
  } catch {
    if (!type.startsWith("application/x-www-form-urlencoded")) return text ? [["", text]] : [];
    return [...new URLSearchParams(text)].map(([name, value]) => [`.${name}`, value]);
  }
}

/** @param {any} value @param {string} name @param {number} depth @returns {Pair[]} */
function leavesOf(value, name, depth) {
  if (depth > DEEPEST) throw new RangeError("The body is nested too deeply");
  if (typeof value !== "object" || value === null) return [[name, String(value)]];
  const parts = Object.keys(value).sort();
  return parts.flatMap((part) => leavesOf(value[part], `${name}.${part}`, depth + 1));
}

/** @param {string} text */
function utf8(text) {
  return new TextEncoder().encode(text);
}

/** @param {Uint8Array} data */
function checksum(data) {
  return `${crc32(data).toString(16)}-${data.length}`;
}

/** @param {string} text */
function escaped(text) {
  const plain = encodeURIComponent(new TextDecoder().decode(utf8(text)));
  return plain.replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** A Request gives a body's bytes and type as a browser would send them. @param {Request} request @returns {Promise<Sent>} */
async function sentBy(request) {
  const sent = { method: request.method, headers: [...request.headers] };
  return isRead(sent) ? sent : { ...sent, body: new Uint8Array(await request.arrayBuffer()) };
}
