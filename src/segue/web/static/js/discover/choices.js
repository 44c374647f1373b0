// The box that takes a title or a mood, and a chip for everything that the address asks for.

import { tell } from "../core/actions.js";
import { LOG_KEYS, query, remove, set, stopUsingLog, usesLog } from "../core/address.js";
import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { nameOf } from "../core/session.js";
import { combobox, searchFor, titles } from "../parts/combobox.js";
import { chip, icon } from "../parts/controls.js";
import { capital } from "../parts/words.js";
import { OPINIONS, hold, retract } from "./reactions.js";
import { FILTERS } from "./request.js";

const WORDS_OF_A_MOOD = 3; // fewer, if unknown, are more likely a title
const CONTEXT_WORDS = {
  source: "From",
  kind: "Only",
  weekday: "On",
  person: "With",
  event: "At",
  category: "Filed under",
  half_life: "Days to fade by half:",
  radius: "Within",
};

export const filterLabel = (mode, concept) => `${FILTERS[mode]} ${concept.replace(/^Category:/, "")}`;

export function askBox({ takesMoods = true } = {}) {
  const like = (article) => hold("like", article);
  const mood = (text) => ({
    label: `In the mood for “${text}”`,
    about: "your own words",
    symbol: h("span", { class: "roundel plain" }, icon("mood")),
    choose: () => set({ about: text }),
  });

  async function submit(text) {
    const isWordy = takesMoods && text.split(/\s+/).length >= WORDS_OF_A_MOOD;
    const found = isWordy && (await api("GET", searchFor(text, 1)).catch(() => null));
    if (!found || found.results.length) return like(text);
    set({ about: text });
    tell(`Segue knows no title “${text}”, so it took that as a mood.`);
  }

  return h(
    "div",
    { class: "search large" },
    icon("search"),
    combobox({
      id: "like",
      label: takesMoods ? "Something you like, or a mood" : "Something you like",
      placeholder: takesMoods ? "A title you love, or a mood" : "A title you love",
      suggest: (text) => [...titles(text, like), ...(text && takesMoods ? [mood(text)] : [])],
      submit,
    }),
  );
}

/** `answers` say which of the titles and people counted. The others' chips are struck out. */
export function chips(answers = []) {
  const unread = answers
    .flatMap(({ data, error }) => (data ?? error)?.meanings ?? [])
    .filter(({ article }) => !article);
  const counted = answers.find(({ data, loading }) => data && !loading)?.data.people;

  function chipFor(key, value) {
    const [mode, domain] = key.split(/\.(.*)/);
    const drop = () => remove(key, value);
    if (Object.hasOwn(OPINIONS, key)) {
      const kind = unread.some(({ text }) => text === value) ? "idle" : key;
      return chip(kind, key, key === "like" ? value : OPINIONS[key](value), () => retract(key, value));
    }
    if (Object.hasOwn(FILTERS, mode)) {
      return chip("filter", "filter", `${domain ? `${capital(domain)}: ` : ""}${filterLabel(mode, value)}`, drop);
    }
    if (key === "about") return chip("like", "mood", `Mood: ${value}`, drop);
    if (key === "taste") return chip("filter", "taste", `Only my taste around ${value}`, drop);
    if (key === "with") {
      const isLeftOut = counted && !counted.includes(value);
      return chip(
        isLeftOut ? "idle" : "filter",
        "person",
        `${isLeftOut ? "Nothing from" : "Together with"} ${nameOf(value)}`,
        drop,
      );
    }
    return LOG_KEYS.includes(key) && chip("filter", "filter", `${CONTEXT_WORDS[key] ?? capital(key)} ${value}`, drop);
  }

  return h(
    "ul",
    { class: "chips", "aria-label": "Your choices" },
    usesLog() && chip("like", "article", "My log", stopUsingLog),
    [...query()].map(([key, value]) => chipFor(key, value)),
  );
}
