// The timeline: every memory with its lifespan, seen from now or from any other day.

import * as address from "../address.js";
import { timeAxis } from "../axis.js";
import { isDay, longDay } from "../days.js";
import { fill, h } from "../dom.js";
import { action } from "../parts/actions.js";
import { detail } from "../parts/detail.js";
import { dial } from "../parts/dial.js";
import { addDialog } from "../parts/editing.js";
import { KINDS, select } from "../parts/fields.js";
import { found, listed } from "../parts/listing.js";
import { row } from "../parts/row.js";
import { load } from "../parts/states.js";

const STATUSES = ["current", "replaced", "upcoming", "retracted"];
// Long enough that typing or dragging asks once, and short enough to feel immediate.
const PAUSE_MS = 160;

export function memories(context) {
  const { brain, overview } = context;
  const { id, scope, kind, status, as_of } = address.current();
  const filters = { scope, kind, status, as_of: isDay(as_of) ? as_of : null };
  const axis = timeAxis(overview.earliest, overview.today);
  const [title, list] = [h("h1"), h("div", { onkeydown: moveFocus })];
  const time = dial(axis, (day) => change({ as_of: day }));
  const panel = detail(context, { onchange: refresh, onshow });
  const statuses = filter("status", STATUSES);
  statuses.prepend(h("option", { value: "all" }, "Any status"));
  const page = h(
    "div.memories",
    { "--today": axis.place(axis.today) },
    h("div.page", title, toolbar(), h("div.timeline", time.element, list)),
    panel.element,
  );
  let query = "";
  let pause;

  function filter(name, values, anything) {
    const onchange = ({ target }) => change({ [name]: target.value });
    return select({ "aria-label": name, onchange }, values, { chosen: filters[name], anything });
  }

  /** Until a status is chosen, another day shows only what held on it. */
  function applied() {
    return { ...filters, status: filters.status || (filters.as_of ? "current" : "all") };
  }

  function toolbar() {
    const oninput = ({ target }) => {
      query = target.value.trim();
      change({});
    };
    const label = "Search memories";
    return h(
      "div.inline",
      h("input", { type: "search", "aria-label": label, placeholder: label, oninput }),
      statuses,
      filter("kind", KINDS, "Any kind"),
      filter("scope", overview.scopes, "Any scope"),
      context.writable && action("Add a memory", () => addDialog(brain, refresh), "button.primary"),
    );
  }

  function change(changes) {
    Object.assign(filters, changes);
    showDay();
    clearTimeout(pause);
    pause = setTimeout(() => {
      if (!page.isConnected) return;
      address.record(filters);
      showList();
    }, PAUSE_MS);
  }

  function showDay() {
    const day = filters.as_of;
    const question = day > axis.today ? "What will be true on " : "What was true on ";
    fill(title, day ? [question, h("em", longDay(day))] : ["What is true ", h("em", "now")]);
    page.classList.toggle("travelling", Boolean(day));
    page.style.setProperty("--day", axis.place(day ?? axis.today));
    time.show(day);
    statuses.value = applied().status;
  }

  async function showList() {
    const rows = (items) => items.map((item) => row(item, axis, panel.open));
    await load(list, () =>
      query ? found(context, query, applied(), rows) : listed(context, applied(), rows),
    );
    markOpen(address.current().id);
  }

  function onshow(open) {
    if (!open) list.querySelector("[aria-current] a")?.focus();
    markOpen(open);
  }

  function markOpen(open) {
    for (const line of list.querySelectorAll(".row[data-id]")) {
      line.ariaCurrent = line.dataset.id === open ? "true" : null;
    }
  }

  /** A write may have moved the start of the axis or made a scope, and then the page is redrawn. */
  async function refresh() {
    const latest = await context.recount().catch(() => overview); // The list reports the failure.
    const frame = ({ earliest, scopes }) => JSON.stringify([earliest, scopes]);
    await (frame(latest) === frame(overview) ? showList() : context.redraw());
  }

  showDay();
  showList();
  // A dialog can open only once it is in the document.
  if (id) requestAnimationFrame(() => page.isConnected && panel.open(id));
  return page;
}

function moveFocus(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const links = [...event.currentTarget.querySelectorAll("a")];
  links[links.indexOf(event.target) + step]?.focus();
}
