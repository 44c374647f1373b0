// Building the page from elements and text nodes. No string is ever parsed as markup.

export const $ = (id) => document.getElementById(id);

const FOCUSABLE = "a[href], button, input, select, summary";
const present = (children) => children.flat(Infinity).filter(Boolean);

function build(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** `h("a", {href, onclick, "--line": colour}, "text", child)`. Empty children are left out. */
export const h = (tag, properties = {}, ...children) => build(document.createElement(tag), properties, children);

export const svg = (tag, properties = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

export const icon = (name) =>
  svg("svg", { class: "icon", "aria-hidden": "true" }, svg("use", { href: `#i-${name}` }));

/** Replace an element's children, and keep the keyboard's place among them. */
export function fill(element, ...children) {
  const place = [...element.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  element.replaceChildren(...present(children));
  if (place < 0) return;
  const controls = element.querySelectorAll(FOCUSABLE);
  (controls[Math.min(place, controls.length - 1)] ?? $("main")).focus({ preventScroll: true });
}

/** A choice that can be taken back. */
export const chip = (kind, symbol, label, remove) =>
  h("li", { class: `chip ${kind}` }, icon(symbol), h("span", {}, label),
    h("button", { "aria-label": `Remove ${label}`, onclick: remove }, icon("close")));

/** The server's messages put commands between backticks. */
export const message = (text) => text.split("`").map((part, n) => (n % 2 ? h("code", {}, part) : part));

export const problem = (error, retry) =>
  h("div", { class: "problem", role: "alert" }, h("p", {}, message(error.message)),
    retry && h("button", { onclick: retry }, "Try again"));

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const SPELLINGS = new Map([["imdb", "IMDb"], ["lastfm", "Last.fm"], ["listenbrainz", "ListenBrainz"], ["gpx", "GPX"], ["tv", "TV"]]);
export const capital = (text) => SPELLINGS.get(text) ?? text.charAt(0).toUpperCase() + text.slice(1);

/** One of the stylesheet's line colours. */
export const line = (number) => `var(--line-${number % 6})`;
