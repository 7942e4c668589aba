"""sage-agent's evaluation cases, of saving and of tool choice."""

from nowthen.grader.cases import Fields


def case(item: Fields) -> Fields:
    turns = [{"say": turn["content"], "role": turn["role"]} for turn in item["conversation"]]
    last = max(number for number, turn in enumerate(turns) if turn["role"] == "user")
    notes = item.get("setup_memories") or []
    common = {
        "id": item["id"],
        "group": item["category"],
        "text": turns[last]["say"],
        "earlier": turns[:last],
        "memories": [{"note": note["content"], "kind": note.get("type")} for note in notes],
    }
    if "expected_sequence" in item:
        return {**common, "tools": item["expected_sequence"]}
    if "expected_tools" in item:
        return {**common, "tools": item["expected_tools"], "ordered": False}
    expected = item["expected"]
    return {
        **common,
        "save": expected["should_save"],
        "kind": expected.get("memory_type"),
        "has": expected.get("memory_content_contains") or [],
        "together": True,
        "reply": expected.get("response_contains") or [],
        "update": bool(expected.get("update")),
    }
