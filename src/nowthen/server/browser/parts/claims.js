// Memories, hits and sources, as every page shows them.

import { link } from "../address.js";
import { h } from "../dom.js";
import { dotted, origin, period } from "../wording.js";

export const tag = (text, tone = text) => h("span.tag", { "data-tone": tone }, text);

/** A memory's or a hit's words, linked to its history unless it is a plain turn. */
export function words(item) {
  const id = item.id ?? item.memory_id;
  const href = id && link("memories", { id });
  return h(id ? "a.said" : "span.said", { href, dir: "auto" }, item.text);
}

export function claim(item) {
  return h(
    "div.claim",
    { "data-status": item.status },
    words(item),
    h(
      "p.meta",
      item.status !== "current" && tag(item.status),
      dotted(period(item), item.sources[0].label),
    ),
  );
}

export const claims = (items) =>
  h(
    "ul.ruled",
    items.map((item) => h("li", claim(item))),
  );

/** What was said, with the part that became the memory marked. */
export function quotation(source) {
  const { text, quote } = source;
  const start = quote === text ? -1 : text.indexOf(quote);
  const marked = [text.slice(0, start), h("mark", quote), text.slice(start + quote.length)];
  return h(
    "figure.quotation",
    h("blockquote.said", { dir: "auto" }, start < 0 ? text : marked),
    h("figcaption.meta", origin(source)),
  );
}
