// Draws entities and relations. One entity is chosen at a time, and its relations stand out.

import { h, svg } from "../dom.js";
import { layOut } from "../forces.js";
import { figure } from "../wording.js";

const WIDE = { width: 880, height: 540, margin: 56, most: 40 };
const NARROW = { width: 360, height: 460, margin: 44, most: 14 };
const LONGEST_LABEL = 22;

const canvas = () => (innerWidth < 700 ? NARROW : WIDE);

/** How many entities stay legible on this screen. */
export const capacity = () => canvas().most;

/** `choose` takes an entity's index, and `onchoose` gets the entity. */
export function network({ entities, relations, omitted }, onchoose) {
  const { width, height, margin } = canvas();
  const names = entities.map(({ name }) => name);
  const ends = relations.map(({ subject, object }) => [
    names.indexOf(subject),
    names.indexOf(object),
  ]);
  const points = layOut(names.length, ends).map(({ x, y }) => ({
    x: margin + x * (width - 2 * margin),
    y: margin + y * (height - 2 * margin),
  }));
  const edges = relations.map(({ predicate }, n) =>
    edge(
      ends[n].map((end) => points[end]),
      predicate,
    ),
  );
  const nodes = entities.map((entity, n) => node(entity, points[n], () => choose(n)));

  function choose(chosen) {
    nodes.forEach((one, n) => one.setAttribute("aria-pressed", n === chosen));
    edges.forEach((one, n) => one.classList.toggle("chosen", ends[n].includes(chosen)));
    onchoose(entities[chosen]);
  }

  const frame = { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Entities" };
  const types = [...new Set(entities.map(({ type }) => type))].sort();
  const legend = h(
    "figcaption.legend.meta",
    types.map((type) => h("span", { "data-type": type }, type)),
    omitted > 0 && h("span", `${figure(omitted)} more not drawn`),
  );
  return { element: h("figure.network", svg("svg", frame, edges, nodes), legend), choose };
}

function edge([from, to], predicate) {
  const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 + 3 };
  return svg(
    "g.edge",
    { "aria-hidden": "true" },
    svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y }),
    svg("text", middle, predicate.replaceAll("_", " ")),
  );
}

function node({ name, type, importance }, { x, y }, choose) {
  const radius = 5 + 6 * importance;
  const label = name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;
  const onkeydown = (event) => {
    if (!["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    choose();
  };
  const button = { role: "button", tabindex: 0, "aria-label": name, onclick: choose, onkeydown };
  return svg(
    "g.node",
    { ...button, "data-type": type, transform: `translate(${x} ${y})` },
    svg("circle", { r: radius }),
    svg("text", { y: radius + 16 }, label),
  );
}
