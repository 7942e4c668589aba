// The people, projects and places in the memories, and how they are related.

import { h } from "../dom.js";
import { form } from "../parts/actions.js";
import { claims } from "../parts/claims.js";
import { heading } from "../parts/heading.js";
import { capacity, network } from "../parts/network.js";
import { empty, load } from "../parts/states.js";
import { counted, dotted } from "../wording.js";

const MEMORIES_SHOWN = 6;

export async function graph({ brain }) {
  const whole = await brain.graph(null, capacity());
  if (!whole.entities.length) {
    return empty(
      "No entities yet",
      "They appear when a memory names a person, project, organisation, technology or place.",
    );
  }
  const drawing = h("div.beside", explorer(brain, whole));
  const centre = async ({ around }) => {
    const part = await brain.graph(around, capacity());
    drawing.replaceChildren(...explorer(brain, part, around));
  };
  const label = "Centre on an entity";
  return h(
    "div.page",
    heading("Graph", "Who and what the memories name, and the relations that hold now."),
    form(
      "form.inline",
      centre,
      h("input", { name: "around", placeholder: label, "aria-label": label, autocomplete: "off" }),
      h("button", "Show"),
    ),
    drawing,
  );
}

function explorer(brain, subgraph, first = "") {
  const about = h("aside.card.stack", { "aria-label": "Entity" });
  const show = (entity) => load(about, () => describe(brain, entity, subgraph.relations));
  const { element, choose } = network(subgraph, show);
  const named = ({ name }) => name.toLowerCase() === first.trim().toLowerCase();
  choose(Math.max(subgraph.entities.findIndex(named), 0));
  return [element, about];
}

async function describe(brain, entity, relations) {
  const memories = await Promise.all(entity.memory_ids.slice(0, MEMORIES_SHOWN).map(brain.get));
  const own = relations.filter(({ subject, object }) => [subject, object].includes(entity.name));
  const aliases = entity.aliases.length > 0 && `also ${entity.aliases.join(", ")}`;
  return [
    h(
      "header",
      h("h2", entity.name),
      h("p.meta", dotted(entity.type, counted(entity.mentions, "mention"), aliases)),
    ),
    own.length > 0 && [h("h3", "Relations"), h("ul.relations", { tabindex: 0 }, own.map(relation))],
    memories.length > 0 && [h("h3", "Latest memories"), claims(memories)],
  ];
}

function relation({ subject, predicate, object }) {
  return h("li", subject, " ", h("span.meta", predicate.replaceAll("_", " ")), " ", object);
}
