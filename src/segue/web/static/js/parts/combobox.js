// A text box with suggestions. Enter gives the text as typed, unless the person has moved to a suggestion.

import { address } from "../core/address.js";
import { h } from "../core/dom.js";
import { read } from "../core/reads.js";
import { state, update } from "../core/state.js";
import { badge } from "./domains.js";
import { byline } from "./words.js";

const NONE = -1;

/** `suggest(text)` gives options, each `{ label, about, symbol, choose }`. `submit` takes the text. */
export function combobox({ id, label, placeholder, suggest, submit }) {
  const box = state.box?.id === id ? state.box : { id, text: "", active: NONE, open: false };
  const options = box.open ? suggest(box.text.trim()) : [];
  const move = (changes) => update({ box: { ...(state.box?.id === id ? state.box : box), ...changes } });

  function choose(option) {
    const input = document.getElementById(id); // keys can come faster than drawings
    const text = input.value.trim();
    input.value = "";
    update({ box: null });
    if (option) option.choose();
    else if (text) submit(text);
  }

  // An option is held by its key, so that an answer which comes late cannot put another under Enter.
  const keyOf = (option) => `${option.label} ${option.about}`;
  const active = options.findIndex((option) => keyOf(option) === box.active);

  function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const next = event.key === "ArrowDown" ? options[active + 1] : options.at(active === NONE ? -1 : active - 1);
      move({ open: true, active: next ? keyOf(next) : NONE });
    } else if (event.key === "Escape") {
      move({ open: false, active: NONE });
    } else if (event.key === "Enter") {
      choose(options.find((option) => keyOf(option) === state.box?.active));
    }
  }

  return [
    h("input", {
      id,
      placeholder,
      value: box.text,
      role: "combobox",
      autocomplete: "off",
      spellcheck: "false",
      maxlength: 300,
      "aria-label": label,
      "aria-autocomplete": "list",
      "aria-controls": `${id}-options`,
      "aria-expanded": options.length > 0,
      "aria-activedescendant": active === NONE ? null : `${id}-${active}`,
      onkeydown,
      oninput: ({ target }) => move({ text: target.value, open: true, active: NONE }),
      onclick: () => move({ open: true }),
      onblur: () => state.box?.id === id && update({ box: { ...state.box, open: false } }),
    }),
    h(
      "ul",
      {
        id: `${id}-options`,
        class: "suggestions",
        role: "listbox",
        hidden: !options.length,
        "aria-label": "Suggestions",
        onmousedown: (event) => event.preventDefault(), // the box keeps the focus
      },
      options.map((option, place) =>
        h(
          "li",
          {
            id: `${id}-${place}`,
            key: keyOf(option),
            role: "option",
            "aria-selected": place === active,
            onclick: () => choose(option),
          },
          option.symbol,
          h("span", {}, option.label),
          h("small", {}, option.about),
        ),
      ),
    ),
  ];
}

export const searchFor = (text, top = 7) => address("/search", { q: text, top });

/** Options for the titles that start like a text. `choose` is given the article. */
export function titles(text, choose) {
  const found = (text && read("titles", searchFor(text)).data?.results) || [];
  return found.map((one) => ({
    label: one.title,
    about: byline(one) || one.domains.join(", "),
    symbol: badge(one.domains[0]),
    choose: () => choose(one.article),
  }));
}
