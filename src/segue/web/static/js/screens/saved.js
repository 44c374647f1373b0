// What the person saved here, with the watchlists and to-read shelves of their exports.

import { download } from "../core/actions.js";
import { from, query, set } from "../core/address.js";
import { h } from "../core/dom.js";
import { SAVED_HERE, unsave, wishes } from "../discover/reactions.js";
import { heading, loaded, panel, row } from "../parts/controls.js";
import { kindOf, places } from "../parts/domains.js";
import { byline, capital, count, dotted, short } from "../parts/words.js";

const SHOWN = 20; // of each kind, at first
const SHELVES = {
  film: { title: "Films", layout: "letterboxd" },
  tv: { title: "TV" },
  music: { title: "Music" },
  book: { title: "Books", layout: "goodreads" },
  game: { title: "Games" },
  thing: { title: "Other things" },
};

export const saved = () =>
  h(
    "div",
    { class: "screen" },
    heading("Saved", "What you mean to get to: saved here, or on a watchlist or shelf that you brought in."),
    loaded(wishes(), ({ wishes: all }) => {
      const byKind = Map.groupBy(all, (wish) => kindOf(wish.kind));
      return all.length
        ? Object.keys(SHELVES).map((kind) => byKind.has(kind) && shelf(kind, byKind.get(kind)))
        : empty();
    }),
  );

const empty = () =>
  h(
    "div",
    { class: "nothing" },
    h("h2", {}, "Nothing saved yet"),
    h("p", {}, "The bookmark on any card keeps it here."),
    h("a", { class: "button", href: "/" }, "Find something"),
  );

function shelf(kind, all) {
  const { title, layout } = SHELVES[kind];
  const shown = query().get("shelf") === kind ? all : all.slice(0, SHOWN);
  const exporter =
    layout &&
    h(
      "button",
      { onclick: () => download(`/log/wishes/export?layout=${layout}`, `${layout}.csv`) },
      `Export for ${capital(layout)}`,
    );
  return panel(
    title,
    exporter,
    h(
      "ul",
      { class: "rows" },
      shown.map((wish) => wishRow(wish, kind)),
    ),
    shown.length < all.length &&
      h("button", { onclick: () => set({ shelf: kind }, { replace: true }) }, `Show all ${count(all.length, "item")}`),
  );
}

function wishRow(wish, kind) {
  const title = short(wish.title);
  const isOwn = wish.source === SAVED_HERE;
  return row(
    `${wish.source} ${wish.name ?? wish.title}`,
    wish.name ? h("a", { href: from(wish.name), title: `Explore from ${title}` }, title) : title,
    dotted(byline(wish), isOwn ? "Saved here" : `From ${capital(wish.source)}`),
    places(kind, wish),
    isOwn &&
      h(
        "button",
        {
          class: "quiet",
          "aria-label": `Remove ${title}`,
          "data-peer": "wish",
          onclick: () => unsave(wish.name ?? wish.title, title),
        },
        "Remove",
      ),
  );
}
