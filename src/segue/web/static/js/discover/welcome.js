// The empty page: varied things to tap, and one real route between some of them.

import { address, from } from "../core/address.js";
import { h } from "../core/dom.js";
import { read } from "../core/reads.js";
import { searchFor } from "../parts/combobox.js";
import { icon } from "../parts/controls.js";
import { badge, domains } from "../parts/domains.js";
import { short } from "../parts/words.js";
import { friends, hasLog } from "./steering.js";
import { helpful, routeMap } from "./why.js";

const EXAMPLES = 10;
const MOODS = ["a slow, lonely journey through space", "witty murder mystery", "dreamy and melancholy"];

export function welcome() {
  const known = varied(read("examples", searchFor("", 50)).data?.results ?? []);
  const start = (href, symbol, label) =>
    h("li", { key: href }, h("a", { class: "chip", href }, symbol, h("span", {}, label)));
  return h(
    "div",
    { class: "welcome" },
    h("p", { id: "examples", class: "aside" }, "Or start from"),
    h(
      "ul",
      { class: "chips", "aria-labelledby": "examples" },
      hasLog() && start("/?log=on", icon("article"), "My log"),
      friends().map(({ person, name }) => start(address("/", { with: person }), icon("person"), `With ${name}`)),
      known.map((item) => start(from(item.article), badge(item.domains[0]), short(item.title))),
      MOODS.map((about) => start(address("/", { about }), icon("mood"), about)),
    ),
    h("div", { class: "sample" }, sample(known)),
    h(
      "p",
      { class: "aside" },
      "Have years of listening, watching or reading on record? ",
      h("a", { href: "/log" }, "Bring in your history."),
    ),
  );
}

/** The best-known items, with no two by one creator or of one decade in a domain. */
function varied(items) {
  const taken = new Set();
  const isNew = (item) => {
    const marks = [item.creator, item.year && `${item.domains[0]} ${Math.floor(item.year / 10)}`].filter(Boolean);
    if (marks.some((mark) => taken.has(mark))) return false;
    for (const mark of marks) taken.add(mark);
    return true;
  };
  const byDomain = [...Map.groupBy(items.filter(isNew), (item) => item.domains[0]).values()];
  return byDomain.flatMap((ofDomain) => ofDomain.slice(0, Math.ceil(EXAMPLES / byDomain.length)));
}

function sample(known) {
  const [domain] = domains();
  const like = known.filter((item) => !item.domains.includes(domain.name)).map((item) => item.article);
  if (!like.length) return null;
  const results =
    read("sample", "/recommend", { domain: domain.name, like, adventure: 1, top: 20 }).data?.results ?? [];
  const stops = (result) => new Set(helpful(result).flatMap(({ path }) => path)).size;
  const [richest] = results.filter(stops).sort((a, b) => stops(b) - stops(a));
  return richest && routeMap({ ...richest, reasons: richest.reasons.filter(({ path }) => path.length) }, domain);
}
