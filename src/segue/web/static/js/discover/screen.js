// The first screen: likes go in, and each domain's results come out side by side.

import { query, set, usesLog } from "../core/address.js";
import { h } from "../core/dom.js";
import { isSignedIn } from "../core/session.js";
import { problem, remark } from "../parts/controls.js";
import { badge, domains } from "../parts/domains.js";
import { capital } from "../parts/words.js";
import { signInScreen } from "../screens/sign-in.js";
import { askBox, chips } from "./choices.js";
import { column, listOf, notesOf } from "./column.js";
import { meaning } from "./meanings.js";
import { isAsking } from "./request.js";
import { steering } from "./steering.js";
import { welcome } from "./welcome.js";

const NARROWEST_COLUMN = 240; // pixels, with its share of the margins

export const discoverTitle = () => query().getAll("like").join(", ") || query().get("about");

export function discover() {
  if (usesLog() && !isSignedIn()) return signInScreen();
  const all = domains();
  const isTabbed = all.length > 1 && all.length * NARROWEST_COLUMN > innerWidth;
  const shown = isTabbed ? [all.find(({ name }) => name === query().get("tab")) ?? all[0]] : all;
  const lists = isAsking() ? shown.map(listOf) : [];
  return h(
    "div",
    { class: isAsking() ? "asking" : null },
    h(
      "div",
      { class: "hero" },
      h("h1", {}, "One good thing ", h("em", {}, "leads to another.")),
      h(
        "p",
        {},
        "Name a film, a band or a book that you love, or say what you are in the mood for. Segue finds what you might love next, and shows you the way there.",
      ),
    ),
    h("div", { class: "ask" }, askBox(), chips(lists)),
    isAsking() ? [steering(), answers(shown, lists, isTabbed && tabs(all, shown[0]))] : welcome(),
  );
}

/** What every list says, be it a note or an error, is said once above them. */
function answers(shown, lists, tabBar) {
  const settled = lists.filter(({ loading }) => !loading);
  const [{ data, error }] = [...settled, ...lists];
  const meanings = (data ?? error)?.meanings ?? [];
  const hasFailed = error && lists.every((other) => other.error?.message === error.message);
  const answered = lists.filter((list) => list.data);
  const said = notesOf(data).filter((note) => answered.every((other) => other.data.notes.includes(note)));
  const areDrawn = settled.length === lists.length;
  return h(
    "div",
    { id: "answers" },
    h("div", { class: "remarks" }, meanings.map(meaning), said.map(remark)),
    !error?.meanings && tabBar,
    hasFailed
      ? !error.meanings && problem(error)
      : h(
          "div",
          { class: tabBar ? "columns tabbed" : "columns", "--columns": shown.length },
          shown.map((domain) => column(domain, { said, areDrawn })),
        ),
  );
}

function tabs(all, shown) {
  const show = (domain) => {
    set({ tab: domain.name }, { replace: true });
    const top = document.getElementById("answers").offsetTop;
    if (scrollY > top) scrollTo(0, top);
  };
  return h(
    "div",
    { class: "tabs", role: "group", "aria-label": "Which list to show" },
    all.map((domain) =>
      h(
        "button",
        { "--line": domain.colour, "aria-pressed": domain === shown, onclick: () => show(domain) },
        badge(domain.name),
        capital(domain.name),
      ),
    ),
  );
}
