"""Judges an agent's choice of tools."""

from collections import Counter

from nowthen.grader.cases import Action
from nowthen.grader.judging.marks import Fault, Mark
from nowthen.grader.judging.matching import mentions
from nowthen.grader.protocol import Item, ToolCall
from nowthen.grader.record import Seen


def judge(case: Action, seen: Seen) -> Mark:
    calls = (seen.answer and seen.answer.tool_calls) or []
    called = list(dict.fromkeys(call.name for call in calls))
    chose = called == case.tools if case.ordered else set(called) == set(case.tools)
    if chose:
        fault = _query_fault(case, calls) or _store_fault(called, seen)
    else:
        fault = Fault("answer", f"It called {_listed(called)}, not {_listed(case.tools)}.")
    mark = Mark(
        id=case.id, group=case.group, asked=case.text, seen=seen, credit=not fault, fault=fault
    )
    mark.count("tool choice", chose)
    mark.count("over-calls", bool(set(called) - set(case.tools)))
    mark.count("missed calls", bool(set(case.tools) - set(called)))
    return mark


def _listed(tools: list[str]) -> str:
    return ", ".join(tools) or "no tool"


def _query_fault(case: Action, calls: list[ToolCall]) -> Fault | None:
    searches = (call for call in calls if call.name == "web_search")
    queries = " ".join(str(value) for call in searches for value in call.arguments.values())
    if case.query_has and not mentions(queries, case.query_has):
        return Fault("answer", f'The web query "{queries}" lacks "{case.query_has}".')
    return None


def _store_fault(called: list[str], seen: Seen) -> Fault | None:
    """The store changes if and only if the agent says that it saved."""
    changed = _current(seen.before) != _current(seen.stored)
    if "manage_goal" in called or changed == ("save_memory" in called):
        return None
    return Fault("write", "The store changed with no save." if changed else "The save was lost.")


def _current(items: list[Item]) -> Counter[str]:
    return Counter(item.text for item in items if item.current)
