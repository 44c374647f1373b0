// What stands around every screen: the masthead, the footer, the toast and the dialog.

import { undo } from "../core/actions.js";
import { h } from "../core/dom.js";
import { state, update } from "../core/state.js";
import { closeDialog, icon, message } from "./controls.js";

const system = matchMedia("(prefers-color-scheme: dark)");
system.addEventListener("change", () => update());
const isDark = () => (state.theme ? state.theme === "dark" : system.matches);

/** Colours follow the system until the person chooses others. */
function switchTheme() {
  if (isDark() === system.matches) localStorage.theme = isDark() ? "light" : "dark";
  else delete localStorage.theme;
  update({ theme: localStorage.theme });
}

export function masthead(screens, person) {
  const link = (path, properties, ...children) =>
    h(
      "a",
      { href: path + location.search, "aria-current": path === location.pathname ? "page" : null, ...properties },
      children,
    );
  const sections = Object.entries(screens).filter(([, screen]) => screen.symbol);
  return h(
    "header",
    { class: "masthead" },
    h("a", { class: "skip", href: "#main" }, "Skip to the content"),
    h(
      "a",
      { class: "brand", href: "/" },
      h("img", { src: "/static/icon.svg", alt: "", width: 30, height: 30 }),
      "Segue",
    ),
    h(
      "nav",
      { "aria-label": "Sections" },
      sections.map(([path, { title, symbol }]) => link(path, {}, icon(symbol), title)),
    ),
    link(
      "/people",
      { class: "chip person", "aria-label": person?.name ? `Signed in as ${person.name}` : null },
      icon("person"),
      h("span", {}, person?.name ?? "Sign in"),
    ),
    h(
      "button",
      { class: "round", "aria-label": "Dark colours", "aria-pressed": isDark(), onclick: switchTheme },
      icon("theme"),
    ),
  );
}

export const offline = () =>
  h(
    "div",
    { class: "offline", role: "alert" },
    state.offline && h("p", {}, "Segue is not answering. This page will carry on by itself when it is back."),
  );

export function colophon(about) {
  const notes = [
    about?.starter && [
      "This is the small, model-written starter catalogue. ",
      h("a", { href: "/catalogues" }, "Get the full one."),
    ],
    about?.stale && "The data has changed since these lists were built.",
  ];
  return h(
    "footer",
    { class: "colophon" },
    h("p", {}, notes),
    h("a", { href: "/api/v1/openapi.json", target: "_blank" }, "API"),
  );
}

export function toast() {
  const { working, toast: told, undoable } = state;
  const canUndo = told?.undoable && told.undoable === undoable.at(-1);
  return h(
    "div",
    { role: "status" },
    working && h("div", { class: "toast working" }, h("p", {}, working)),
    !working &&
      told &&
      h(
        "div",
        { class: "toast" },
        h("p", {}, message(told.text)),
        canUndo && h("button", { onclick: undo, "aria-keyshortcuts": "Control+Z Meta+Z" }, "Undo"),
      ),
  );
}

export const dialog = () =>
  h(
    "dialog",
    {
      modal: Boolean(state.dialog),
      "aria-labelledby": "dialog-title",
      onclose: ({ target }) => target.open || closeDialog(),
      onclick: ({ target, currentTarget }) => target === currentTarget && closeDialog(),
    },
    state.dialog?.(),
  );
