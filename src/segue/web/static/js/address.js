// The address is the page's state, so back, forward and bookmarks all work.

export const CONTEXT_LISTS = ["source", "kind", "weekday", "without"];
export const CONTEXT_VALUES = ["since", "until", "near", "radius", "person", "event", "category"];
export const LOG_KEYS = [...CONTEXT_LISTS, ...CONTEXT_VALUES, "half_life", "with"];

export const query = () => new URLSearchParams(location.search);

export function go(url, { replace = false } = {}) {
  if (new URL(url, location).href === location.href) return;
  history[replace ? "replaceState" : "pushState"](null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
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

/** Set each key to a value or a list of them. An empty one removes the key. */
export const set = (values, options) =>
  change((next) => {
    for (const [key, value] of Object.entries(values)) {
      next.delete(key);
      for (const one of [value].flat()) if (one) next.append(key, one);
    }
  }, options);

/** Where exploring from one article starts. */
export const from = (article) => `/?${new URLSearchParams({ like: article })}`;

/** The part of the log that the address picks, as the API takes it. */
export function context() {
  const now = query();
  const lists = CONTEXT_LISTS.map((key) => [key, now.getAll(key)]);
  return Object.fromEntries([...lists, ...CONTEXT_VALUES.map((key) => [key, now.get(key)])]);
}
