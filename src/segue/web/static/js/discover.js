// The first view: likes go in, and each domain's results come out side by side.

import { LOG_KEYS, add, change, from, query, remove, set } from "./address.js";
import { api, isSignedIn } from "./api.js";
import { badge, domains } from "./catalogues.js";
import { FILTERS, column, filterChip } from "./column.js";
import { $, capital, chip, fill, h, problem } from "./dom.js";
import { REACTIONS, hold, retract } from "./reactions.js";
import { routeMap, short } from "./reasons.js";
import { complain } from "./toast.js";
import { typeahead } from "./typeahead.js";

const SLIDING_PAUSE = 120; // milliseconds. Browsers limit how often the address may change.
const CONTEXT_WORDS = { source: "From", kind: "Only", weekday: "On", person: "With", event: "At", category: "Filed under", with: "Together with", half_life: "Days to fade by half:", radius: "Within" };

let columns = [];
let errors = new Map(); // by column, since the address last changed

export function startDiscover() {
  columns = domains.map((domain) => column(domain, (outcome) => report(domain, outcome)));
  fill($("columns"), columns.map(({ element }) => element));
  fill($("tabs"), domains.map((domain, place) =>
    h("button", { "--line": domain.colour, onclick: () => showTab(place) }, badge(domain.name), capital(domain.name))));
  showTab(0);
  typeahead($("like"), (article) => hold("like", article));
  typeahead($("filter"), (concept) => add($("filter-mode").value, concept), { subjectsFirst: true });
  $("use-log").onchange = ({ target }) => set({ log: target.checked && "on" });
  watchSlider($("adventure"));
  welcome().catch(complain);
}

export function showDiscover() {
  const now = query();
  const asking = now.has("like") || now.has("log");
  $("discover").classList.toggle("asking", asking);
  $("welcome").hidden = asking;
  $("answers").hidden = !asking;
  $("adventure").value = now.get("adventure") ?? 0.5;
  $("use-log").checked = now.has("log");
  if (asking) document.title = `${now.getAll("like").join(", ") || "From my log"} · Segue`;
  fill($("chips"), chips(now));
  errors = new Map();
  for (const { load, reset } of columns) (asking ? load : reset)();
}

/** Offer the log only to someone who has one. */
export async function offerLog() {
  const { sources } = isSignedIn() ? await api("GET", "/log") : { sources: [] };
  $("from-log").hidden = !sources.length;
  $("log-switch").hidden = !sources.length && !query().has("log");
}

/** One drag makes one step in the browser's history. */
function watchSlider(slider) {
  let timer;
  let dragging = false;
  const commit = () => {
    set({ adventure: slider.value }, { replace: dragging });
    dragging = true;
  };
  slider.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(commit, SLIDING_PAUSE);
  };
  slider.onpointerdown = slider.onblur = () => (dragging = false);
}

function showTab(shown) {
  columns.forEach(({ element }, place) => {
    element.classList.toggle("shown", place === shown);
    $("tabs").children[place].setAttribute("aria-pressed", place === shown);
  });
}

function chips(now) {
  const opinions = Object.keys(REACTIONS).map((opinion) =>
    now.getAll(opinion).map((article) => {
      const label = { like: article, dislike: `Less like ${article}`, seen: `Seen ${article}` }[opinion];
      return chip(opinion, opinion, label, () => retract(opinion, article).catch(complain));
    }));
  const filters = Object.keys(FILTERS).map((mode) => now.getAll(mode).map((concept) => filterChip(mode, mode, concept)));
  const contexts = LOG_KEYS.map((key) =>
    now.getAll(key).map((value) => chip("filter", "filter", `${CONTEXT_WORDS[key] ?? capital(key)} ${value}`, () => remove(key, value))));
  return [now.has("log") && [chip("like", "article", "My log", () => remove("log")), contexts], opinions, filters];
}

/** An error that every column has is shown once, above them. */
function report(domain, { meanings = [], error }) {
  errors.set(domain, error);
  if (errors.size < columns.length) return;
  const shared = error && [...errors.values()].every((other) => other?.message === error.message);
  const unread = meanings.filter((meaning) => meaning.article === null);
  $("answers").classList.toggle("failed", Boolean(shared));
  fill($("remarks"), unread.map(askAbout), shared && !unread.length && problem(error, error.status !== 422 && showDiscover));
}

function askAbout({ text, choices, tied }) {
  const swap = (choice) =>
    change((next) => {
      const opinion = next.has("dislike", text) ? "dislike" : "like";
      next.delete(opinion, text);
      next.append(opinion, choice);
    });
  const unknown = `Segue does not know “${text}”. ${choices.length ? "Did you mean" : "Try another spelling, or something close to it."}`;
  return h("div", { class: "question", role: "status" }, h("p", {}, tied ? `Which “${text}” do you mean?` : unknown),
    choices.map((choice) => h("button", { class: "chip", onclick: () => swap(choice) }, h("span", {}, choice))));
}

/** Well-known items to start from, and a real route from two of them. */
async function welcome() {
  const { results: known } = await api("GET", "/search?top=6");
  fill($("examples"), known.map((item) =>
    h("li", {}, h("a", { class: "chip", href: from(item.article), "data-go": true }, badge(item.domains[0]), h("span", {}, short(item.title))))));
  const domain = domains.at(-1);
  const like = known.filter((item) => !item.domains.includes(domain.name)).map((item) => item.article);
  if (!like.length) return;
  const { results } = await api("POST", "/recommend", { domain: domain.name, like, adventure: 1, top: 20 });
  const stops = (result) => new Set(result.reasons.flatMap(({ share, path }) => (share > 0 ? path : []))).size;
  const [richest] = results.filter(stops).sort((a, b) => stops(b) - stops(a));
  fill($("sample"), richest && routeMap(richest, domain));
}
