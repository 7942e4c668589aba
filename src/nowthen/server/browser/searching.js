// Search as the timeline needs it: in every scope, and giving whole memories.

// The server searches one scope at a time.
export const MOST_SCOPES = 8;

/** Memories and plain turns, the closest first. */
export async function search(brain, query, scopes, { kind, status, as_of }) {
  const within = (scope) => brain.search(query, { scope, kind, as_of });
  const found = await Promise.all(scopes.slice(0, MOST_SCOPES).map(within));
  const ranked = found.flat().sort((a, b) => b.score - a.score);
  const distinct = new Map(ranked.map((hit) => [hit.memory_id ?? hit.sources[0].id, hit]));
  const wanted = [...distinct.values()].filter((hit) => status === "all" || hit.status === status);
  // A hit's status is as of the chosen day, and a memory's as of now.
  const whole = async (hit) => ({ ...(await brain.get(hit.memory_id)), status: hit.status });
  const most = Math.max(0, ...found.map((hits) => hits.length));
  return Promise.all(wanted.slice(0, most).map((hit) => (hit.memory_id ? whole(hit) : hit)));
}
