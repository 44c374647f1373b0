// Starts the page, and draws the screen that the address names.

import { moved } from "./core/address.js";
import { watchServer } from "./core/connection.js";
import { h, render } from "./core/dom.js";
import { watchInput } from "./core/input.js";
import { dropUnwanted, read } from "./core/reads.js";
import { claimAddress, isSignedIn, startSession } from "./core/session.js";
import { drawWith, state, update } from "./core/state.js";
import { discover, discoverTitle } from "./discover/screen.js";
import { watchDrops } from "./log/files.js";
import { resumeImport, review } from "./log/importing.js";
import { log } from "./log/screen.js";
import { loaded } from "./parts/controls.js";
import { colophon, dialog, masthead, offline, toast } from "./parts/frame.js";
import { catalogues } from "./screens/catalogues.js";
import { people } from "./screens/people.js";
import { saved } from "./screens/saved.js";
import { signInScreen } from "./screens/sign-in.js";
import { tastes } from "./taste/screen.js";

const SCREENS = {
  "/": { title: "Discover", symbol: "search", view: discover, subject: discoverTitle },
  "/taste": { title: "Taste", symbol: "taste", view: tastes },
  "/saved": { title: "Saved", symbol: "save", view: saved, isPersonal: true },
  "/log": { title: "My log", symbol: "article", view: log, isPersonal: true },
  "/catalogues": { title: "Catalogues", symbol: "thing", view: catalogues },
  "/people": { title: "People", view: people, isPersonal: true },
};

function draw() {
  const screen = SCREENS[location.pathname];
  const isOpen = !state.refused && !state.leaving;
  const [me, about] = isOpen ? [read("me", "/me"), read("domains", "/domains")] : [{}, {}];
  if (me.data || !state.token) claimAddress(me.data?.person ?? null);
  if (me.data?.person) resumeImport();

  const view = () => (screen.isPersonal && !isSignedIn() ? signInScreen() : screen.view());
  const content = state.refused ? signInScreen() : loaded(me, () => loaded(about, view));
  render(
    document.getElementById("page"),
    offline(),
    masthead(SCREENS, me.data),
    h("main", { id: "main", tabindex: -1 }, h("div", { key: location.pathname }, !state.leaving && content)),
    colophon(about.data),
    toast(),
    isOpen && dialog(),
  );
  document.title = `${(me.data && screen.subject?.()) || screen.title} · Segue`;
  document.documentElement.style.colorScheme = state.theme ?? "";
  dropUnwanted();
}

startSession();
watchInput();
watchDrops(review);
addEventListener("popstate", moved);
addEventListener("resize", () => update());
drawWith(draw);
watchServer();
