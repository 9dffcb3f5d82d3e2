// Whether a reader would see anything.
(() => {
  const body = document.body ?? document.documentElement;
  if (!body || !body.checkVisibility({ opacityProperty: true })) return false;
  const drawn = "img, svg, canvas, video, audio, iframe, frame, embed, object, input, button";
  const hasArea = (/** @type {Element} */ element) => element.getBoundingClientRect().height > 0;
  const isDrawn = (/** @type {Element} */ element) =>
    element.matches(drawn) ||
    element.shadowRoot?.childElementCount ||
    getComputedStyle(element).backgroundImage !== "none";
  return (
    Boolean((body.innerText ?? body.textContent).trim()) ||
    [body, ...body.querySelectorAll("*")].some((element) => isDrawn(element) && hasArea(element))
  );
})();
