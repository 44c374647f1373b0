// Finding any name in the log, seeing what it was matched to, and changing that.

import { act } from "../core/actions.js";
import { address } from "../core/address.js";
import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { read } from "../core/reads.js";
import { state, update } from "../core/state.js";
import { combobox, titles } from "../parts/combobox.js";
import { loaded, offer, panel, row } from "../parts/controls.js";
import { byline, count, dotted } from "../parts/words.js";

const PAGE = 6;
const MOST = 1000;
const LISTS = {
  doubtful: { label: "To check", asks: { unmatched: true }, none: "Every name has a match." },
  corrected: { label: "Changed by me", asks: { corrected: true }, none: "You have changed no match." },
  all: { label: "All", asks: { text: "" }, none: "Your log has no names." },
};

export function matches() {
  const { show, text, top } = state.matches;
  const look = (changes) => update({ matches: { show, text, top: PAGE, ...changes } });
  const asks = text.trim() ? { text: text.trim() } : LISTS[show].asks;
  const finder = h(
    "div",
    { class: "choices" },
    h("input", {
      type: "search",
      value: text,
      placeholder: "Find any name",
      "aria-label": "Find a name in your log",
      oninput: ({ target }) => look({ text: target.value }),
    }),
    Object.entries(LISTS).map(([name, { label }]) =>
      offer(label, () => look({ show: name, text: "" }), { "aria-pressed": !text && name === show }),
    ),
  );
  return panel(
    "Matches",
    finder,
    loaded(read("matches", address("/log/matches", { ...asks, top })), (found) =>
      h(
        "ul",
        { class: "rows" },
        found.matches.map(matchRow),
        !found.matches.length &&
          h("li", { class: "remark" }, text.trim() ? `No name in your log has “${text.trim()}”.` : LISTS[show].none),
        found.matches.length === top &&
          top < MOST &&
          h(
            "li",
            {},
            h("div", {}, h("button", { onclick: () => look({ top: Math.min(3 * top, MOST) }) }, "Show more")),
          ),
      ),
    ),
  );
}

function standing({ status, article }) {
  if (status === "corrected") return article ? `You made it ${article}` : "You left it out";
  if (status === "matched") return `Matched to ${article}`;
  return status === "doubtful" ? "Not counted until you choose" : "No match";
}

function matchRow(match) {
  const isSettled = ["matched", "corrected"].includes(match.status);
  const guesses = isSettled
    ? match.alternatives.filter((other) => other !== match.article)
    : [match.article, ...match.alternatives];
  const choose = (article) => correct(match, article);
  const quiet = (label, onclick) =>
    h("button", { class: "quiet", "aria-label": `${label}: ${match.name}`, onclick }, label);
  return row(
    match.id,
    match.name,
    [dotted(match.kind, byline(match), count(match.events, "event")), " · ", h("em", {}, standing(match))],
    [...new Set(guesses)]
      .filter(Boolean)
      .slice(0, 2)
      .map((article) => offer(article, () => choose(article))),
    h(
      "div",
      { class: "search" },
      combobox({
        id: `match-${match.id}`,
        label: `Another match for ${match.name}`,
        placeholder: match.article ? "Something else" : "Find its match",
        suggest: (text) => titles(text, choose),
        submit: choose,
      }),
    ),
    match.status === "corrected"
      ? quiet("Undo my change", () => uncorrect(match))
      : quiet("Leave out", () => choose(null)),
  );
}

const pathOf = (match) => `/log/matches/${match.id}`;
const restore = (match) =>
  match.status === "corrected" ? api("PUT", pathOf(match), { article: match.article }) : api("DELETE", pathOf(match));

/** What is told is the server's reading of the article, which may have been typed loosely. */
const correct = (match, article) =>
  act("Saving…", async () => {
    const [now] = (await api("PUT", pathOf(match), { article })).matches;
    return { text: `“${match.name}” is now ${now.article ?? "left out"}.`, undo: () => restore(match) };
  });

const uncorrect = (match) =>
  act("Saving…", async () => {
    await api("DELETE", pathOf(match));
    return { text: `“${match.name}” is matched as it was at first.`, undo: () => restore(match) };
  });
