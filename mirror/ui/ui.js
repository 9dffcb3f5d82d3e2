// Keeps the page current, and shows the command that matches a form. The rest is plain HTML.
"use strict";

const BUSY_PAUSE = 500;
const IDLE_PAUSE = 3000;

/**
 * Make one node like another, in place, so that the focus and a click under way survive.
 * @param {Node} old
 * @param {Node} fresh
 */
function morph(old, fresh) {
  if (old instanceof HTMLOutputElement) return; // This script fills it.
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const wanted = new Set([...fresh.childNodes].map(identity));
  for (const child of Array.from(old.childNodes)) if (!wanted.has(identity(child))) child.remove();
  let at = old.firstChild;
  for (const child of Array.from(fresh.childNodes)) {
    let match = at;
    while (match && identity(match) !== identity(child)) match = match.nextSibling;
    if (match instanceof Text && match !== at) match = null;
    if (match === at && at) at = at.nextSibling;
    else old.insertBefore(match ?? child, at);
    if (match) morph(match, child);
  }
  while (at) {
    const next = at.nextSibling;
    at.remove();
    at = next;
  }
}

/**
 * A button that does something else is another button, or a click could land on the wrong one.
 * @param {Node} node
 */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  return [node.nodeName, node.id, node.getAttribute("formaction")].join(" ");
}

/** @param {string} address */
async function refresh(address) {
  const response = await fetch(address).catch(() => null);
  if (response?.status === 404) location.assign(document.body.dataset.top ?? "");
  document.getElementById("stopped")?.toggleAttribute("hidden", response?.ok);
  if (!response?.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const old = document.getElementById(fresh.id);
    if (old) morph(old, fresh);
  }
}

/** @param {string} address */
async function keepCurrent(address) {
  for (;;) {
    const pause = document.querySelector("[data-busy]") ? BUSY_PAUSE : IDLE_PAUSE;
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (!document.hidden) await refresh(address).catch(reportError);
  }
}

/** @param {HTMLFormElement} form */
function showCommand(form) {
  const output = form.querySelector("output");
  const options = form.querySelector("details.terminal");
  let latest = 0;
  async function show() {
    if (!output || !options?.hasAttribute("open")) return;
    const asked = ++latest;
    const body = new FormData(form);
    const response = await fetch(form.dataset.command ?? "", { method: "POST", body });
    const text = await response.text();
    if (asked !== latest) return;
    output.classList.toggle("refused", !response.ok);
    output.textContent = text;
  }
  form.addEventListener("input", show);
  options?.addEventListener("toggle", show);
}

for (const form of document.forms) {
  if (form.dataset.command) showCommand(form);
  // The first search of a copy builds its index, which can take a while.
  form.addEventListener("submit", () => form.classList.add("sent"));
  addEventListener("pageshow", () => form.classList.remove("sent"));
}
if (document.body.dataset.address) keepCurrent(document.body.dataset.address);
