// Files that are dropped or chosen, each as `{ file, path }`. Readers go by where a file lay in its folder.

import { tell } from "../core/actions.js";
import { go } from "../core/address.js";

export const chosen = (input) => [...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));

async function within(entry) {
  if (entry.isFile)
    return { file: await new Promise((...settle) => entry.file(...settle)), path: entry.fullPath.slice(1) };
  const reader = entry.createReader();
  const entries = [];
  for (;;) {
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (!batch.length) return Promise.all(entries.map(within));
    entries.push(...batch);
  }
}

/** Some browsers unzip downloads, so a drop may hold folders. */
async function dropped({ items }) {
  const found = [...items]
    .filter((item) => item.kind === "file")
    .map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? within(entry) : { file, path: file.name };
    });
  return (await Promise.all(found)).flat(Infinity);
}

/** A drop anywhere on the page opens the log, and goes to `take`. */
export function watchDrops(take) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    go(`/log${location.search}`);
    dropped(event.dataTransfer).then(take, () => tell("The browser could not read those files."));
  });
}
