// Tells the log which results came into view, so that those which are always ignored give way.
// Each counts once a visit, however often a slider or a filter draws it again.

import { api } from "./api.js";

const reported = new Set();

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) observer.unobserve(target);
    const inView = entries.filter((entry) => entry.isIntersecting).map(({ target }) => target.dataset.article);
    const articles = inView.filter((article) => !reported.has(article));
    for (const article of articles) reported.add(article);
    if (articles.length) api("POST", "/log/shown", { articles }).catch(() => {}); // not worth an alarm
  },
  { threshold: 0.5 },
);

export function watchShown(card, article) {
  card.dataset.article = article;
  observer.observe(card);
}
