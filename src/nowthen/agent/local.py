"""With no LLM: the message model chooses the tools, and the reply is what they return.

A plan is a generator. It yields a request, is sent the outcome, and returns the reply.
"""

import re
from collections.abc import Generator, Iterator

from nowthen import checking
from nowthen.agent import queries, wording
from nowthen.agent.exchange import Exchange, GoalReport, Outcome, Request
from nowthen.agent.intent import GOAL_ACTIONS, GoalAction
from nowthen.llm.replies import Reply
from nowthen.models.message import message_model
from nowthen.reading import layout, splitting
from nowthen.records import Goal, Recall
from nowthen.words import terms

Plan = Generator[Request, Outcome, str]

WEB_IS_OFF = "That needs a web search, which is switched off."
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_FILLER = "one goal number please thanks sorry mean meant oh ah"
# As in "Set a goal: ..." and "Put '...' on my list".
_SET_APART = re.compile(r"^[^:.?!]{1,40}: +(\S.+)|(?<!\w)[\"'“‘](.{6,}?)[\"'”’](?!\w)")


class LocalChooser:
    """For one turn."""

    def __init__(self, exchange: Exchange) -> None:
        self._plan = _answer_to_question(exchange) or _plan(exchange)

    def decide(self, exchange: Exchange, *, with_tools: bool) -> Iterator[str | Reply]:
        try:
            done = exchange.outcomes
            yield Reply("", [self._plan.send(done[-1]) if done else next(self._plan)])
        except StopIteration as finished:
            yield finished.value
            yield Reply(finished.value)

    def veto(self, exchange: Exchange, request: Request) -> None:
        """Its plans have the restraint that the guard would add."""


def _request(name: str, **arguments: str) -> Request:
    return Request(name, name, arguments)


def _call(name: str, **arguments: str) -> Plan:
    return wording.outcomes([(yield _request(name, **arguments))])


def _plan(exchange: Exchange) -> Plan:
    intent, text = exchange.intent, exchange.text[-checking.LONGEST_QUERY :]
    if intent.private:
        return wording.without_tools(max("optout", "secret", key=intent.chance))
    match intent.choice:
        case "recall":
            return (yield from _call("search_memory", query=text))
        case "save":
            reply = yield from _call("save_memory")
            if intent.label == "fact_in_request" and _asks_more(text):
                reply += "\nThe rest of your message needs a language model, and none is set."
            return reply
        case "goal":
            return (yield from _goal(exchange, GOAL_ACTIONS[intent.label], text))
        case "web" | "chain" if exchange.web is None:
            return WEB_IS_OFF
        case "web":
            return (yield from _call("web_search", query=queries.web_query(text)))
        case "chain":
            return (yield from _chain(exchange, text))
        case _:
            return wording.without_tools(intent.label)


def _asks_more(text: str) -> bool:
    return len(layout.sentences(text, (0, len(text)))) > 1 or "," in text


def _chain(exchange: Exchange, text: str) -> Plan:
    gap = queries.find_gap(text)
    recalled = yield _request("search_memory", query=gap.question)
    recall = recalled.value
    if not isinstance(recall, Recall):
        return recalled.text
    if recall.status != "found":
        exchange.asked = {"asked": "detail"}
        unknown = f"I was never told what “{gap.phrase}” means for you."
        lead = unknown if recall.status == "unknown" else wording.outcomes([recalled])
        return f"{lead} Can you tell me? Then I'll look it up."
    value = queries.value_in(recall.hits[0].text, gap.phrase)
    searched = yield from _call("web_search", query=gap.filled(value))
    return f"{wording.cited(recall.hits[0])}\n{searched}"


def _goal(exchange: Exchange, action: GoalAction, text: str) -> Plan:
    if action == "list":
        return (yield from _call("manage_goal", action=action))
    if action == "add":
        return (yield from _call("manage_goal", action=action, goal=_goal_in(text)))
    fitting = exchange.goals_meant()
    if len(fitting) == 1:
        return (yield from _call("manage_goal", action=action, goal=fitting[0].id, note=text))
    if not fitting and _has_claim(text):
        exchange.turn.trace.append("No open goal fits, so it is kept as news.")
        return (yield from _call("save_memory"))
    candidates = fitting or exchange.brain.goals.list()
    exchange.turn.trace.append(f"{len(fitting)} open goals fit, so nothing is called.")
    exchange.asked = {"asked": "goal", "action": action, "among": [g.id for g in candidates]}
    return wording.goals(GoalReport("ambiguous" if fitting else "unmatched", candidates))


def _has_claim(text: str) -> bool:
    """Tells news such as "I passed my test" from an order such as "Close the test goal"."""
    [analysis] = message_model().analyse([text])
    return "goal" not in terms(text) and bool(splitting.cut(analysis, keep_all=False))


def _goal_in(text: str) -> str:
    if match := _SET_APART.search(text):
        return match[1] or match[2]
    cuts = splitting.cut(message_model().analyse([text])[0], keep_all=False)
    return text[cuts[0][0] : cuts[-1][1]] if cuts else text


def _answer_to_question(exchange: Exchange) -> Plan | None:
    """The plan that was waiting for this message, if it answers what the last reply asked."""
    intent = exchange.intent
    if len(exchange.history) < 2 or intent.private:
        return None
    request = exchange.history[-2].text[-checking.LONGEST_QUERY :]
    asked = exchange.history[-1].metadata
    if asked.get("asked") == "goal":
        among = {goal.id: goal for goal in exchange.brain.goals.list()}
        if goal := _picked(exchange.text, [among.get(id) for id in asked["among"]]):
            return _call("manage_goal", action=asked["action"], goal=goal.id, note=request)
    if asked.get("asked") == "detail" and exchange.web:
        if name := queries.bare_name(exchange.text):
            return _call("web_search", query=queries.find_gap(request).filled(name))
        if intent.choice == "save":
            return _save_then_chain(exchange, request)
    return None


def _picked(answer: str, offered: list[Goal | None]) -> Goal | None:
    """An answer counts only if it says nothing else: "not the Welsh one" picks no goal."""
    said = set(terms(answer)) - set(terms(_FILLER))
    fitting = [
        goal
        for number, goal in enumerate(offered, 1)
        if goal and said <= {*terms(goal.text), str(number), *_ORDINALS[number - 1 : number]}
    ]
    return fitting[0] if said and len(fitting) == 1 else None


def _save_then_chain(exchange: Exchange, request: str) -> Plan:
    saved = yield from _call("save_memory")
    return f"{saved}\n{(yield from _chain(exchange, request))}"
