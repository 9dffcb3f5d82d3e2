// A page's script may reach into an SVG that it embeds. file:// forbids that, but a blank frame has
// its parent's origin. So such an SVG is drawn in a blank frame, from its sidecar.

const EMBEDDING = "object, embed, iframe";

/** @type {WeakMap<EventTarget, {text: string, url: string}>} */
const drawings = new WeakMap();

/** @param {Element} element */
function embedBlank(element) {
  const name = element.localName === "object" ? "data" : "src";
  const given = attributeOnSite(element, name) ?? "";
  const file = parseUrl(real.getAttribute.call(element, name), location.href);
  const entry = file && entryOfFile(file);
  const content = entry && mayRead(entry) && earlyContent(entry);
  if (!content || !content.text || !content.type.startsWith("image/svg")) return;
  drawings.set(element, { text: content.text, url: entry.url });
  remember(element, name, given, "about:blank");
  if (element.localName !== "iframe") real.setAttribute.call(element, "type", "text/html");
  real.setAttribute.call(element, name, "about:blank");
  element.parentNode?.insertBefore(element, element.nextSibling); // Only a new frame has our origin.
}

/** An <embed> has no `contentDocument`. @param {EventTarget} element */
function blankDocumentOf(element) {
  const frames = Array.from({ length: window.length }, (_, index) => window[index]);
  return frames.find((frame) => !isStranger(frame) && frame.frameElement === element)?.document;
}

/** Runs before the page's own listeners hear that the frame has loaded. @param {Event} event */
function draw(event) {
  const element = /** @type {HTMLElement} */ (event.target);
  const drawing = drawings.get(element);
  if (!drawing) return;
  const inner = blankDocumentOf(element);
  if (!inner) return event.stopImmediatePropagation(); // The file has loaded, and the blank is to come.
  const svg = inner.createRange().createContextualFragment(drawing.text).querySelector("svg");
  if (!svg) return;
  for (const image of svg.querySelectorAll("image")) {
    image.href.baseVal = assetTarget(parseUrl(image.href.baseVal, drawing.url));
  }
  inner.replaceChild(svg, inner.documentElement);
  if (element.localName !== "iframe") takeSize(element, svg);
}

/** An SVG gives its element a size, where a page does not. @param {HTMLElement} element @param {SVGSVGElement} svg */
function takeSize(element, svg) {
  const box = svg.viewBox.baseVal;
  const hasSize = element.hasAttribute("width") || element.hasAttribute("height");
  if (!hasSize) element.setAttribute("width", svg.getAttribute("width") ?? "100%");
  if (box?.height) element.style.aspectRatio ||= `${box.width} / ${box.height}`;
  else if (!hasSize) element.setAttribute("height", svg.getAttribute("height") ?? "150");
  if (box?.height) svg.style.cssText += "width: 100%; height: 100%";
}

function installDrawings() {
  if (location.protocol !== "file:" || !early.size) return;
  const observer = new MutationObserver((records) => {
    for (const node of records.flatMap((record) => [...record.addedNodes])) {
      if (!(node instanceof Element)) continue;
      if (node.matches(EMBEDDING)) embedBlank(node);
      node.querySelectorAll(EMBEDDING).forEach(embedBlank);
    }
  });
  observer.observe(document, { childList: true, subtree: true });
  document.addEventListener("load", draw, true);
  for (const { prototype } of [HTMLObjectElement, HTMLEmbedElement, HTMLIFrameElement]) {
    patchMethod(prototype, "getSVGDocument", (original, self) =>
      drawings.has(self) ? blankDocumentOf(self) : original.call(self),
    );
  }
}
