// A person's log.

import { h } from "../core/dom.js";
import { read } from "../core/reads.js";
import { heading, line, loaded } from "../parts/controls.js";
import { imports, reactions, sources } from "./holdings.js";
import { matches } from "./matches.js";
import { moment } from "./moment.js";
import { dropZone, uploadStage } from "./upload.js";

const FIRST_STEPS = {
  "Ask for your data":
    "Most services have an “Export” or “Download your data” button in their account or privacy settings.",
  "Drop it here": "Segue works out what each file is. Adding one twice does no harm, and any import can be undone.",
  "Pick a moment": "Get suggestions from all of it, or from one summer, one city or your Sunday nights.",
};

export const log = () =>
  h(
    "div",
    { class: "screen" },
    heading("My log", "What you have played, watched, read and visited. It stays on the computer that runs Segue."),
    dropZone(),
    uploadStage(),
    loaded(read("log", "/log"), (held) =>
      held.sources.length
        ? [moment(held.activity), matches(), sources(held.sources), imports(), reactions()]
        : firstSteps(),
    ),
  );

const firstSteps = () =>
  h(
    "ol",
    { class: "steps" },
    Object.entries(FIRST_STEPS).map(([title, text], place) =>
      h("li", { "--line": line(place) }, h("h2", {}, title), h("p", {}, text)),
    ),
  );
