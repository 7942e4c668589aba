"""A goal as memories: each step is a memory of kind "goal" that replaces the step before.

The state and the due date are in the step's metadata. Its text says them too, because the text is
all that recall and a prompt show. The user's words are only in the text, where they are screened.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any

from nowthen.claims import SPEAKER, Named, Triple
from nowthen.reading import dates
from nowthen.reading.entities import LONGEST_NAME
from nowthen.reading.moments import TICK
from nowthen.records import Goal, GoalState, GoalStep, Memory
from nowthen.storage import graph, reads, summaries
from nowthen.storage.ledger import Ledger
from nowthen.storage.schema import mentions
from nowthen.storage.summaries import CLOSED, GOAL_DUE, GOAL_STATE
from nowthen.storage.views import View

LABELS: dict[GoalState, str] = {
    "open": "Goal: ",
    "completed": "Completed goal: ",
    "abandoned": "Abandoned goal: ",
}
_STEP = re.compile(
    rf"(?:{'|'.join(LABELS.values())})?(?P<text>.*?)"
    r"(?:\n\(due \d{4}-\d\d-\d\d\))?(?:\n\(note: (?P<note>.*)\))?",
    re.DOTALL,
)
_INTENT = re.compile(
    r"^(?:(?:my|our|the) (?:\w+ )?(?:goal|aim|plan)(?: [\w ]{1,20}?)? is(?: to)?:?"
    r"|(?:i|we)(?:['’](?:d|m|re)| am| are| would)? (?:want|like|aim|plan|hope|aiming|going) to) +",
    re.IGNORECASE,
)
_BY_A_MONTH = re.compile(rf"\bby (?={'|'.join(dates.MONTHS)})", re.IGNORECASE)

Thread = list[Memory]


def aim(text: str) -> str:
    """Without an opening such as "My goal is to", which would make a closed goal read as open."""
    return _INTENT.sub("", text) or text


def wording(text: str, state: GoalState, due: date | None, note: str | None) -> str:
    says_so = state == "open" and "goal" in text.lower() and aim(text) != text
    first = text if says_so else LABELS[state] + (text if state == "open" else aim(text))
    details = [f"(due {due})" if due and state == "open" else "", note and f"(note: {note})"]
    return "\n".join(" ".join(line.split()) for line in [first, *details] if line)


def reworded(memory: Memory, text: str) -> str:
    """An edited step still has to say its state and due date."""
    step, parts = as_step(memory), _parts(text)
    if GOAL_STATE not in memory.metadata:
        return text
    return wording(parts["text"], step.state, step.due, parts["note"])


def _parts(text: str) -> re.Match[str]:
    parts = _STEP.fullmatch(text)
    assert parts  # Every group is optional.
    return parts


def metadata(state: GoalState, due: date | None) -> dict[str, Any]:
    return {GOAL_STATE: state, GOAL_DUE: due.isoformat() if due else None}


def as_step(memory: Memory) -> GoalStep:
    parts, state = _parts(memory.text), memory.metadata.get(GOAL_STATE)
    return GoalStep(
        memory_id=memory.id,
        at=memory.valid_from,
        text=parts["text"],
        state=state if state in CLOSED else "open",
        due=_due(memory),
        note=parts["note"],
    )


def _due(memory: Memory) -> date | None:
    """The date that was set, or else the end of a time to come that the goal mentions."""
    try:
        return date.fromisoformat(memory.metadata[GOAL_DUE])
    except (KeyError, TypeError, ValueError):
        # In a goal, "by June" is a date, which the grammar does not assume of any text.
        text = _BY_A_MONTH.sub("in ", _parts(memory.text)["text"])
        ends = [found.period.end for found in dates.find(text, memory.valid_from, "future")]
        return (ends[-1] - TICK).date() if ends and ends[-1] > memory.valid_from else None


def threads(view: View, scope: str | None) -> list[Thread]:
    """The memories of each goal, in the order recorded."""
    rows = summaries.goals(view.ledger, view.at, scope)
    joined: dict[int, int] = {}

    def first(value: int) -> int:
        while value in joined:
            value = joined[value]
        return value

    for link in reads.links_of(view.ledger, {row.value for row in rows}):
        earlier, later = first(link.earlier_value), first(link.later_value)
        if link.kind != "conflict" and earlier != later:
            joined[later] = earlier
    found: dict[int, Thread] = defaultdict(list)
    for row, memory in zip(rows, view.memories([row.lead for row in rows]), strict=True):
        found[first(row.value)].append(memory)
    return list(found.values())


def in_order(thread: Sequence[Memory]) -> list[Memory]:
    """Oldest first, without the wordings that were edited away."""
    kept = (memory for memory in thread if memory.status != "retracted")
    return sorted(kept, key=lambda memory: (memory.valid_to is None, memory.valid_from))


def as_goal(thread: Sequence[Memory]) -> Goal | None:
    """None if its last step has been forgotten."""
    memories = in_order(thread)
    if not memories or memories[-1].valid_to is not None:
        return None
    history = [as_step(memory) for memory in memories]
    now = history[-1]
    return Goal(
        id=thread[0].id,
        text=now.text,
        state=now.state,
        due=now.due,
        note=now.note,
        scope=memories[-1].scope,
        set_at=history[0].at,
        updated_at=now.at,
        history=history,
    )


def name_in_graph(ledger: Ledger, memory: Memory) -> None:
    """What a step aims at is known, whereas a reader would tag bits of its label, date and note."""
    stored = reads.memory(ledger, memory.id)
    step, claim = as_step(memory), reads.claims_by(ledger, "memory", [stored.id])[-1].number
    goal = Named(aim(step.text).rstrip(".!")[:LONGEST_NAME] or step.text, "goal", 1.0)
    others = [
        Named(row.name, row.type, row.confidence)
        for row in ledger.select(mentions, "claim", [claim])
        if row.type != "goal" and row.name != goal.name and row.name in step.text
    ]
    aims = [Triple(SPEAKER, "aims_to", goal.name, 1.0)] if step.state == "open" else []
    graph.retag(ledger, claim, [goal, *others], aims)


def forgotten_with(view: View, column: str, value: str) -> list[str]:
    """The other steps of a goal that is forgotten by id, or with all the sources that set it."""
    others = []
    for thread in threads(view, None):
        ids = [memory.id for memory in thread]
        if column == "memory" and value in ids:
            return [other for other in ids if other != value]
        if column != "memory" and all(getattr(s, column) == value for s in thread[0].sources):
            others += ids[1:]
    return others
