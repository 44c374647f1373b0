// Pointers and keys, wherever they land.

import { undo } from "./actions.js";
import { go } from "./address.js";

const DOUBLE_TAP = { milliseconds: 400, pixels: 24 };
let lastTap;

/** What is under the pointer changes after a first click, so the second half of a double one must do nothing. */
function isRepeat(event) {
  if (event.pointerType !== "touch") return event.detail > 1;
  const earlier = lastTap;
  lastTap = event;
  if (!earlier || event.timeStamp - earlier.timeStamp > DOUBLE_TAP.milliseconds) return false;
  return Math.hypot(event.x - earlier.x, event.y - earlier.y) < DOUBLE_TAP.pixels;
}

function onClick(event) {
  const control = event.target.closest("a, button, [role=option]");
  if (!control) return;
  if (isRepeat(event)) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (isPlain && control.matches("a[href^='/']:not([target])")) {
    event.preventDefault();
    go(control.href);
    scrollTo(0, 0);
  }
}

function onKey(event) {
  const { key, target } = event;
  const isTyping = target.matches("input:is(:not([type]), [type=password], [type=search])");
  if (event.repeat && key === "Enter") {
    event.preventDefault();
  } else if (key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey && !(isTyping && target.value)) {
    event.preventDefault();
    if (!event.repeat) undo();
  } else if (key === "/" && !isTyping && document.getElementById("like")) {
    event.preventDefault();
    document.getElementById("like").focus();
  }
}

export function watchInput() {
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKey);
}
