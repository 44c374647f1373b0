// All that the page knows beside its address. Handlers change it with `update`, and the page is drawn from it.

export const state = {
  token: localStorage.token, // this tab's: it never acts with one that it has not shown the owner of
  refused: false, // the server wants a token, or another one
  leaving: false, // the person has changed, and the page is about to load again
  offline: false,
  reads: new Map(), // what the server has answered, by slot
  working: "", // the change that the server has yet to confirm
  toast: null, // { text, undoable }
  undoable: [], // oldest first
  dialog: null, // a view
  box: null, // the type-ahead in use: { id, text, active, open }
  filterMode: "only",
  brush: null, // the months being dragged over
  matches: { show: "doubtful", text: "", top: 6 },
  upload: null, // see log/importing.js
  theme: localStorage.theme,
};

let draw;
let isDue = false;

export function drawWith(view) {
  draw = view;
  update();
}

/** Changes made in one go are drawn once. */
export function update(changes) {
  Object.assign(state, changes);
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw?.();
  });
}
