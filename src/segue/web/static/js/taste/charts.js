// The map of tastes, and each one's share of every year.

import { h } from "../core/dom.js";
import { badge } from "../parts/domains.js";
import { count, dotted, percent } from "../parts/words.js";

/** Each taste is a line that branches from one trunk, with its works as stops. */
export const tasteMap = (strands) => h("ol", { class: "atlas" }, strands.map(strand));

const strand = ({ key, name, themes, share, size, works, colour, href }) =>
  h(
    "li",
    { class: "strand", key, "--line": colour },
    h("h3", {}, h("a", { href, title: "Recommend from this alone" }, name)),
    h("p", {}, dotted(percent(share), count(size, "work"), themes.filter((theme) => !name.includes(theme)).join(", "))),
    h(
      "ul",
      {},
      works.map((work) =>
        h("li", { title: dotted(work.title, work.domain) }, badge(work.domain), h("span", {}, work.name)),
      ),
    ),
  );

export const yearsChart = (years, strands) =>
  h(
    "ol",
    { class: "years" },
    years.map(({ year, events, shares }) => {
      const parts = shares.map((share, place) => ({ ...strands[place], share })).filter(({ share }) => share > 0);
      const wording = ({ name, share }) => `${name} ${percent(share)}`;
      return h(
        "li",
        {},
        String(year),
        h(
          "span",
          { role: "img", "aria-label": [count(events, "event"), ...parts.map(wording)].join(", ") },
          parts.map((part) => h("span", { title: wording(part), "--line": part.colour, "--share": part.share })),
        ),
      );
    }),
  );
