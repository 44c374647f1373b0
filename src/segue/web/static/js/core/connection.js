// Watches the server, so that the page says when it has gone, catches up when it is back, and follows builds and setup.

import { api, pause } from "./api.js";
import { refresh } from "./reads.js";
import { state, update } from "./state.js";

const EVERY = 2000; // milliseconds
const PATIENCE = 5000;

async function check() {
  const { build, starter } = await api("GET", "/health", undefined, { patience: PATIENCE });
  const shown = state.reads.get("domains")?.data;
  const isRebuilt = shown && (shown.build !== build || shown.starter !== starter);
  if (state.reads.get("setup")?.data?.state === "running") refresh((path) => path === "/setup");
  if (!state.offline && !isRebuilt) return;
  update({ offline: false });
  refresh();
}

export async function watchServer() {
  for (;;) {
    await pause(EVERY);
    if (!document.hidden) await check().catch(() => {}); // `api` has noted it in the state
  }
}
