// A modal form. It stays open, with the reason, if what it asks for fails.

import { h } from "../dom.js";
import { form } from "./actions.js";

/** `after` gets what `submit` gave, once the dialog has closed and given the focus back. */
export function openDialog({ title, confirm, destroys = false, submit, after }, ...content) {
  const finish = async (values) => {
    const result = await submit(values);
    dialog.close();
    await after?.(result);
  };
  const dialog = h(
    "dialog.modal",
    { "aria-label": title, onclose: () => dialog.remove() },
    form(
      "form.stack",
      finish,
      h("h2", title),
      content,
      h(
        "div.actions",
        h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
        h(destroys ? "button.primary.danger" : "button.primary", confirm),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}
