// How typed titles were read. None becomes something else without the person being told.

import { change } from "../core/address.js";
import { h } from "../core/dom.js";
import { read } from "../core/reads.js";
import { searchFor } from "../parts/combobox.js";
import { offer } from "../parts/controls.js";
import { isSame } from "../parts/words.js";

const CHOICES = 4;

export function meaning({ text, article, choices, tied }) {
  if (article && isSame(article, text) && !choices.length) return null;
  const starting = article || tied ? [] : (read(`near ${text}`, searchFor(text, CHOICES)).data?.results ?? []);
  const others = [...new Set([...starting.map((found) => found.article), ...choices])]
    .filter((other) => other !== text)
    .slice(0, CHOICES);

  const swap = (choice, key) =>
    change((next) => {
      const opinion = next.has("dislike", text) ? "dislike" : "like";
      next.delete(opinion, text);
      if (key) next.set(key, choice);
      else if (!next.has(opinion, choice)) next.append(opinion, choice);
    });

  return h(
    "div",
    { class: article ? "question told" : "question", key: text, role: "status" },
    h("p", {}, wording(text, article, tied, others.length > 0)),
    others.map((choice) => offer(choice, () => swap(choice))),
    article && article !== text && offer("That’s right", () => swap(article)),
    !article && !tied && offer("Use it as a mood", () => swap(text, "about")),
  );
}

function wording(text, article, tied, hasOthers) {
  if (article) return [`“${text}” was read as `, h("b", {}, article), hasOthers ? ". Or did you mean" : "."];
  if (tied) return `Which “${text}” do you mean?`;
  return `Segue does not know “${text}”. ${hasOthers ? "Did you mean" : "Try another spelling."}`;
}
