// Reasons as plain sentences, and as a map of lines from likes to a result.

import { from } from "./address.js";
import { $, fill, h, icon, line, svg } from "./dom.js";

const LINES = 4;
const narrow = matchMedia("(max-width: 700px)");

/** `Dune (1984 film)` reads better in a sentence as `Dune`. */
export const short = (title) => title.replace(/(?<=.) \([^()]*\)$/, "");

const helpful = (result) => result.reasons.filter((reason) => reason.share > 0);
const between = ({ liked, path }) => path.slice(0, -1).filter((article) => article !== liked);

/** The film of a book keeps its qualifier, or it would seem to be linked to itself. */
const brief = (title, result) => (short(title) === short(result.title) ? title : short(title));

function sentence(reason, result, domain) {
  const name = (title) => h("b", { title }, brief(title, result));
  const { liked, path, category } = reason;
  const steps = between(reason).flatMap((article, place) => [place && " and ", name(article)]);
  if (steps.length) return ["Linked to ", name(liked), " through ", steps, "."];
  if (path.length) return ["Directly linked to ", name(liked), "."];
  if (category) return ["Like ", name(liked), ", it is filed under ", h("b", {}, category), "."];
  return [domain.ratings ? "Suits the taste of people who like " : "Loosely related to ", name(liked), "."];
}

/** The strongest reason, and a linked one that comes close to it. */
export function summary(result, domain) {
  const [best, ...others] = helpful(result);
  const next = others.find((reason) => reason.path.length && reason.share > best.share / 2);
  if (best) return [sentence(best, result, domain), next && [" ", sentence(next, result, domain)]];
  return domain.ratings ? "Widely liked, whatever your taste." : "A long shot: nothing links it to your likes.";
}

export function showWhy(result, domain) {
  const reasons = helpful(result).slice(0, LINES);
  $("why-title").textContent = `Why ${short(result.title)}?`;
  fill($("why-body"),
    reasons.length ? routeMap(result, domain) : h("p", {}, summary(result, domain)),
    h("ul", { class: "legend" }, reasons.map((reason, n) => h("li", { "--line": line(n) }, sentence(reason, result, domain)))),
    h("footer", {},
      h("p", {}, reasons.length && "Choose any stop to explore from there."),
      result.url && h("a", { class: "button", href: result.url, target: "_blank", rel: "noreferrer" }, "Read about it", icon("out"))));
  $("why").showModal();
}

/** One line for each reason. A stop on several lines is drawn once, between them. */
export function routeMap(result, domain) {
  const reasons = helpful(result).slice(0, LINES);
  const stops = new Map();
  const routes = reasons.map((reason, lane) => {
    const names = [reason.liked, ...between(reason), result.article];
    return names.map((article, step) => {
      const along = step / (names.length - 1);
      const key = `${along} ${article}`;
      if (!stops.has(key)) stops.set(key, { article, along, lanes: [] });
      stops.get(key).lanes.push(lane);
      return stops.get(key);
    });
  });
  for (const stop of stops.values()) {
    const lane = stop.along === 1 ? (reasons.length - 1) / 2 : stop.lanes[0];
    const across = (100 * (lane + 0.5)) / reasons.length;
    [stop.x, stop.y] = narrow.matches ? [across, 100 * stop.along] : [100 * stop.along, across];
  }
  // A line with no stop on the way keeps to its lane until halfway, clear of the others' names.
  const halfway = ({ x, y }) => (narrow.matches ? { x, y: 50 } : { x: 50, y });
  const tracks = routes.map(([first, ...rest], n) =>
    svg("path", { d: track(first, rest.length > 1 ? rest : [halfway(first), ...rest]), class: reasons[n].path.length ? "" : "unlinked", "--line": line(n) }));
  const shape = { "--lanes": reasons.length, "--stops": Math.max(...routes.map((route) => route.length)) };
  return h("div", { class: "map", role: "group", "aria-label": `Paths to ${result.title}`, ...shape },
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" }, tracks),
    [...stops.values()].sort((a, b) => a.along - b.along).map((stop) => station(stop, result, domain)));
}

function track(first, rest) {
  let { x, y } = first;
  const curves = rest.map((to) => {
    const [midX, midY] = [(x + to.x) / 2, (y + to.y) / 2];
    const pulls = narrow.matches ? `${x} ${midY} ${to.x} ${midY}` : `${midX} ${y} ${midX} ${to.y}`;
    ({ x, y } = to);
    return `C ${pulls} ${x} ${y}`;
  });
  return `M ${first.x} ${first.y} ${curves.join(" ")}`;
}

function station({ article, along, lanes, x, y }, result, domain) {
  const role = { 0: "start", 1: "end" }[along] ?? "between";
  const place = { "--x": `${x}%`, "--y": `${y}%`, "--line": line(lanes[0]) };
  return h("a", { class: `stop ${role}`, href: from(article), "data-go": true, title: `Explore from ${article}`, ...place },
    h("span", { class: "dot" }, role === "start" && icon("like"), role === "end" && icon(domain.symbol)),
    h("span", { class: "label" }, role === "end" ? short(result.title) : brief(article, result)));
}
