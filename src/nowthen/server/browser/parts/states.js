// What stands in for content that is loading, empty or unreachable.

import { fill, h } from "../dom.js";

const latest = new WeakMap();

export function empty(title, ...advice) {
  return h("div.empty", h("h2", title), h("p", advice));
}

export function failure(error, retry) {
  return h(
    "div.empty",
    { role: "alert" },
    h("h2", "That did not load"),
    h("p", error.message),
    h("button", { type: "button", onclick: retry }, "Try again"),
  );
}

/** Fills `place` with what `produce` gives. Of overlapping loads, the last one asked for wins. */
export async function load(place, produce) {
  const ticket = Symbol();
  latest.set(place, ticket);
  place.setAttribute("aria-busy", "true");
  const content = await produce().catch((error) => failure(error, () => load(place, produce)));
  if (latest.get(place) !== ticket) return;
  place.removeAttribute("aria-busy");
  fill(place, content);
}
