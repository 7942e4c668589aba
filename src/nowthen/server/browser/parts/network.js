// Draws entities and relations. One entity is chosen at a time, and its relations stand out.

import { h, svg } from "../dom.js";
import { layOut } from "../forces.js";
import { figure } from "../wording.js";

const WIDE = { width: 780, height: 440, margin: 50, most: 36 };
const NARROW = { width: 270, height: 360, margin: 45, most: 12 };
const LONGEST_LABEL = 18;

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
  const points = layOut(names.length, ends, { width, height });
  const edges = ends.map(([from, to]) => edge(points[from], points[to]));
  const nodes = entities.map((entity, n) => node(entity, points[n], () => choose(n)));

  function choose(chosen) {
    nodes.forEach((one, n) => one.setAttribute("aria-pressed", n === chosen));
    edges.forEach((one, n) => one.classList.toggle("chosen", ends[n].includes(chosen)));
    onchoose(entities[chosen]);
  }

  const viewBox = [-margin, -margin, width + 2 * margin, height + 2 * margin].join(" ");
  const frame = { viewBox, role: "group", "aria-label": "Entities" };
  const types = [...new Set(entities.map(({ type }) => type))].sort();
  const legend = h(
    "figcaption.legend.meta",
    types.map((type) => h("span", { "data-type": type }, type)),
    omitted > 0 && h("span", `${figure(omitted)} more not drawn`),
  );
  return { element: h("figure.network", svg("svg", frame, edges, nodes), legend), choose };
}

function edge(from, to) {
  return svg("line.edge", { x1: from.x, y1: from.y, x2: to.x, y2: to.y });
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
