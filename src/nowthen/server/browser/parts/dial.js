// The head of the timeline: the axis, with a handle that picks the day to look from.

import { dayFromNumber, dayNumber, longDay } from "../days.js";
import { h } from "../dom.js";

/** `pick` gets a day, or null for now. `show` moves the controls without calling it. */
export function dial(axis, pick) {
  const choose = (day) => pick(day === axis.today ? null : day);
  const slider = h("input", {
    type: "range",
    min: axis.first,
    max: axis.last,
    "aria-label": "Move through time",
    oninput: () => choose(dayFromNumber(slider.valueAsNumber)),
  });
  const date = h("input", {
    type: "date",
    min: "1900-01-01",
    max: "2999-12-31",
    onchange: () => date.validity.valid && choose(date.value || axis.today),
  });
  const back = h("button.quiet", { type: "button", onclick: returnToNow }, "Back to now");
  const hint = h("span.meta", "or drag along the axis");
  const ticks = axis.ticks.map(({ day, label }) =>
    h("span.tick", { "--at": axis.place(day) }, label),
  );
  const scale = h(
    "div",
    { "aria-hidden": "true" },
    ticks,
    h("b.flag.now", "now"),
    h("b.flag.then", "then"),
  );

  function returnToNow() {
    pick(null);
    slider.focus();
  }

  function show(chosen) {
    const day = chosen ?? axis.today;
    // Setting it again would interrupt someone who is typing the date.
    if (date.value !== day) date.value = day;
    slider.value = dayNumber(day);
    slider.setAttribute("aria-valuetext", chosen ? longDay(day) : "now");
    back.hidden = !chosen;
    hint.hidden = Boolean(chosen);
  }

  const element = h(
    "div.dial",
    h("div.as-of", h("label", "As of", date), back, hint),
    h("div.lane", scale, slider),
  );
  return { element, show };
}
