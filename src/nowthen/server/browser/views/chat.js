// A conversation with the agent, beside what it does to the memories.

import { fill, h } from "../dom.js";
import { form } from "../parts/actions.js";
import { tag, words } from "../parts/claims.js";
import { line } from "../parts/fields.js";
import { heading } from "../parts/heading.js";
import { empty } from "../parts/states.js";

// By brain, so that a conversation outlasts a visit to another page.
const conversations = new Map();

export function chat({ brain, writable, recount }) {
  if (!writable) return empty("Chat needs write access", "The agent saves what it is told.");
  if (!conversations.has(brain.name)) conversations.set(brain.name, { id: undefined, turns: [] });
  const conversation = conversations.get(brain.name);
  const log = h("div.log", { role: "log", "aria-label": "Conversation" });
  const changes = h("div");
  const box = line("text", "Message", "Tell it something, or ask");

  async function send({ text }) {
    const pending = h("div.exchange", spoken(text), h("p.meta", "Thinking…"));
    log.append(pending);
    pending.scrollIntoView({ block: "nearest" });
    const turn = await brain.chat(text, conversation.id).finally(() => pending.remove());
    conversation.id = turn.conversation;
    conversation.turns.push({ ...turn, text });
    if (box.value === text) box.value = "";
    log.append(exchange({ ...turn, text }));
    log.lastChild.scrollIntoView({ block: "nearest" });
    showChanges();
    if (turn.changes.length) await recount();
  }

  function showChanges() {
    const all = conversation.turns.flatMap((turn) => turn.changes).reverse();
    const none = h("p.meta", "What the agent saves, replaces or merges appears here.");
    fill(changes, all.length ? h("ul.ruled", all.map(change)) : none);
  }

  fill(
    log,
    empty("Say something", "Try “I keep bees”, and then “What do I keep?”"),
    conversation.turns.map(exchange),
  );
  showChanges();
  return h(
    "div.page",
    heading(
      "Chat",
      "Talk to the agent, and watch what it looks up and what it keeps. ",
      "Its web searches leave the machine, unless the server has NOWTHEN_WEB=off.",
    ),
    h(
      "div.beside",
      h("div.stack", log, form("form.inline", send, box, h("button.primary", "Send"))),
      h(
        "aside.card.stack",
        { "aria-label": "Changes" },
        h("h2.minor", "Changes to memory"),
        changes,
      ),
    ),
  );
}

const spoken = (text) => h("p.said.spoken", { dir: "auto" }, text);

function exchange({ text, tool_calls, reply, warnings }) {
  return h(
    "div.exchange",
    spoken(text),
    tool_calls.map(call),
    h("p.said", { dir: "auto" }, reply),
    warnings.map((warning) => h("p.problem", warning)),
  );
}

function call({ name, arguments: given, result, error }) {
  return h(
    "details",
    h("summary", h("code", name), " ", error && tag("failed", "bad")),
    h("pre", `${JSON.stringify(given, null, 2)}\n\n${error ?? result}`),
  );
}

function change({ action, memory, previous }) {
  return h(
    "li",
    h("div", tag(action), memory.conflicts_with.length > 0 && tag("conflict")),
    words(memory),
    previous && h("p.meta", "was ", h("s", previous.text)),
  );
}
