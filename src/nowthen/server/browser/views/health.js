// Each tool's calls, errors and speed over the last day, and the alerts that are firing.

import * as api from "../api.js";
import { h } from "../dom.js";
import { hourly } from "../parts/chart.js";
import { tag } from "../parts/claims.js";
import { heading } from "../parts/heading.js";
import { empty } from "../parts/states.js";
import { counted, dotted, figure, percent } from "../wording.js";

const milliseconds = (ms) => `${ms.toLocaleString("en", { maximumSignificantDigits: 3 })} ms`;

export async function health() {
  const { status, tools, alerts, dropped } = await api.health();
  return h(
    "div.page",
    heading(
      "Health",
      tag(status, status === "ok" ? "good" : "bad"),
      "Tool calls in the last 24 hours, in the whole store.",
      dropped > 0 && ` ${counted(dropped, "call")} could not be recorded.`,
    ),
    alerts.map(({ text }) => h("p.alert", { role: "alert" }, text)),
    tools.length
      ? h("div.tools", tools.map(tool))
      : empty("No calls yet", "Ask a question or chat with the agent, and its tools appear here."),
  );
}

function tool({ tool: name, calls, success_rate, median_ms, p95_ms, errors, last_error, hours }) {
  const figures = {
    calls: figure(calls),
    succeeded: percent(success_rate),
    median: milliseconds(median_ms),
    p95: milliseconds(p95_ms),
  };
  const kinds = Object.entries(errors).map(([type, count]) => `${figure(count)} × ${type}`);
  return h(
    "section.card.stack",
    { "aria-label": name },
    h("h2", name),
    h(
      "dl.figures",
      Object.entries(figures).map(([label, value]) =>
        h("div", h("dt.meta", label), h("dd", value)),
      ),
    ),
    hourly("Calls an hour", hours, {
      value: (hour) => hour.calls,
      bad: (hour) => hour.errors,
      word: figure,
    }),
    hourly("Median time", hours, { value: (hour) => hour.median_ms ?? 0, word: milliseconds }),
    h("p.hours.meta", h("span", "24 hours ago"), h("span", "now")),
    last_error && h("div", h("p.meta", dotted(...kinds)), h("p.problem", `Last: ${last_error}`)),
  );
}
