// Stands in for a screen that needs a person, and for all of them when the server refuses the token.

import { tell } from "../core/actions.js";
import { h } from "../core/dom.js";
import { signIn, signOut, tokenIn } from "../core/session.js";
import { state } from "../core/state.js";
import { field, form, heading, message } from "../parts/controls.js";

const FIRST_VISIT =
  "Open your sign-in link, or paste it here. It opens your own log and no one else’s. `segue serve` prints one when it starts.";
const REFUSED =
  "Your sign-in link is no longer valid. Open the one that `segue serve` printed last, or ask whoever runs it for a new one.";

function submit({ link }) {
  const token = tokenIn(link);
  if (!token) tell("That is not a sign-in link or a token.");
  else if (token === state.token) tell("That is the link which does not work here.");
  else signIn(token);
}

export const signInScreen = () =>
  form(
    { class: "sign-in" },
    submit,
    heading("Sign in", message(state.refused && state.token ? REFUSED : FIRST_VISIT)),
    field(
      "Link or token",
      h("input", { name: "link", type: "password", required: true, autocomplete: "current-password" }),
    ),
    h(
      "div",
      { class: "choices" },
      h("button", { class: "primary" }, "Sign in"),
      state.token && h("button", { class: "quiet", type: "button", onclick: signOut }, "Carry on signed out"),
    ),
  );
