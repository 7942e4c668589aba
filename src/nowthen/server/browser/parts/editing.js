// Adding, correcting and forgetting a memory, and undoing a wrong link.

import { h } from "../dom.js";
import { counted } from "../wording.js";
import { action, notify } from "./actions.js";
import { openDialog } from "./dialog.js";
import { field, KINDS, select } from "./fields.js";

const textBox = (text) => h("textarea.said", { name: "text", rows: 3, required: true }, text);

export function addDialog(brain, after) {
  const submit = async (values) => {
    const write = await brain.remember({ source: "browser", ...values });
    if (!write.changes.length) throw new Error(`No memory was made: ${write.reason}.`);
    notify([outcome(write.changes), ...write.warnings].join(" "));
  };
  openDialog(
    { title: "Add a memory", confirm: "Remember", submit, after },
    field("What should be remembered?", textBox()),
    h(
      "div.inline",
      field("Said on, if not today", h("input", { name: "at", type: "date" })),
      field("Kind", select({ name: "kind" }, KINDS, { anything: "Work it out" })),
      field("Scope", h("input", { name: "scope", placeholder: "global" })),
      field("Source", h("input", { name: "source", placeholder: "browser" })),
    ),
  );
}

function outcome(changes) {
  if (changes.length > 1) return `Remembered ${counted(changes.length, "thing")}.`;
  const [{ action: done, previous }] = changes;
  if (done === "merged") return "That was known already. It now has one more source.";
  return previous ? `Remembered. It ${done} “${previous.text}”` : "Remembered.";
}

export function editDialog(brain, memory, after) {
  const submit = async ({ text }) => {
    const corrected = await brain.edit(memory.id, text);
    notify(corrected.id === memory.id ? "Nothing was changed." : "Corrected.");
    return corrected.id;
  };
  openDialog(
    { title: "Correct this memory", confirm: "Save", submit, after },
    field("What it should say", textBox(memory.text)),
    h(
      "p.meta",
      "The old wording stays in its history, marked as never true. ",
      "If it was true and has changed since, add a new memory instead.",
    ),
  );
}

export function forgetDialog(brain, memory, after) {
  const submit = async () => {
    await brain.forget(memory.id);
    notify("Forgotten.");
  };
  openDialog(
    { title: "Forget this memory?", confirm: "Forget for good", destroys: true, submit, after },
    h("p.said", { dir: "auto" }, memory.text),
    h("p.meta", "It is destroyed, and its words are blanked in its sources. This has no undo."),
  );
}

/** A key's values and a goal's steps follow each other by rule, so no judgement is there to undo. */
export const judged = ({ key, kind }) => !key && kind !== "goal";

export function undoButton(brain, memory, done) {
  const { id, status, valid_to } = memory;
  const retracted = status === "retracted";
  if (!judged(memory) || !(retracted || valid_to)) return null;
  return action(retracted ? "Undo retraction" : "Undo replacement", async () => {
    await brain.undo(id);
    notify("Undone.");
    await done();
  });
}
