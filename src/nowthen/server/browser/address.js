// The page, brain and filters live in the address, so that reload, Back and bookmarks work.
// Searches and questions do not: forgetting a memory could not reach the browser's history.

export function current() {
  const [page, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), page };
}

/** The address of a page in the same brain. */
export function link(page, values = {}) {
  const given = Object.entries({ brain: current().brain, ...values }).filter(([, value]) => value);
  return `#/${page}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
}

/** Records a change that the page has already drawn. */
export function record(changes) {
  const { page, ...values } = { ...current(), ...changes };
  history.replaceState(null, "", link(page, values));
}
