// Whose page this is. Every tab belongs to one person, and starts afresh when that changes in any of them.

import { read } from "./reads.js";
import { state, update } from "./state.js";

const TOKEN = /^[\w-]+$/;

export const me = () => read("me", "/me").data;
export const isSignedIn = () => Boolean(me()?.person);
export const nameOf = (person) => me().people.find((one) => one.person === person)?.name ?? person;

/** The token in a sign-in link, or a bare one. */
export function tokenIn(text) {
  const token = text.trim().split("#token=").at(-1);
  return TOKEN.test(token) ? token : null;
}

export function signIn(token) {
  localStorage.token = token;
  followToken();
}

export function signOut() {
  delete localStorage.token;
  followToken();
}

/** Whether the token has changed. If so, nothing of the last person stays on the screen or in memory. */
export function followToken() {
  if (localStorage.token === state.token) return false;
  update({ leaving: true });
  location.reload();
  return true;
}

/** Each entry of the browser's history is marked with its person, and shows its query to nobody else. */
export function claimAddress(person) {
  const owner = history.state?.person;
  if (owner === person || (!owner && !person)) return;
  history.replaceState({ person }, "", owner ? location.pathname : location.href);
}

function takeLink() {
  const token = location.hash.startsWith("#token=") && tokenIn(location.hash);
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.search);
  localStorage.token = token;
}

export function startSession() {
  takeLink();
  update({ token: localStorage.token });
  addEventListener("hashchange", takeLink);
  for (const type of ["hashchange", "storage", "pageshow", "focus"]) addEventListener(type, followToken);
}
