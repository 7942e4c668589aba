"""A plain tool loop with the openai client: one line of input is one turn.

Set OPENAI_API_KEY and OPENAI_MODEL, and OPENAI_BASE_URL for a server other than OpenAI's.
"""

import json
import os
import sys

from openai import OpenAI

import nowthen

MOST_STEPS = 4
RECALL = {
    "type": "function",
    "function": {
        "name": "recall",
        "description": "Look up what the user has said before. It says when it was never told.",
        "parameters": {
            "type": "object",
            "properties": {"question": {"type": "string"}},
            "required": ["question"],
        },
    },
}


def recall(brain: nowthen.Brain, arguments: str) -> str:
    try:
        return brain.recall(json.loads(arguments)["question"]).prompt
    except (ValueError, KeyError, TypeError):
        return "Call recall with one question, as a string."


def answer(client: OpenAI, brain: nowthen.Brain, messages: list) -> str:
    for _ in range(MOST_STEPS):
        completion = client.chat.completions.create(
            model=os.environ["OPENAI_MODEL"], messages=messages, tools=[RECALL]
        )
        reply = completion.choices[0].message
        messages.append(reply)
        if not reply.tool_calls:
            return reply.content or ""
        for call in reply.tool_calls:
            result = recall(brain, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return "(The model kept calling tools.)"


with nowthen.open("example.db") as store:
    brain, client, messages = store.brain("alice"), OpenAI(timeout=60), []
    for line in filter(None, map(str.strip, sys.stdin)):
        brain.observe(line)  # Saving needs no tool: the brain keeps what is worth keeping.
        messages.append({"role": "user", "content": line})
        print(answer(client, brain, messages))
