// The domains of the live build: the order, colour and symbol of each, and where its items can be found.

import { h } from "../core/dom.js";
import { read } from "../core/reads.js";
import { icon, line, outward } from "./controls.js";
import { short } from "./words.js";

const WATCH = { JustWatch: "https://www.justwatch.com/us/search?q=" };
const KINDS = new Map([
  ["film", { verb: "Watch", had: "Seen", places: { ...WATCH, Letterboxd: "https://letterboxd.com/search/films/" } }],
  ["tv", { verb: "Watch", had: "Seen", places: { ...WATCH, IMDb: "https://www.imdb.com/find/?q=" } }],
  [
    "music",
    {
      verb: "Listen to",
      had: "Heard",
      byCreator: true,
      places: { Spotify: "https://open.spotify.com/search/", Bandcamp: "https://bandcamp.com/search?q=" },
    },
  ],
  [
    "book",
    {
      verb: "Read",
      had: "Read",
      byCreator: true,
      places: { "Open Library": "https://openlibrary.org/search?q=", Goodreads: "https://www.goodreads.com/search?q=" },
    },
  ],
  [
    "game",
    {
      verb: "Play",
      had: "Played",
      places: { Steam: "https://store.steampowered.com/search/?term=", IGDB: "https://www.igdb.com/search?q=" },
    },
  ],
]);
const SYNONYMS = new Map([
  ["series", "tv"],
  ["episode", "tv"],
  ["album", "music"],
  ["artist", "music"],
  ["track", "music"],
]);
const ORDER = [...KINDS.keys(), "thing"];

/** One of `ORDER`, for the first of these words that names one. */
export const kindOf = (...words) =>
  words.map((word) => SYNONYMS.get(word) ?? word).find((word) => KINDS.has(word)) ?? "thing";

export const catalogue = () => read("domains", "/domains").data;

export function domains() {
  return catalogue()
    .domains.map((domain) => ({ ...domain, kind: kindOf(domain.kind, domain.name.replace(/s$/, "")) }))
    .sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind))
    .map((domain, place) => ({ ...domain, colour: line(place), had: KINDS.get(domain.kind)?.had ?? "Seen" }));
}

/** A domain's roundel, or a plain article's. */
export function badge(name) {
  const domain = domains().find((candidate) => candidate.name === name);
  return h(
    "span",
    { class: domain ? "roundel" : "roundel plain", "--line": domain?.colour },
    icon(domain?.kind ?? "article"),
  );
}

/** Links that search for a work where people watch, listen, read or play. */
export function places(kind, { title, creator }) {
  if (!KINDS.has(kind)) return null;
  const { verb, byCreator, places: searches } = KINDS.get(kind);
  const words = encodeURIComponent([short(title), byCreator && creator].filter(Boolean).join(" ").replaceAll("/", " "));
  return h(
    "p",
    { class: "places" },
    Object.entries(searches).map(([name, search]) =>
      outward(search + words, { "aria-label": `${name}: ${verb.toLowerCase()} ${short(title)}` }, name, icon("out")),
    ),
  );
}
