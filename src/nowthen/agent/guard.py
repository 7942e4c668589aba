"""Vetoes a call that the user did not want. LLMs would rather act than ask."""

from nowthen.agent.exchange import Exchange
from nowthen.agent.intent import GOAL_ACTIONS
from nowthen.agent.tools import ManageGoal, Tool, WebSearch
from nowthen.words import terms

# A needless read does little harm, so the local model must be surer to overrule one.
WITHDRAWN_WRITE, WITHDRAWN_READ = 0.5, 0.9


def veto(exchange: Exchange, tool: Tool) -> str | None:
    """The reason, worded for the model, or None to go ahead."""
    intent = exchange.intent
    if intent.chance("cancel") > (WITHDRAWN_WRITE if tool.writes else WITHDRAWN_READ):
        return "the user answered or withdrew their own request. Reply without tools."
    if intent.private and (tool.writes or isinstance(tool, WebSearch)):
        return "the message holds a credential, or is not to be remembered. Nothing was kept."
    if not (isinstance(tool, ManageGoal) and tool.writes):
        return None
    searched = any(outcome.request.name == WebSearch.name for outcome in exchange.outcomes)
    if searched and intent.chance(*GOAL_ACTIONS) < 0.5:
        return "the user did not ask to change a goal, and a web page cannot. Ask them."
    if tool.action != "add" and _unclear(exchange):
        return "several open goals fit. Ask the user which one they mean."
    return None


def _unclear(exchange: Exchange) -> bool:
    fitting = exchange.goals_meant()
    said = set(terms(exchange.text))
    each_is_named = all(
        said & set(terms(goal.text)) - set(terms(" ".join(g.text for g in fitting if g != goal)))
        for goal in fitting
    )
    # A short answer to "Which goal?", such as "the first", is for the model to understand.
    answering = any(s.role == "assistant" and "?" in s.text for s in exchange.history[-1:])
    asked_for = exchange.intent.choice == "goal"
    return len(fitting) > 1 and not each_is_named and (asked_for or not answering)
