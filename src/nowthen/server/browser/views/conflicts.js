// Where the reader was unsure, and where it may have been wrong.

import { h } from "../dom.js";
import { action, notify } from "../parts/actions.js";
import { claim } from "../parts/claims.js";
import { judged, undoButton } from "../parts/editing.js";
import { heading } from "../parts/heading.js";
import { empty } from "../parts/states.js";
import { figure } from "../wording.js";

const REPLACEMENTS = 8;

export async function conflicts(context) {
  const { brain } = context;
  const [pairs, replaced] = await Promise.all([brain.conflicts(), replacements(brain)]);
  return h(
    "div.page.narrow",
    heading("Conflicts", "When it is unsure whether one memory ends another, it keeps both."),
    pairs.total
      ? pairs.items.map((pair) => conflict(context, pair))
      : empty("Nothing to settle", "No two memories are known to disagree."),
    pairs.next &&
      h("p.meta", `${figure(pairs.total - pairs.items.length)} more wait behind these.`),
    replaced.length > 0 &&
      h(
        "section.stack",
        h("h2", "Replaced, rightly or wrongly"),
        h(
          "ul.ruled",
          replaced.map((change) => replacement(context, change)),
        ),
      ),
  );
}

function conflict({ brain, writable, redraw }, { older, newer }) {
  const settle = (memory, keep, outcome) => async () => {
    await brain.settle(memory.id, keep);
    notify(outcome);
    await redraw();
  };
  const side = (label, memory, rival) =>
    h(
      "div.side",
      h("h2.minor", label),
      claim(memory),
      writable && action("Keep this one", settle(rival, memory.id, `Kept “${memory.text}”`)),
    );
  // "both" closes every conflict of the memory that it is given, so it gets the one with fewer.
  const lesser = older.conflicts_with.length <= newer.conflicts_with.length ? older : newer;
  return h(
    "section.card.conflict",
    { "aria-label": "Conflict" },
    side("Earlier", older, newer),
    side("Later", newer, older),
    writable && h("footer", action("Both are true", settle(lesser, "both", "Kept both."))),
  );
}

async function replacements(brain) {
  const { items } = await brain.memories({ status: "replaced" });
  const withSuccessor = async (old) => {
    const history = await brain.history(old.id);
    const follows = (one) => one.status !== "retracted" && one.valid_from === old.valid_to;
    return [old, history.find((one) => one.id !== old.id && follows(one))];
  };
  return Promise.all(items.filter(judged).slice(0, REPLACEMENTS).map(withSuccessor));
}

function replacement({ brain, writable, redraw }, [old, successor]) {
  return h(
    "li.replacement",
    claim(old),
    h("span.arrow", { role: "img", "aria-label": "gave way to" }, "→"),
    successor ? claim(successor) : h("p.meta", "a later memory"),
    h("div.actions", writable && undoButton(brain, old, redraw)),
  );
}
