// The domains: the colour and symbol of each, and the view that describes them.

import { api } from "./api.js";
import { $, capital, count, fill, h, icon, line, message } from "./dom.js";

const SYMBOLS = { film: "film", tv: "film", music: "music", album: "music", book: "book" };

export let domains = [];
let about;

export async function loadDomains() {
  about = await api("GET", "/domains");
  domains = about.domains.map((domain, place) => ({
    ...domain,
    colour: line(place),
    symbol: SYMBOLS[domain.kind] ?? SYMBOLS[domain.name.replace(/s$/, "")] ?? "thing",
  }));
  fill($("notes"), message(about.notes.join(" ")));
}

/** The notes that every answer carries, and that the foot of the page shows once. */
export const isGeneral = (note) => about.notes.includes(note);

/** A domain's roundel, or a plain article's. */
export function badge(name) {
  const domain = domains.find((candidate) => candidate.name === name);
  return h("span", { class: domain ? "roundel" : "roundel plain", "--line": domain?.colour ?? "", title: name }, icon(domain?.symbol ?? "article"));
}

export function showCatalogues() {
  const { articles, links } = about.vocabulary;
  $("vocabulary").textContent = `What Segue can recommend, joined by ${count(links, "link")} among ${count(articles, "article")}.`;
  fill($("domains"), domains.map(describe));
}

function describe(domain) {
  const rate = Math.floor((100 * domain.matched) / Math.max(domain.items, 1));
  const fact = (term, ...value) => h("div", {}, h("dt", {}, term), h("dd", {}, value));
  const community = `${count(domain.ratings, "rating")} from ${count(domain.members, "member")}`;
  return h("article", { class: "panel", "--line": domain.colour },
    h("h2", { class: "terminus" }, badge(domain.name), capital(domain.name)),
    h("p", { class: "figure" }, domain.items.toLocaleString("en"), h("small", {}, domain.items === 1 ? " item" : " items")),
    h("dl", {},
      fact("Matched to articles", `${rate}%`, h("progress", { max: 100, value: rate, "aria-hidden": "true" })),
      fact("Community", domain.ratings ? community : "No ratings, so links alone decide"),
      fact("Credit", domain.credit || "None given"),
      fact("Terms", domain.terms || "None given")));
}
