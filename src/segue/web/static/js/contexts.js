// The form that picks part of the log. Each control is named after its key in the address.

import { LOG_KEYS, query, set } from "./address.js";
import { $, capital, fill, h } from "./dom.js";

const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const FADING = [["", "Never"], ["30", "Within months"], ["365", "Within years"], ["1825", "Slowly"]];

export function drawContexts(values, others) {
  const text = (label, name, placeholder) =>
    h("label", { class: "field" }, label,
      h("input", { name, placeholder, autocomplete: "off", list: values[name] && `values-${name}` }),
      values[name] && h("datalist", { id: `values-${name}` }, values[name].slice(0, 200).map((value) => h("option", { value }))));
  const known = (label, name, placeholder) => values[name]?.length && text(label, name, placeholder);
  const toggles = (legend, name, choices) =>
    h("fieldset", {}, h("legend", {}, legend),
      choices.map((value) => h("label", { class: "chip" }, h("input", { class: "unseen", type: "checkbox", name, value }), h("span", {}, capital(value)))));

  fill($("contexts"),
    text("From", "since", "2024-06"),
    text("To", "until", "2025"),
    values.near.length && [text("Near", "near", "a town"), text("Within", "radius", "10 km")],
    known("With", "person", "a person"),
    known("At", "event", "an event"),
    known("Filed under", "category", "a category"),
    h("label", { class: "field" }, "Old tastes fade", h("select", { name: "half_life" }, FADING.map(([value, label]) => h("option", { value }, label)))),
    h("div", { class: "toggles" },
      toggles("Days", "weekday", WEEKDAYS),
      values.kind.length > 1 && toggles("Kinds", "kind", values.kind),
      values.source.length > 1 && toggles("Sources", "source", values.source),
      others.length && toggles("Together with", "with", others)));
  $("contexts").onsubmit = (event) => event.preventDefault();
  $("contexts").onchange = ({ target: { name } }) => set({ [name]: new FormData($("contexts")).getAll(name) });
  showContexts();
}

export function showContexts() {
  const now = query();
  for (const control of $("contexts").querySelectorAll("[name]")) {
    if (control.type === "checkbox") control.checked = now.has(control.name, control.value);
    else control.value = now.get(control.name) ?? "";
  }
  $("clear-context").hidden = !LOG_KEYS.some((key) => now.has(key));
}

export const clearContexts = () => set(Object.fromEntries(LOG_KEYS.map((key) => [key, null])));
