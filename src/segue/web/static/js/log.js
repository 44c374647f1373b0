// The view of a person's log: its timeline, its contexts, its doubtful matches and its sources.

import { context, edited, from } from "./address.js";
import { api, latest } from "./api.js";
import { clearContexts, drawContexts, showContexts } from "./contexts.js";
import { $, capital, chip, count, fill, h, message, problem } from "./dom.js";
import { showMatches } from "./matches.js";
import { forgetFeedback } from "./reactions.js";
import { short } from "./reasons.js";
import { drawTimeline, showBrush } from "./timeline.js";
import { complain, toast } from "./toast.js";
import { startUploads } from "./uploads.js";

const AUDIENCES = { private: "Only me", friends: "Friends", public: "Everyone" };

export function startLog() {
  startUploads(loadLog);
  $("clear-context").onclick = clearContexts;
  $("unmatched").onchange = () => showMatches(loadLog);
}

/** Fetch the log again: on coming to this view, and after any change to it. */
export const loadLog = latest(
  async (signal) => {
    $("log").setAttribute("aria-busy", "true");
    const { sources, activity, others } = await api("GET", "/log", null, signal);
    if (sources.length) {
      const [values, opinions] = await Promise.all(["contexts", "feedback"].map((part) => api("GET", `/log/${part}`, null, signal)));
      drawTimeline(activity);
      drawContexts(values, others);
      fill($("sources"), sources.map(sourceRow));
      fill($("opinions"), Object.entries(opinions).slice(0, 100).map(([article, opinion]) =>
        chip(opinion, opinion, article, () => forgetFeedback(article).then(loadLog, complain))));
      showMatches(loadLog);
    }
    $("log-empty").hidden = sources.length > 0;
    $("log-filled").hidden = !sources.length;
    settle();
    showLog();
  },
  (error) => settle(problem(error, loadLog)),
);

function settle(trouble) {
  $("log").removeAttribute("aria-busy");
  fill($("log-problem"), trouble);
}

/** Follow the address. */
export function showLog() {
  if ($("log-filled").hidden) return;
  showBrush();
  showContexts();
  $("use-context").href = edited((next) => next.set("log", "on"), "/");
  showInterests();
}

const showInterests = latest(
  async (signal) => {
    const { interests } = await api("POST", "/log/interests", context(), signal);
    const all = Object.values(interests).flatMap((ranked) => ranked.map(({ article, weight }, rank) => ({ article, weight, rank })));
    const liked = all.filter(({ weight }) => weight > 0).sort((a, b) => a.rank - b.rank);
    const articles = [...new Set(liked.map(({ article }) => article))].slice(0, 12);
    const label = (article) => (articles.filter((other) => short(other) === short(article)).length > 1 ? article : short(article));
    fill($("interests"),
      h("h3", {}, articles.length ? "What stands out" : "Nothing in this part of your log is matched to an article."),
      h("ul", { class: "chips" }, articles.map((article) =>
        h("li", {}, h("a", { class: "chip", href: from(article), "data-go": true, title: `Explore from ${article}` }, h("span", {}, label(article)))))));
  },
  (error) => fill($("interests"), h("p", { class: "remark" }, message(error.message))),
);

function sourceRow(source) {
  const path = `/log/sources/${encodeURIComponent(source.name)}`;
  const name = capital(source.name);
  const years = new Set([source.first, source.last].filter(Boolean).map((time) => new Date(1000 * time).getUTCFullYear()));
  const share = ({ target }) =>
    api("PATCH", path, { visibility: target.value }).then(() => toast(`${name} can be seen by: ${AUDIENCES[target.value].toLowerCase()}.`), complain).then(loadLog);
  return h("li", {},
    h("div", {}, h("b", {}, name), h("small", {}, [count(source.events, "event"), [...years].join(" to ")].filter(Boolean).join(" · "))),
    h("div", { class: "choices" },
      h("select", { "aria-label": `Who may see ${name}`, onchange: share },
        Object.entries(AUDIENCES).map(([value, label]) => h("option", { value, selected: value === source.visibility }, label))),
      h("button", { class: "quiet", "aria-label": `Forget ${name}`, onclick: () => confirmForgetting(name, source.events, path) }, "Forget")));
}

function confirmForgetting(name, events, path) {
  $("confirm-title").textContent = `Forget ${name}?`;
  $("confirm-text").textContent = `This erases ${count(events, "event")} from your log, and cannot be undone. Your own files are not touched.`;
  $("confirm-yes").onclick = async () => {
    $("confirm").close();
    await api("DELETE", path).then(() => toast(`${name} is forgotten.`), complain);
    fill($("import"));
    loadLog();
  };
  $("confirm").showModal();
}
