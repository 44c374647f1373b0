// The map of tastes, and each one's share of every year.

import { h } from "../core/dom.js";
import { count, percent } from "../parts/words.js";

const at = ({ x, y }) => ({ "--x": x, "--y": y });

/** Each taste is a station, with a branch to each of its works. */
export const tasteMap = (strands) =>
  h("div", { class: "atlas" },
    h("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true }, strands.map((taste) =>
      taste.works.map((work) => h("line", { x1: taste.x, y1: taste.y, x2: work.x, y2: work.y, "--line": taste.colour })))),
    strands.map((taste) => taste.works.map((work) => h("span", { class: "work", title: work.name, "--line": taste.colour, ...at(work) }))),
    strands.map((taste) => h("a", { class: "hub", href: taste.href, "--line": taste.colour, "--share": taste.share, ...at(taste) }, h("span", {}, taste.name))));

export const yearsChart = (years, strands) =>
  h("ol", { class: "years" }, years.map(({ year, events, shares }) => {
    const parts = shares.map((share, place) => ({ ...strands[place], share })).filter(({ share }) => share > 0);
    const wording = ({ name, share }) => `${name} ${percent(share)}`;
    return h("li", {}, String(year),
      h("span", { role: "img", "aria-label": [count(events, "event"), ...parts.map(wording)].join(", ") },
        parts.map((part) => h("span", { title: wording(part), "--line": part.colour, "--share": part.share }))));
  }));
