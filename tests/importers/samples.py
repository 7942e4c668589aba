"""Small files in the shapes that other programs write."""

import json
import zipfile
from itertools import pairwise

MARCH = 1772323200  # 2026-03-01T00:00:00Z


def node(name, parent, text, role="user", at=MARCH, **more):
    parts = text if isinstance(text, list) else [text]
    content = {"content_type": "text", "parts": parts}
    message = {"author": {"role": role}, "create_time": at, "content": content, **more}
    return {name: {"id": name, "parent": parent, "message": message}}


def chatgpt(name, *texts):
    """The user and the assistant speak in turn."""
    mapping = {"root": {"id": "root", "parent": None, "message": None}}
    names = ["root", *(f"{name}-{number}" for number in range(len(texts)))]
    for number, (parent, own) in enumerate(pairwise(names)):
        role = "assistant" if number % 2 else "user"
        mapping |= node(own, parent, texts[number], role, MARCH + number)
    conversation = {"id": name, "title": name.title(), "create_time": MARCH}
    return conversation | {"mapping": mapping, "current_node": names[-1]}


def claude(name, *texts):
    messages = [
        {
            "uuid": f"{name}-{number}",
            "sender": "assistant" if number % 2 else "human",
            "created_at": f"2026-03-01T10:0{number}:00Z",
            "text": text,
            "content": [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": text}],
        }
        for number, text in enumerate(texts)
    ]
    return {"uuid": name, "name": name.title(), "chat_messages": messages}


def claude_code(uuid, content, role="user", **more):
    line = {"type": role, "uuid": uuid, "sessionId": "one", "cwd": "/home/ana/atlas"}
    message = {"role": role, "content": content}
    return line | {"timestamp": "2026-03-01T10:00:00Z", "message": message, **more}


def mem0(text, user="ana", at="2026-03-01T10:00:00"):
    return {"id": f"id-{len(text)}", "memory": text, "user_id": user, "created_at": at}


MCP = [
    {
        "type": "entity",
        "name": "Ilka_Varga",
        "entityType": "person",
        "observations": ["Keeps bees"],
    },
    {"type": "relation", "from": "default_user", "to": "Acme", "relationType": "works_at"},
]


def as_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path
