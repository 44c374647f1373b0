// The address holds the query, so Back, Forward, reloading and bookmarks all work.

import { state, update } from "./state.js";

export const CONTEXT_LISTS = ["source", "kind", "weekday", "without"];
export const CONTEXT_VALUES = ["since", "until", "near", "radius", "person", "event", "category"];
export const LOG_KEYS = [...CONTEXT_LISTS, ...CONTEXT_VALUES, "half_life", "with"];

export const query = () => new URLSearchParams(location.search);
export const usesLog = () => ["log", ...LOG_KEYS].some((key) => query().has(key));
export const address = (path, values) => `${path}?${new URLSearchParams(values)}`;

/** Where exploring from one article starts. */
export const from = (article) => address("/", { like: article });

export function go(url, { replace = false } = {}) {
  const isHere = new URL(url, location).href === location.href;
  history[replace || isHere ? "replaceState" : "pushState"](history.state, "", url);
  moved();
}

/** A step that the address no longer shows cannot be undone. */
export function moved() {
  const undoable = state.undoable.filter((step) => step.holds?.() ?? true);
  const isSpent = state.toast?.undoable && !undoable.includes(state.toast.undoable);
  update({ dialog: null, undoable, toast: isSpent ? null : state.toast });
}

/** The present address after `edit(query)`, at this path or another. */
export function edited(edit, path = location.pathname) {
  const next = query();
  edit(next);
  return next.size ? `${path}?${next}` : path;
}

export const change = (edit, options) => go(edited(edit), options);
export const remove = (key, value) => change((next) => next.delete(key, value));

export const add = (key, value) =>
  change((next) => {
    if (!next.has(key, value)) next.append(key, value);
  });

export const toggle = (key, value) => (query().has(key, value) ? remove : add)(key, value);

/** Set each key to a value, or remove it for an empty one. */
export const set = (values, options) =>
  change((next) => {
    for (const [key, value] of Object.entries(values)) {
      if (value) next.set(key, value);
      else next.delete(key);
    }
  }, options);

export const clear = (keys) => set(Object.fromEntries(keys.map((key) => [key, null])));
export const stopUsingLog = () => clear(["log", "taste", ...LOG_KEYS]);

/** The part of the log that the address picks, as the API takes it. */
export function context() {
  const now = query();
  const lists = CONTEXT_LISTS.map((key) => [key, now.getAll(key)]);
  return Object.fromEntries([...lists, ...CONTEXT_VALUES.map((key) => [key, now.get(key)])]);
}
