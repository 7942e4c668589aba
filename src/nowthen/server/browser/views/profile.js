// The brain's owner in a page, with every line linked to the memory behind it.

import { h } from "../dom.js";
import { words } from "../parts/claims.js";
import { heading } from "../parts/heading.js";
import { empty } from "../parts/states.js";
import { origin } from "../wording.js";

export async function profile({ brain }) {
  const { lines } = await brain.profile();
  if (!lines.length) {
    return empty("No profile yet", "It is drawn from current memories. Add some, and come back.");
  }
  const groups = Map.groupBy(lines, ({ group }) => group);
  return h(
    "div.page.narrow",
    heading("Profile", "The most important of what is true now. Each line opens its memory."),
    [...groups].map(([title, members]) =>
      h("section.group", h("h2.minor", title), h("ul.stack", members.map(line))),
    ),
  );
}

function line(memory) {
  return h("li", words(memory), h("p.meta", origin(memory.sources[0])));
}
