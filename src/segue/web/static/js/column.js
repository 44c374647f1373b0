// One domain's results: a line with a stop for each.

import { add, context, query, remove } from "./address.js";
import { api, latest } from "./api.js";
import { badge, isGeneral } from "./catalogues.js";
import { capital, chip, fill, h, icon, message, problem } from "./dom.js";
import { REACTIONS, react } from "./reactions.js";
import { short, showWhy, summary } from "./reasons.js";
import { watchShown } from "./shown.js";

const PAGE = 6;
const MOST = 120;
export const FILTERS = { only: "Only", not: "Nothing with" };

export const filterChip = (mode, key, concept) =>
  chip("filter", "filter", `${FILTERS[mode]} ${concept.replace(/^Category:/, "")}`, () => remove(key, concept));

function request(domain, top) {
  const now = query();
  const filter = (mode) => [...now.getAll(mode), ...now.getAll(`${mode}.${domain.name}`)];
  const log = now.has("log") && { context: context(), half_life: now.get("half_life"), with: now.getAll("with") };
  return {
    domain: domain.name, top, log: Boolean(log), ...log,
    like: now.getAll("like"), dislike: now.getAll("dislike"), exclude: now.getAll("seen"),
    require: filter("only"), forbid: filter("not"), adventure: now.get("adventure") ?? undefined,
  };
}

/** `report` is told how the titles were read, and of any error that is not this domain's alone. */
export function column(domain, report) {
  const narrowing = h("ul", { class: "chips narrowing", "aria-label": `Narrow ${domain.name}` });
  const body = h("div");
  const element = h("section", { class: "column", "aria-label": capital(domain.name), "--line": domain.colour },
    h("h2", { class: "terminus" }, badge(domain.name), capital(domain.name)), narrowing, body);
  let top = PAGE;

  const load = latest(
    async (signal) => {
      element.setAttribute("aria-busy", "true");
      if (!body.children.length) fill(body, placeholders());
      const answer = await api("POST", "/discover", request(domain, top), signal);
      const notes = answer.notes.filter((note) => !isGeneral(note));
      const hasMore = answer.results.length === top && top < MOST;
      show(answer.narrowings, answer.results.length ? [
        notes.map((note) => h("p", { class: "remark" }, message(note))),
        h("ol", { class: "cards" }, answer.results.map((result) => card(result, domain))),
        hasMore && h("button", { class: "more", onclick: () => load((top += PAGE)) }, `More ${domain.name}`),
      ] : nothingLeft(notes, domain));
      report({ meanings: answer.meanings });
    },
    (error) => {
      show([], problem(error, error.status !== 422 && load));
      report({ meanings: error.meanings, error });
    },
  );

  function show(narrowings, content) {
    const chosen = Object.keys(FILTERS).map((mode) => {
      const key = `${mode}.${domain.name}`;
      return query().getAll(key).map((concept) => filterChip(mode, key, concept));
    });
    const offered = narrowings.slice(0, 3).map(({ concept, label }) =>
      h("li", {}, h("button", { class: "chip", title: `Only ${label}`, "aria-label": `Only ${label}`, onclick: () => add(`only.${domain.name}`, concept) },
        h("span", {}, short(label)))));
    fill(narrowing, chosen, offered.length && h("li", { class: "lead", "aria-hidden": "true" }, "Narrow to"), offered);
    fill(body, content);
    element.removeAttribute("aria-busy");
  }

  function reset() {
    top = PAGE;
    fill(narrowing);
    fill(body);
  }

  return { domain, element, load, reset };
}

const placeholders = () =>
  h("ol", { class: "cards", "aria-hidden": "true" }, [1, 2, 3, 4].map(() => h("li", { class: "card placeholder" })));

function nothingLeft(notes, domain) {
  const why = notes.join(" ") || "You have seen all that there is.";
  const [, verb, concept] = why.match(/(require|forbid) "(.*)"/) ?? [];
  const mode = verb === "require" ? "only" : "not";
  const key = query().has(mode, concept) ? mode : `${mode}.${domain.name}`;
  const label = `${FILTERS[mode]} ${concept?.replace(/^Category:/, "")}`;
  return h("div", { class: "nothing" },
    h("h3", {}, `No ${domain.name} left`),
    h("p", {}, concept ? why.replace(`${verb} "${concept}"`, () => `“${label}”`) : why),
    concept && h("button", { onclick: () => remove(key, concept) }, "Drop that filter"));
}

function card(result, domain) {
  const title = short(result.title);
  const about = [result.creator, result.year].filter(Boolean).join(" · ");
  const link = { href: result.url, target: "_blank", rel: "noreferrer", title: `Read about ${result.title}` };
  const reactions = Object.entries(REACTIONS).map(([opinion, { label, brief }]) =>
    h("button", { "aria-label": `${label}: ${title}`, title: label, onclick: () => react(opinion, { article: result.name, title }) },
      icon(opinion), brief));
  const element = h("li", { class: "card" },
    h("h3", {}, result.url ? h("a", link, title, icon("out")) : title, about && h("small", {}, about)),
    h("p", {}, summary(result, domain)),
    h("div", { class: "actions" }, reactions,
      h("button", { class: "why", "aria-label": `Why ${title}?`, onclick: () => showWhy(result, domain) }, icon("route"), "Why?")));
  if (query().has("log")) watchShown(element, result.name);
  return element;
}
