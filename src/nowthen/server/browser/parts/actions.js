// Buttons and forms that change something, and the notice that says how it went.

import { fill, h } from "../dom.js";

const NOTICE_MS = 7000;
let fading;

export function notify(text) {
  const notice = document.getElementById("notice");
  fill(notice, h("p", text));
  clearTimeout(fading);
  fading = setTimeout(() => fill(notice), NOTICE_MS);
}

/** Runs `work` once at a time, and shows its failure beside the control, where it stays. */
function guarded(work) {
  let problem;
  return async (event) => {
    event.preventDefault();
    const control = event.currentTarget;
    if (control.hasAttribute("aria-busy")) return;
    control.setAttribute("aria-busy", "true");
    problem?.remove();
    try {
      await work(control);
    } catch (error) {
      problem = h("p.problem", { role: "alert" }, error.message);
      (control.matches("form") ? control : control.parentElement).append(problem);
    } finally {
      control.removeAttribute("aria-busy");
    }
  };
}

export function action(label, work, name = "button") {
  return h(name, { type: "button", onclick: guarded(work) }, label);
}

/** `submit` gets the fields that were filled in. */
export function form(name, submit, ...children) {
  const onsubmit = guarded((element) => {
    const required = [...element.querySelectorAll("[required]")];
    if (required.some(({ value }) => !value.trim())) throw new Error("Type something first.");
    const filled = [...new FormData(element)].filter(([, value]) => value.trim());
    return submit(Object.fromEntries(filled));
  });
  return h(name, { onsubmit }, children);
}
