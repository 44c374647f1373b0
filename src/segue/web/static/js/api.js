// Calls to the API. A failure is an Error whose message can be shown as it is.

import { $ } from "./dom.js";

const ROOT = "/api/v1";
const UNREACHABLE = "Segue is not answering. Check that `segue serve` is still running.";

/** A sign-in link carries its token in the fragment. Keep it, and take it out of the address. */
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return false;
  localStorage.token = token;
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}
takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());

export const isSignedIn = () => "token" in localStorage;
const credentials = () => (isSignedIn() ? { Authorization: `Bearer ${localStorage.token}` } : {});

export function signOut() {
  delete localStorage.token;
  location.assign("/");
}

/** Ask for a token. The page loads again with it, so the promise never settles. */
function signIn() {
  $("sign-in-text").textContent = isSignedIn()
    ? "That token is not valid, or no longer is. Open the link that segue serve printed, or ask whoever runs it for a new one."
    : "Open the link that segue serve printed, or paste the token that you were given: it opens your own log and no one else’s.";
  delete localStorage.token;
  $("sign-in").onsubmit = (event) => {
    event.preventDefault();
    localStorage.token = $("token").value.trim();
    location.reload();
  };
  $("sign-in").onclose = () => $("sign-in").showModal();
  $("sign-in").showModal();
  return new Promise(() => {});
}

function settle(status, answer) {
  if (status === 401) return signIn();
  if (status >= 200 && status < 300) return answer;
  const detail = answer?.detail ?? (status ? "Something went wrong in Segue. Its terminal says more." : UNREACHABLE);
  throw Object.assign(new Error(detail), { status, meanings: answer?.meanings });
}

export async function api(method, path, body, signal) {
  const request = { method, signal, headers: credentials(), body: body && JSON.stringify(body) };
  const response = await fetch(ROOT + path, request).catch(() => null);
  const answer = await response?.json().catch(() => null);
  signal?.throwIfAborted();
  return settle(response?.status ?? 0, answer);
}

/** Send a form, reporting the share sent so far, which `fetch` cannot do. */
export async function upload(path, form, progress) {
  const request = new XMLHttpRequest();
  request.open("POST", ROOT + path);
  request.responseType = "json";
  for (const header of Object.entries(credentials())) request.setRequestHeader(...header);
  request.upload.onprogress = (event) => progress(event.loaded / event.total);
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(form);
  });
  return settle(request.status, request.response);
}

/** Wrap `task(signal, ...)` so that each call cancels the one before: a late answer never wins. */
export function latest(task, failed) {
  let controller;
  return async (...parameters) => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    try {
      await task(signal, ...parameters);
    } catch (error) {
      if (!signal.aborted) failed(error);
    }
  };
}
