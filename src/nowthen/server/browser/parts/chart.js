// A small bar chart with a bar for each hour.

import { h } from "../dom.js";

const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });

/** `value` gives an hour's height, `bad` the part of it that failed, and `word` words a value. */
export function hourly(title, hours, { value, bad = () => 0, word }) {
  const peak = Math.max(...hours.map(value));
  const bar = (hour) => {
    const failed = bad(hour) ? `, ${word(bad(hour))} failed` : "";
    return h("i", {
      title: `From ${clock.format(new Date(hour.start))}: ${word(value(hour))}${failed}`,
      "--height": value(hour) / (peak || 1),
      "--bad": bad(hour) / (value(hour) || 1),
    });
  };
  return h(
    "figure.chart",
    h("figcaption.meta", h("span", title), h("span", `peak ${word(peak)}`)),
    h("div", { "aria-hidden": "true" }, hours.map(bar)),
  );
}
