// What can be recommended, and where it came from.

import { h } from "../core/dom.js";
import { heading } from "../parts/controls.js";
import { badge, catalogue, domains } from "../parts/domains.js";
import { capital, count, figure } from "../parts/words.js";
import { setup } from "./setup.js";

export function catalogues() {
  const { articles, links } = catalogue().vocabulary;
  return h(
    "div",
    { class: "screen" },
    heading(
      "Catalogues",
      `What Segue can recommend, joined by ${count(links, "link")} among ${count(articles, "article")}.`,
    ),
    setup(),
    h("div", { class: "domains" }, domains().map(describe)),
  );
}

function describe(domain) {
  const rate = Math.floor((100 * domain.matched) / Math.max(domain.items, 1));
  const fact = (term, ...value) => h("div", {}, h("dt", {}, term), h("dd", {}, value));
  const community = `${count(domain.ratings, "rating")} from ${count(domain.members, "member")}`;
  return h(
    "article",
    { class: "panel", key: domain.name, "--line": domain.colour },
    h("h2", { class: "terminus" }, badge(domain.name), capital(domain.name)),
    h("p", { class: "figure" }, figure(domain.items), h("small", {}, domain.items === 1 ? " item" : " items")),
    h(
      "dl",
      {},
      fact("Matched to articles", `${rate}%`, h("progress", { max: 100, value: rate, "aria-hidden": true })),
      fact("Community", domain.ratings ? community : "No ratings, so links and descriptions decide"),
      fact("Credit", domain.credit || "None given"),
      fact("Terms", domain.terms || "None given"),
    ),
  );
}
