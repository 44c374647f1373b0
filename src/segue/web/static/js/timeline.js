// Activity by source and month. Dragging across it sets the time context.

import { query, set } from "./address.js";
import { $, capital, count, fill, h, line, svg } from "./dom.js";

const TICKS = 8;
let span = { first: 0, size: 1 }; // months are counted from the year 0

const monthOf = (text, fallback) => 12 * text.slice(0, 4) + Number(text.slice(5, 7) || fallback) - 1;
const spell = (month) => `${Math.floor(month / 12)}-${String((month % 12) + 1).padStart(2, "0")}`;
const percent = (month) => `${Math.min(Math.max((100 * (month - span.first)) / span.size, 0), 100)}%`;

export function drawTimeline(activity) {
  const sources = Object.entries(activity).filter(([, days]) => Object.keys(days).length);
  const months = sources.flatMap(([, days]) => Object.keys(days).map((day) => monthOf(day)));
  if (!months.length) return fill($("timeline"), h("p", { class: "remark" }, "None of your events has a date."));
  const first = 12 * Math.floor(Math.min(...months) / 12);
  span = { first, size: Math.max(Math.max(...months) + 1 - first, 12) };
  const plot = h("div", { id: "plot", class: "plot", onpointerdown: drag },
    sources.map(([source, days], n) => bars(source, days, line(n))), h("div", { id: "brush", class: "brush" }), axis());
  fill($("timeline"), h("ul", { class: "names", "aria-hidden": "true" }, sources.map(([source], n) => h("li", { "--line": line(n) }, capital(source)))), plot);
  showBrush();
}

export function showBrush() {
  const [since, until] = ["since", "until"].map((key) => query().get(key));
  brush(since ? monthOf(since, 1) : -Infinity, until ? monthOf(until, 12) : Infinity);
}

function brush(from, to) {
  if (!$("brush")) return;
  $("brush").hidden = !Number.isFinite(from) && !Number.isFinite(to);
  $("brush").style.setProperty("--from", percent(from));
  $("brush").style.setProperty("--to", percent(to + 1));
}

/** Heights go by the square root, so that a quiet month still shows beside a busy one. */
function bars(source, days, colour) {
  const most = Math.max(...Object.values(days));
  const rectangles = Object.entries(days).map(([day, events]) => {
    const height = 0.1 + 0.9 * Math.sqrt(events / most);
    return svg("rect", { x: monthOf(day) - span.first + 0.1, y: 1 - height, width: 0.8, height },
      svg("title", {}, `${day.slice(0, 7)}: ${count(events, "event")}`));
  });
  const label = `${capital(source)}: activity in ${count(rectangles.length, "month")}`;
  return svg("svg", { viewBox: `0 0 ${span.size} 1`, preserveAspectRatio: "none", role: "img", "aria-label": label, "--line": colour }, rectangles);
}

function axis() {
  const step = 12 * Math.ceil(span.size / 12 / TICKS);
  const starts = Array.from({ length: Math.ceil(span.size / step) }, (_, n) => span.first + n * step);
  return h("div", { class: "axis", "aria-hidden": "true" }, starts.map((month) => h("span", { "--from": percent(month) }, String(month / 12))));
}

function drag(down) {
  const plot = down.currentTarget;
  const { left, width } = plot.getBoundingClientRect();
  const at = ({ clientX }) => span.first + Math.min(Math.max(Math.floor((span.size * (clientX - left)) / width), 0), span.size - 1);
  const range = (event) => [at(down), at(event)].sort((a, b) => a - b);
  if (down.button) return;
  plot.setPointerCapture(down.pointerId);
  plot.onpointermove = (event) => brush(...range(event));
  plot.onpointerup = (event) => {
    const [since, until] = range(event).map(spell);
    set({ since, until });
  };
  plot.onlostpointercapture = () => {
    plot.onpointermove = plot.onpointerup = null;
    showBrush();
  };
}
