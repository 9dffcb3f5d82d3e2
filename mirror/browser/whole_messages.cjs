// Loaded into Playwright's driver, which copies all that it has of a message each time 64 KB more
// arrive. That takes 45 seconds for a 60 MB file, so the pieces are handed to it joined.
const CLOSING_BRACE = 0x7d; // Messages are JSON. If one ends otherwise, the timer sends it on.
const PATIENCE_MS = 100;

const emit = process.stdin.emit.bind(process.stdin);
const pieces = [];
let timer;

function flush() {
  if (pieces.length) emit("data", Buffer.concat(pieces.splice(0)));
}

process.stdin.emit = (event, ...values) => {
  if (event !== "data") return emit(event, ...values);
  clearTimeout(timer);
  pieces.push(values[0]);
  if (values[0].at(-1) === CLOSING_BRACE) flush();
  else timer = setTimeout(flush, PATIENCE_MS);
  return true;
};
