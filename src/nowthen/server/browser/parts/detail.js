// One memory: its history, its sources, and the ways to correct it.

import * as address from "../address.js";
import { h } from "../dom.js";
import { dotted, percent, period } from "../wording.js";
import { action, notify } from "./actions.js";
import { quotation, tag } from "./claims.js";
import { editDialog, forgetDialog, undoButton } from "./editing.js";
import { load } from "./states.js";

const roomBeside = matchMedia("(width >= 72rem)");

/** `onshow` gets the id on show, or null. `onchange` is called after a correction. */
export function detail({ brain, writable }, { onchange, onshow }) {
  const body = h("div");
  const element = h(
    "dialog.detail.card",
    { "aria-label": "Memory", tabindex: -1, onclose: () => show(null), onkeydown },
    h("button.quiet.close", { "aria-label": "Close", onclick: () => element.close() }, "✕"),
    body,
  );

  function onkeydown({ key }) {
    if (key === "Escape") element.close();
  }

  function show(id) {
    address.record({ id });
    onshow(id);
  }

  async function open(id) {
    show(id);
    if (!element.open) roomBeside.matches ? element.show() : element.showModal();
    element.focus({ preventScroll: true });
    await load(body, async () => content(id, await brain.history(id)));
  }

  async function changed(id) {
    if (id) await open(id);
    else {
      show(null);
      element.close();
    }
    await onchange();
  }

  function content(id, history) {
    const memory = history.find((one) => one.id === id);
    return [
      h("header", tag(memory.status), h("h2", { dir: "auto" }, memory.text)),
      memory.conflicts_with.length > 0 && doubt(),
      writable && corrections(memory),
      section(
        "History",
        h(
          "ol.thread",
          history.map((one) => step(one, one === memory)),
        ),
      ),
      section(memory.sources.length > 1 ? "Sources" : "Source", memory.sources.map(quotation)),
      section("Details", facts(memory)),
    ];
  }

  function corrections(memory) {
    const pin = async () => {
      await brain.pin(memory.id, !memory.pinned);
      notify(memory.pinned ? "Unpinned." : "Pinned. It will never fade.");
      await changed(memory.id);
    };
    return h(
      "div.actions",
      memory.status !== "retracted" && action("Edit", () => editDialog(brain, memory, changed)),
      action(memory.pinned ? "Unpin" : "Pin", pin),
      undoButton(brain, memory, () => changed(memory.id)),
      action("Forget", () => forgetDialog(brain, memory, changed), "button.danger"),
    );
  }

  function step(memory, shown) {
    const onclick = (event) => {
      event.preventDefault();
      open(memory.id);
    };
    const href = address.link("memories", { id: memory.id });
    return h(
      "li",
      { "data-status": memory.status, "aria-current": shown && "true" },
      h("a.said", { href, onclick, dir: "auto" }, memory.text),
      h("p.meta", dotted(period(memory), memory.sources[0].label)),
    );
  }

  return { element, open };
}

const section = (title, content) => h("section", h("h3", title), content);

function doubt() {
  const settle = h("a", { href: address.link("conflicts") }, "See the conflict");
  return h("p", "Another memory may contradict this one. ", settle);
}

function facts(memory) {
  const rows = {
    Kind: memory.kind,
    Scope: memory.scope,
    Key: memory.key,
    Confidence: percent(memory.confidence),
    Importance: percent(memory.importance),
    Entities: memory.entities.join(", "),
    Metadata: Object.keys(memory.metadata).length > 0 && JSON.stringify(memory.metadata),
    Id: memory.id,
  };
  const known = Object.entries(rows).filter(([, value]) => value);
  return h(
    "dl.facts",
    known.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}
