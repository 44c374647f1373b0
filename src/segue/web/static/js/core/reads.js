// What the server says. A view asks for it as it draws, and is drawn again when the answer comes.

import { api } from "./api.js";
import { state, update } from "./state.js";

const wanted = new Set();

/**
 * `{ data, error, loading }` for a GET or, with a body, a POST that changes nothing.
 * A slot holds one request at a time, so a late answer never wins. It keeps its last data while it loads.
 */
export function read(slot, path, body) {
  const request = JSON.stringify([path, body]);
  const held = state.reads.get(slot);
  wanted.add(slot);
  if (held?.request !== request) load(slot, { request, path, body, data: held?.data, answered: held?.answered });
  return state.reads.get(slot);
}

/** A slot as it is, without asking for anything. */
export function held(slot) {
  wanted.add(slot);
  return state.reads.get(slot) ?? {};
}

function load(slot, earlier) {
  state.reads.get(slot)?.controller.abort();
  const entry = { ...earlier, loading: true, controller: new AbortController() };
  state.reads.set(slot, entry);
  entry.ended = fetchInto(entry);
}

async function fetchInto(entry) {
  const { signal } = entry.controller;
  try {
    const data = await api(entry.body ? "POST" : "GET", entry.path, entry.body, { signal });
    Object.assign(entry, { data, error: null, answered: entry.request });
  } catch (error) {
    if (signal.aborted) return;
    const isStillTrue = !error.status && entry.answered === entry.request;
    Object.assign(entry, isStillTrue ? {} : { data: undefined, error });
  }
  entry.loading = false;
  update();
}

/** Ask again for what is on the screen. */
export function refresh(isAffected = () => true) {
  for (const [slot, entry] of state.reads) if (isAffected(entry.path)) load(slot, entry);
  update();
}

/** Resolves when the reads that are under way have ended. */
export const ended = (isAwaited) =>
  Promise.all([...state.reads.values()].filter(({ path }) => isAwaited(path)).map((entry) => entry.ended));

/** After a drawing, drop what it did not ask for. */
export function dropUnwanted() {
  for (const [slot, entry] of state.reads) {
    if (wanted.has(slot)) continue;
    entry.controller.abort();
    state.reads.delete(slot);
  }
  wanted.clear();
}
