// Asks for a token, when the server wants one.

import * as api from "../api.js";
import { h } from "../dom.js";
import { form } from "../parts/actions.js";
import { field } from "../parts/fields.js";

export function signIn(done) {
  const submit = async ({ token }) => {
    await api.signIn(token.trim());
    await done();
  };
  return form(
    "form.card.stack.sign-in",
    submit,
    h("h1", "Sign in"),
    h(
      "p.lede",
      "This server asks for a token. Its owner makes one with ",
      h("code", "nowthen token create"),
      ".",
    ),
    field(
      "Token",
      h("input", { name: "token", type: "password", required: true, autocomplete: "off" }),
    ),
    h("button.primary", "Sign in"),
    h("p.meta", "The token is kept in this tab, until you close it or sign out."),
  );
}
