// One line of the timeline: a memory's words, and the stretch of time in which it held.

import { link } from "../address.js";
import { h } from "../dom.js";
import { dotted, origin, period } from "../wording.js";
import { tag } from "./claims.js";

/** `item` is a memory, or a hit on a plain turn, which has no id and no lifespan. */
export function row(item, axis, open) {
  const onclick = (event) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    open(item.id);
  };
  const href = link("memories", { id: item.id });
  const words = item.id
    ? h("a.said", { href, onclick, dir: "auto" }, item.text)
    : h("span.said", { dir: "auto" }, item.text);
  return h(
    "li.row",
    { "data-id": item.id, "data-status": item.status },
    h("div", words, h("p.meta", item.id ? details(item) : [tag("turn"), origin(item.sources[0])])),
    h("div.lane", { "aria-hidden": "true" }, lifespan(item, axis)),
  );
}

function details(memory) {
  return [
    memory.status !== "current" && tag(memory.status),
    memory.conflicts_with.length > 0 && tag("conflict"),
    memory.pinned ? tag("pinned") : memory.faded && tag("faded"),
    dotted(
      period(memory),
      memory.kind !== "fact" && memory.kind,
      memory.scope !== "global" && memory.scope,
      memory.sources[0].label,
    ),
  ];
}

function lifespan({ id, status, valid_from, valid_to }, axis) {
  const from = axis.place(valid_from);
  if (!id || status === "retracted") return h("i.moment", { "--from": from });
  const to = valid_to ? axis.place(valid_to) : 1;
  return h(valid_to ? "i.lifespan" : "i.lifespan.open", { "--from": from, "--to": to });
}
