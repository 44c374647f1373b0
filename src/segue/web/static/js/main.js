// Starts the page, and shows the view that the address names.

import { go } from "./address.js";
import { isSignedIn, signOut } from "./api.js";
import { loadDomains, showCatalogues } from "./catalogues.js";
import { offerLog, showDiscover, startDiscover } from "./discover.js";
import { $, fill, problem } from "./dom.js";
import { loadLog, showLog, startLog } from "./log.js";
import { complain, undoLast } from "./toast.js";

// `enter` runs on coming to a view, and `show` at every change of the address.
const VIEWS = {
  "/": { id: "discover", title: "Segue", enter: offerLog, show: showDiscover },
  "/log": { id: "log", title: "My log · Segue", enter: loadLog, show: showLog },
  "/catalogues": { id: "catalogues", title: "Catalogues · Segue", enter: () => loadDomains().then(showCatalogues), show: showCatalogues },
};
let current;

function route() {
  const view = VIEWS[location.pathname];
  $("why").close();
  document.title = view.title;
  for (const link of document.querySelectorAll("[data-view]")) {
    const isHere = link.dataset.view === view.id;
    link.search = location.search;
    link.ariaCurrent = isHere ? "page" : null;
    $(link.dataset.view).hidden = !isHere;
  }
  if (view !== current) view.enter().catch(complain);
  current = view;
  view.show();
}

function onClick(event) {
  const { target } = event;
  const link = target.closest("a[data-go]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    go(link.href);
    scrollTo(0, 0);
    if (!link.offsetParent) $("main").focus({ preventScroll: true });
  }
  if (target.closest("[data-close]")) target.closest("dialog").close();
}

function onKey(event) {
  const isTyping = event.target.matches("input") && event.target.type === "text";
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !(isTyping && event.target.value)) {
    event.preventDefault();
    undoLast();
  } else if (event.key === "/" && !isTyping && current?.id === "discover") {
    event.preventDefault();
    $("like").focus();
  }
}

/** Colours follow the system until the person chooses. */
function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (localStorage.theme ? localStorage.theme === "dark" : system.matches);
  const show = () => {
    document.documentElement.style.colorScheme = localStorage.theme ?? "";
    $("theme").ariaPressed = String(isDark());
  };
  $("theme").onclick = () => {
    if (isDark() === system.matches) localStorage.theme = isDark() ? "light" : "dark";
    else delete localStorage.theme;
    show();
  };
  system.onchange = show;
  show();
}

startTheme();
addEventListener("click", onClick);
addEventListener("keydown", onKey);
try {
  await loadDomains();
  $("sign-out").hidden = !isSignedIn();
  $("sign-out").onclick = signOut;
  startDiscover();
  startLog();
  addEventListener("popstate", route);
  route();
} catch (error) {
  fill($("broken"), problem(error, () => location.reload()));
}
