// A text box that suggests titles: an ARIA combobox over /search.

import { api, latest } from "./api.js";
import { badge } from "./catalogues.js";
import { fill, h, message } from "./dom.js";

let boxes = 0;

/** `pick` is given the chosen article or, with nothing highlighted, the text as typed. */
export function typeahead(input, pick, { subjectsFirst = false } = {}) {
  const list = h("ul", { id: `suggestions-${++boxes}`, class: "suggestions", role: "listbox", "aria-label": "Suggestions", tabindex: -1 });
  const attributes = { role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id, autocomplete: "off", spellcheck: false, maxlength: 300 };
  for (const [name, value] of Object.entries(attributes)) input.setAttribute(name, value);
  input.after(list);
  let found = [];
  let active = -1;
  let searching;

  function show(suggestions, remark) {
    found = suggestions;
    fill(list, found.map(option), remark && h("li", { class: "remark", role: "option", "aria-disabled": "true" }, message(remark)));
    list.hidden = !list.children.length;
    input.setAttribute("aria-expanded", !list.hidden);
    highlight(found.length ? 0 : -1);
  }

  function option(suggestion, place) {
    const about = [suggestion.creator, suggestion.year].filter(Boolean).join(" · ");
    return h("li", { id: `${list.id}-${place}`, role: "option", onclick: () => choose(place), onpointermove: () => highlight(place) },
      badge(suggestion.domains[0]), h("span", {}, suggestion.title), h("small", {}, about || suggestion.domains.join(", ")));
  }

  function highlight(place) {
    active = place;
    found.forEach((_, n) => list.children[n].setAttribute("aria-selected", n === active));
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  function choose(place) {
    const text = found[place]?.article ?? input.value.trim();
    input.value = "";
    search();
    if (text) pick(text);
  }

  const search = latest(
    async (signal) => {
      const text = input.value.trim();
      if (!text) return show([]);
      const { results } = await api("GET", `/search?${new URLSearchParams({ q: text, top: subjectsFirst ? 30 : 8 })}`, null, signal);
      if (subjectsFirst) results.sort((a, b) => a.domains.length - b.domains.length);
      if (document.activeElement !== input) return;
      show(results.slice(0, 8), !results.length && `Nothing here is called “${text}”. Try another spelling, or fewer words.`);
    },
    (error) => show([], error.message),
  );

  input.addEventListener("input", () => (searching = search()));
  input.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) {
      event.preventDefault();
      if (found.length) highlight((active + step + found.length) % found.length);
      else searching = search();
    } else if (event.key === "Escape") {
      show([]);
    } else if (event.key === "Enter") {
      await searching; // a quick typist means the suggestions for all that they typed
      choose(active);
    }
  });
  show([]);
}
