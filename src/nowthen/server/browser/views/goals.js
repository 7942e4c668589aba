// Goals: the open ones, then those that are done with.

import { link } from "../address.js";
import { shortDay } from "../days.js";
import { h } from "../dom.js";
import { action, form, notify } from "../parts/actions.js";
import { tag } from "../parts/claims.js";
import { dayField, line } from "../parts/fields.js";
import { heading } from "../parts/heading.js";
import { empty } from "../parts/states.js";
import { dotted } from "../wording.js";

export async function goals(context) {
  const { brain, writable, redraw } = context;
  const all = await brain.goals();
  const { open = [], closed = [] } = Object.groupBy(all, ({ state }) =>
    state === "open" ? "open" : "closed",
  );
  const list = (title, some) =>
    some.length > 0 &&
    h(
      "section.stack",
      h("h2.minor", title),
      h(
        "ul.ruled",
        some.map((one) => goal(context, one)),
      ),
    );
  const add = async (values) => {
    await brain.addGoal(values);
    await redraw();
  };
  return h(
    "div.page.narrow",
    heading("Goals", "What the agent keeps in mind until it is completed or abandoned."),
    writable &&
      form(
        "form.inline",
        add,
        line("text", "New goal"),
        dayField("due", "Due"),
        h("button.primary", "Add goal"),
      ),
    all.length === 0 &&
      empty("No goals yet", "Add one here, or tell the agent about it in a chat."),
    list("Open", open),
    list("Closed", closed),
  );
}

function goal({ brain, writable, overview, redraw }, stated) {
  const { id, text, state, due, note, scope, set_at, history } = stated;
  const open = state === "open";
  const close = (how, outcome) => async () => {
    await how(id, scope);
    notify(outcome);
    await redraw();
  };
  const href = link("memories", { id: history.at(-1).memory_id });
  return h(
    "li.goal",
    h(
      "div",
      h("a.said", { href, dir: "auto" }, text),
      h(
        "p.meta",
        !open && tag(state, state === "completed" ? "good" : state),
        open && due && due < overview.today && tag("overdue", "bad"),
        dotted(`set ${shortDay(set_at)}`, due && `due ${shortDay(due)}`, note),
      ),
    ),
    open &&
      writable &&
      h(
        "div.actions",
        action("Complete", close(brain.completeGoal, "Completed.")),
        action("Abandon", close(brain.abandonGoal, "Abandoned."), "button.quiet"),
      ),
  );
}
