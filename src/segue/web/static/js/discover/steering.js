// The controls above the lists: adventure, filters, and whose logs count.

import { add, address, query, set, stopUsingLog, toggle, usesLog } from "../core/address.js";
import { h } from "../core/dom.js";
import { read } from "../core/reads.js";
import { isSignedIn, me } from "../core/session.js";
import { state, update } from "../core/state.js";
import { combobox } from "../parts/combobox.js";
import { menu, offer } from "../parts/controls.js";
import { domains } from "../parts/domains.js";
import { capital } from "../parts/words.js";
import { FILTERS, adventure } from "./request.js";

const SLIDING_PAUSE = 120; // milliseconds. Browsers limit how often the address may change.
const OFFERED = 8;

export const hasLog = () => isSignedIn() && read("log", "/log").data?.sources.length > 0;

/** The others who share something. */
export const friends = () =>
  me().people.filter(({ person, shares }) => person !== me().person && Object.keys(shares).length);

export const steering = () =>
  h(
    "div",
    { class: "controls" },
    slider(),
    filterBox(),
    (hasLog() || usesLog()) &&
      h(
        "label",
        { class: "switch" },
        h("input", {
          type: "checkbox",
          role: "switch",
          checked: usesLog(),
          onchange: () => (usesLog() ? stopUsingLog() : set({ log: "on" })),
        }),
        "Use my log",
      ),
    friends().map(({ person, name }) =>
      offer(`With ${name}`, () => toggle("with", person), { "aria-pressed": query().has("with", person) }),
    ),
    h("a", { class: "restart", href: "/" }, "Start again"),
  );

const drag = { timer: null, hasMoved: false };

/** One drag makes one step in the browser's history. */
function slider() {
  const commit = ({ target }) => {
    clearTimeout(drag.timer);
    if (Number(target.value) === adventure()) return;
    set({ adventure: target.value }, { replace: drag.hasMoved });
    drag.hasMoved = true;
  };
  const oninput = (event) => {
    clearTimeout(drag.timer);
    drag.timer = setTimeout(commit, SLIDING_PAUSE, event);
  };
  const begin = () => {
    drag.hasMoved = false;
  };
  return h(
    "div",
    { class: "adventure" },
    h("label", { for: "adventure" }, "Adventure"),
    h("span", { "aria-hidden": true }, "Safe"),
    h("input", {
      id: "adventure",
      type: "range",
      min: 0,
      max: 1,
      step: 0.05,
      value: adventure(),
      oninput,
      onchange: commit,
      onpointerdown: begin,
      onblur: begin,
    }),
    h("span", { "aria-hidden": true }, "Bold"),
  );
}

function filterBox() {
  const submit = (concept) => add(state.filterMode, concept);
  return h(
    "div",
    { class: "filtering" },
    menu(Object.entries(FILTERS), state.filterMode, (filterMode) => update({ filterMode }), {
      "aria-label": "Kind of filter",
    }),
    h(
      "div",
      { class: "search" },
      combobox({
        id: "filter",
        label: "Filter by a genre or theme",
        placeholder: "a genre or theme",
        suggest: (text) => themes(text, submit),
        submit,
      }),
    ),
  );
}

/** Each domain offers its genres and themes first, so they take turns. */
function themes(text, choose) {
  const offers = domains().flatMap(({ name }) => {
    const found = read(`filters ${name}`, address("/filters", { domain: name, q: text })).data?.results ?? [];
    return found.map((theme, rank) => ({ ...theme, rank, domain: name }));
  });
  offers.sort((a, b) => a.rank - b.rank || b.items - a.items);
  return [...Map.groupBy(offers, ({ label }) => label.toLowerCase()).values()].slice(0, OFFERED).map((same) => ({
    label: capital(same[0].label),
    about: same.map(({ domain }) => capital(domain)).join(", "),
    choose: () => choose(same[0].concept),
  }));
}
