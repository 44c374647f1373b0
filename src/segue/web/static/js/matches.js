// Reviewing the names whose match is doubtful, or that have none.

import { api, latest } from "./api.js";
import { $, count, fill, h, problem } from "./dom.js";
import { complain, toast } from "./toast.js";
import { typeahead } from "./typeahead.js";

const PAGE = 6;
const MOST = 600;
let top = PAGE;

export const showMatches = latest(
  async (signal, corrected) => {
    const unmatched = $("unmatched").checked;
    const { matches } = await api("GET", `/log/matches?${new URLSearchParams({ unmatched, top })}`, null, signal);
    const none = unmatched ? "Every name has a match." : "Nothing to check: no match is in doubt.";
    const showMore = () => {
      top = Math.min(3 * top, MOST);
      showMatches(corrected);
    };
    fill($("matches"),
      matches.length ? matches.map((match) => row(match, corrected)) : h("li", { class: "remark" }, none),
      matches.length === top && top < MOST && h("li", {}, h("div", {}, h("button", { onclick: showMore }, "Show more"))));
  },
  (error) => fill($("matches"), h("li", {}, problem(error))),
);

function row(match, corrected) {
  async function correct(article) {
    try {
      await api("PUT", `/log/matches/${match.id}`, { article });
      toast(article ? `“${match.name}” is now ${article}.` : `“${match.name}” is now left out.`);
      corrected();
    } catch (error) {
      complain(error);
    }
  }
  const choices = [...new Set([match.article, ...match.alternatives])].filter(Boolean).slice(0, 3);
  const other = h("input", { "aria-label": `Another article for ${match.name}`, placeholder: choices.length ? "Something else" : "Find its article" });
  const search = h("div", { class: "search" }, other);
  typeahead(other, correct);
  const about = [match.kind, match.creator, match.year, count(match.events, "event")].filter(Boolean).join(" · ");
  return h("li", {},
    h("div", {}, h("b", {}, match.name), h("small", {}, about)),
    h("div", { class: "choices" },
      choices.map((article) => h("button", { class: "chip", onclick: () => correct(article) }, h("span", {}, article))),
      search,
      h("button", { class: "quiet", "aria-label": `Leave out ${match.name}`, onclick: () => correct(null) }, "Leave out")));
}
