// A short message at the foot of the page, and the stack of things that can be undone.

import { $, fill, h, message } from "./dom.js";

const SHOWN_FOR = 8000;
const undoable = [];
let timer;

function hide() {
  if ($("toast").matches(":hover, :focus-within")) timer = setTimeout(hide, 1000);
  else fill($("toast"));
}

export function toast(text, undo) {
  if (undo) undoable.push(undo);
  const button = undo && h("button", { onclick: undoLast, "aria-keyshortcuts": "Control+Z Meta+Z" }, "Undo");
  fill($("toast"), h("p", {}, message(text)), button);
  clearTimeout(timer);
  timer = setTimeout(hide, SHOWN_FOR);
}

export const complain = (error) => toast(error.message);

export async function undoLast() {
  if (!undoable.length) return;
  try {
    await undoable.pop()();
    toast("Undone.");
  } catch (error) {
    complain(error);
  }
}
