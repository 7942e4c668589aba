// Every call to the server, and the token that goes with it.

import { todayIn } from "./days.js";

const TOKEN = "nowthen.token";
const LARGEST_PAGE = 500;
const HITS = 20;

/** Fires "unauthorized" when the server stops accepting this tab. */
export const events = new EventTarget();

function send(method, path, values, token) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const body = method === "POST" ? JSON.stringify(Object.fromEntries(given)) : null;
  const url = body ? path : `${path}?${new URLSearchParams(given)}`;
  return fetch(url, { method, headers, body }).catch(() => {
    throw new Error("The server did not answer. Check that nowthen serve is still running.");
  });
}

async function read(response) {
  if (response.ok) return response.status === 204 ? null : response.json();
  // A proxy in front of the server has errors of its own, which are not JSON.
  const problem = await response.json().catch(() => null);
  throw new Error(problem?.error?.message ?? `The server answered with status ${response.status}.`);
}

async function call(method, path, values = {}) {
  const response = await send(method, path, values, sessionStorage.getItem(TOKEN));
  if (response.status === 401) events.dispatchEvent(new Event("unauthorized"));
  return read(response);
}

export async function signIn(token) {
  if (!/^[!-~]+$/.test(token)) throw new Error("That is not a token. Paste it whole, by itself.");
  await read(await send("GET", "v1/session", {}, token));
  sessionStorage.setItem(TOKEN, token);
}

export const signOut = () => sessionStorage.removeItem(TOKEN);
export const session = () => call("GET", "v1/session");
export const brains = () => call("GET", "v1/brains", { limit: LARGEST_PAGE });
export const health = () => call("GET", "agent/health");

export function brain(name) {
  const url = (path) => ["v1", "brains", name, ...path].map(encodeURIComponent).join("/");
  const get = (path, query) => call("GET", url(path), query);
  const post = (path, body) => call("POST", url(path), body);

  async function overview() {
    const described = await get([]);
    const total = Object.values(described.counts).reduce((sum, count) => sum + count);
    return { ...described, total, today: todayIn(described.timezone) };
  }

  async function goals(cursor) {
    const { items, next } = await get(["goals"], { state: "all", limit: LARGEST_PAGE, cursor });
    return next ? [...items, ...(await goals(next))] : items;
  }

  return {
    name,
    overview,
    goals,
    memories: (filters) => get(["memories"], filters),
    search: (query, filters) => post(["search"], { ...filters, query, limit: HITS }),
    recall: (question) => post(["recall"], question),
    remember: (note) => post(["remember"], note),
    get: (id) => get(["memories", id]),
    history: (id) => get(["memories", id, "history"]),
    edit: (id, text) => post(["memories", id, "edit"], { text }),
    pin: (id, pinned) => post(["memories", id, "pin"], { pinned }),
    settle: (id, keep) => post(["memories", id, "settle"], { keep }),
    undo: (id) => post(["memories", id, "undo"]),
    forget: (id) => call("DELETE", url(["memories", id])),
    conflicts: () => get(["conflicts"]),
    chat: (text, conversation) => post(["chat"], { text, conversation }),
    graph: (around, limit) => get(["graph"], { around, limit }),
    profile: () => get(["profile"]),
    addGoal: (goal) => post(["goals"], goal),
    completeGoal: (id, scope) => post(["goals", id, "complete"], { scope }),
    abandonGoal: (id, scope) => post(["goals", id, "abandon"], { scope }),
  };
}
