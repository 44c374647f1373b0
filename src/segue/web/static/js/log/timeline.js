// Activity by source and month. Dragging across it picks a period. Months are counted from the year 0.

import { query, set } from "../core/address.js";
import { h } from "../core/dom.js";
import { state, update } from "../core/state.js";
import { line, remark } from "../parts/controls.js";
import { capital, count } from "../parts/words.js";

const TICKS = 8;

const monthOf = (text, fallback) => 12 * text.slice(0, 4) + Number(text.slice(5, 7) || fallback) - 1;
const spell = (month) => `${Math.floor(month / 12)}-${String((month % 12) + 1).padStart(2, "0")}`;
const clamp = (number, least, most) => Math.min(Math.max(number, least), most);
const percent = (month, span) => `${clamp((100 * (month - span.first)) / span.size, 0, 100)}%`;

export function timeline(activity) {
  const sources = Object.entries(activity).filter(([, days]) => Object.keys(days).length);
  const months = sources.flatMap(([, days]) => Object.keys(days).map((day) => monthOf(day)));
  if (!months.length) return remark("None of your events has a date.");
  const first = 12 * Math.floor(Math.min(...months) / 12);
  const span = { first, size: Math.max(Math.max(...months) + 1 - first, 12) };
  return h(
    "div",
    { class: "timeline" },
    h(
      "ul",
      { class: "names", "aria-hidden": true },
      sources.map(([source], place) => h("li", { "--line": line(place) }, capital(source))),
    ),
    h(
      "div",
      { class: "plot", ...dragging(span) },
      sources.map(([source, days], place) => bars(source, days, span, line(place))),
      brush(span),
      axis(span),
    ),
  );
}

/** Heights go by the square root, so that a quiet month still shows beside a busy one. */
function bars(source, days, span, colour) {
  const most = Math.max(...Object.values(days));
  const rectangles = Object.entries(days).map(([day, events]) => {
    const height = 0.1 + 0.9 * Math.sqrt(events / most);
    return h(
      "rect",
      { x: monthOf(day) - span.first + 0.1, y: 1 - height, width: 0.8, height },
      h("title", {}, `${day.slice(0, 7)}: ${count(events, "event")}`),
    );
  });
  const label = `${capital(source)}: activity in ${count(rectangles.length, "month")}`;
  return h(
    "svg",
    { viewBox: `0 0 ${span.size} 1`, preserveAspectRatio: "none", role: "img", "aria-label": label, "--line": colour },
    rectangles,
  );
}

function axis(span) {
  const step = 12 * Math.ceil(span.size / 12 / TICKS);
  const starts = Array.from({ length: Math.ceil(span.size / step) }, (_, tick) => span.first + tick * step);
  return h(
    "div",
    { class: "axis", "aria-hidden": true },
    starts.map((month) => h("span", { "--from": percent(month, span) }, String(month / 12))),
  );
}

const dragged = () => [state.brush.start, state.brush.end].sort((a, b) => a - b);

function brush(span) {
  const [since, until] = [query().get("since"), query().get("until")];
  if (!state.brush && !since && !until) return null;
  const [from, to] = state.brush
    ? dragged()
    : [since ? monthOf(since, 1) : -Infinity, until ? monthOf(until, 12) : Infinity];
  return h("div", { class: "brush", "--from": percent(from, span), "--to": percent(to + 1, span) });
}

function dragging(span) {
  const monthAt = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return span.first + clamp(Math.floor((span.size * (clientX - left)) / width), 0, span.size - 1);
  };
  return {
    onpointerdown(event) {
      if (event.button) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      update({ brush: { start: monthAt(event), end: monthAt(event) } });
    },
    onpointermove: (event) => state.brush && update({ brush: { ...state.brush, end: monthAt(event) } }),
    onpointerup() {
      if (!state.brush) return;
      const [since, until] = dragged().map(spell);
      set({ since, until });
    },
    onlostpointercapture: () => update({ brush: null }),
  };
}
