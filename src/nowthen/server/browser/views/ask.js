// A question's verdict, and the three stages behind it: stored, retrieved, sent to the model.

import { h } from "../dom.js";
import { form } from "../parts/actions.js";
import { claims, quotation, tag } from "../parts/claims.js";
import { dayField, line, select } from "../parts/fields.js";
import { heading } from "../parts/heading.js";
import { empty, load } from "../parts/states.js";
import { counted, dotted } from "../wording.js";

const VERDICTS = {
  conflict: "It was told two things that may disagree.",
  unknown: "It was never told that.",
};

export function ask({ brain, overview }) {
  const answer = h(
    "div.page",
    { "aria-live": "polite" },
    empty(
      "Now, then, or never told",
      "Try “Where do I live?”, “Where did I live last year?”, or something that it cannot know.",
    ),
  );
  const submit = (values) => load(answer, async () => result(await brain.recall(values), overview));
  return h(
    "div.page",
    heading("Ask", "See what an agent would be given for a question, and why."),
    form(
      "form.inline",
      submit,
      line("question", "Question", "Ask a question"),
      dayField("as_of", "As of"),
      overview.scopes.some((scope) => scope !== "global") &&
        select({ name: "scope", "aria-label": "scope" }, overview.scopes, { chosen: "global" }),
      h("button.primary", "Ask"),
    ),
    answer,
  );
}

function result({ status, hits, prompt, trace }, overview) {
  const sources = new Map(
    hits.flatMap((hit) => hit.sources).map((one) => [one.id + one.quote, one]),
  );
  const held = `The brain holds ${counted(overview.total, "memory", "memories")}.`;
  const weighed = `${counted(trace.considered.length, "candidate")} (${trace.time}).`;
  return [
    h(
      "section.card.verdict",
      { "aria-label": "Verdict", "data-verdict": status },
      h("div", tag(status)),
      status in VERDICTS && h("h2", VERDICTS[status]),
      status === "unknown" && hits.length > 0 && h("h3", "Related, but no answer"),
      hits.length > 0 && claims(hits),
    ),
    h(
      "ol.stages",
      stage(
        "Stored",
        hits.length ? `${held} The hits come from these words.` : held,
        [...sources.values()].map(quotation),
      ),
      stage("Retrieved", [weighed, ...trace.notes].join(" "), candidates(trace.considered)),
      stage("Sent to the model", `${counted(prompt.length, "character")}.`, h("pre", prompt)),
    ),
  ];
}

function stage(title, summary, content) {
  return h("li.stack", h("header", h("h2", title), h("p.meta", summary)), content);
}

const ALWAYS_SHOWN = 5;

function candidates(considered) {
  const keptFirst = considered.toSorted((a, b) => Boolean(a.dropped) - Boolean(b.dropped));
  const list = (some) => h("ul.ruled", some.map(candidate));
  const rest = keptFirst.slice(ALWAYS_SHOWN);
  return [
    list(keptFirst.slice(0, ALWAYS_SHOWN)),
    rest.length > 0 && h("details", h("summary", `${rest.length} more`), list(rest)),
  ];
}

function candidate({ text, scores, dropped, via }) {
  const figures = Object.entries(scores).map(([name, score]) => `${name} ${score.toFixed(2)}`);
  return h(
    "li",
    { "data-status": dropped ? "dropped" : "current" },
    h("p.said", { dir: "auto" }, text),
    h("p.meta", dropped ? tag(dropped, "dropped") : tag("kept", "good"), dotted(...figures)),
    via.length > 0 && h("p.meta", `via ${via.join(" → ")}`),
  );
}
