// Labelled inputs.

import { h } from "../dom.js";

export const KINDS = ["fact", "preference", "episodic", "goal"];

export function field(label, control) {
  return h("label.field", h("span", label), control);
}

export function dayField(name, label) {
  return h("label.day", label, h("input", { name, type: "date" }));
}

/** `anything` labels a first option that stands for no choice. */
export function select(attributes, values, { chosen, anything } = {}) {
  return h(
    "select",
    attributes,
    anything && h("option", { value: "" }, anything),
    values.map((value) => h("option", { value, selected: value === chosen }, value)),
  );
}

/** A one-line box for the user's own words, which the browser is asked not to keep. */
export function line(name, label, placeholder = label) {
  const attributes = { name, placeholder, required: true, autocomplete: "off" };
  return h("input", { ...attributes, "aria-label": label });
}
