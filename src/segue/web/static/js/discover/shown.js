// Tells the log which results came into view, so that those which are always ignored give way.
// Each counts once a visit, however often a slider or a filter draws it again.

import { usesLog } from "../core/address.js";
import { api } from "../core/api.js";

const reported = new Set();

const observer = new IntersectionObserver(
  (entries) => {
    const inView = entries.filter((entry) => entry.isIntersecting).map(({ target }) => target);
    for (const card of inView) observer.unobserve(card);
    const articles = inView.map((card) => card.dataset.article).filter((article) => !reported.has(article));
    if (!articles.length || !usesLog()) return;
    for (const article of articles) reported.add(article);
    api("POST", "/log/shown", { articles }).catch(() => {}); // not worth an alarm
  },
  { threshold: 0.5 },
);

export const watchShown = (card) => observer.observe(card);
