// The timeline's rows: a page at a time, or the hits of a search. `rows` draws some items.

import { fill, h } from "../dom.js";
import { MOST_SCOPES, search } from "../searching.js";
import { counted, figure } from "../wording.js";
import { action } from "./actions.js";
import { empty } from "./states.js";

export async function found({ brain, overview }, query, filters, rows) {
  const scopes = filters.scope ? [filters.scope] : overview.scopes;
  const items = await search(brain, query, scopes, filters);
  const partial = scopes.length > MOST_SCOPES && ` Only ${MOST_SCOPES} scopes were searched.`;
  if (!items.length) return empty("Nothing matches", "Try other words, or fewer filters.", partial);
  const count = `${counted(items.length, "result")}, the closest first.`;
  return [h("ul", rows(items)), h("p.more.meta", { role: "status" }, count, partial)];
}

export async function listed({ brain }, filters, rows) {
  const first = await brain.memories(filters);
  if (!first.items.length) return nothing(brain, filters);
  const [shown, foot] = [h("ul"), h("div.more")];

  function extend({ items, next, total }) {
    shown.append(...rows(items));
    const count = `${figure(shown.children.length)} of ${counted(total, "memory", "memories")}`;
    fill(
      foot,
      next && action("Show more", () => more(next)),
      h("p.meta", { role: "status" }, count),
    );
  }

  async function more(cursor) {
    const before = shown.children.length;
    extend(await brain.memories({ ...filters, cursor }));
    shown.children[before]?.querySelector("a").focus();
  }

  extend(first);
  return [shown, foot];
}

function nothing(brain, { scope, kind, status, as_of }) {
  if (scope || kind || as_of || status !== "all")
    return empty("Nothing matches", "Try fewer filters or another day.");
  // The command is there to be pasted, so it never holds a name that a shell would act on.
  const name = /^\w[\w.-]*$/.test(brain.name) ? brain.name : "NAME";
  return empty(
    "Nothing is remembered yet",
    "Add a memory here, or from a terminal: ",
    h("code", `nowthen remember "I keep bees" --brain ${name}`),
  );
}
