"""The loop: decide, act, and decide again. Only the chooser differs with an LLM and without."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, TypedDict, cast

from nowthen.agent import calling, wording
from nowthen.agent.exchange import Chooser, Exchange, Outcome, Step
from nowthen.agent.turns import ToolCall
from nowthen.extras import needs
from nowthen.llm.replies import Reply

if TYPE_CHECKING:
    from langgraph.pregel import Pregel

MOST_STEPS = 6  # Decisions in a turn. The last is offered no tools.
MOST_CALLS = 6  # In one step.


class State(TypedDict):
    exchange: Exchange
    chooser: Chooser
    reply: Reply


def run(exchange: Exchange, chooser: Chooser) -> Iterator[str | ToolCall]:
    state = State(exchange=exchange, chooser=chooser, reply=Reply(""))
    emitted = compiled().stream(state, {"recursion_limit": 2 * MOST_STEPS}, stream_mode="custom")
    return cast(Iterator[str | ToolCall], emitted)


@cache
def compiled() -> "Pregel[Any, Any, Any, Any]":
    """It has no checkpointer, which would be a second copy of the conversation, and no retry
    policy, which would run a failed call's siblings again."""
    with needs("agent"):
        from langgraph.graph import END, START, StateGraph

    graph = StateGraph(State).add_node("decide", _decide).add_node("act", _act)
    graph.add_edge(START, "decide").add_edge("act", "decide")
    graph.add_conditional_edges("decide", lambda state: "act" if state["reply"].tool_calls else END)
    return graph.compile()


def _emit(item: str | ToolCall) -> None:
    from langgraph.config import get_stream_writer

    get_stream_writer()(item)


def _decide(state: State) -> dict[str, Reply]:
    exchange, turn = state["exchange"], state["exchange"].turn
    last = len(exchange.steps) == MOST_STEPS - 1
    if last:
        turn.trace.append(f"Step {MOST_STEPS} is the last, and runs without tools.")
    reply, gap = Reply(""), "\n\n" * bool(turn.reply)
    for item in state["chooser"].decide(exchange, with_tools=not last):
        if isinstance(item, Reply):
            reply = item
        else:
            _emit(gap + item)
            gap = ""
    if last and not reply.text:  # The model asked for tools all the same.
        reply = Reply(wording.outcomes(list({o.text: o for o in exchange.outcomes}.values())))
        _emit(gap + reply.text)
    if reply.cut_off:
        turn.warnings.append("The model ran out of tokens, so its reply is cut off.")
    turn.reply = "\n\n".join(filter(None, (turn.reply, reply.text)))
    return {"reply": Reply(reply.text, [] if last else reply.tool_calls[:MOST_CALLS])}


def _act(state: State) -> None:
    exchange, chooser = state["exchange"], state["chooser"]
    outcomes: list[Outcome] = []
    for request in state["reply"].tool_calls:
        made = len(exchange.turn.tool_calls)
        if reason := chooser.veto(exchange, request):
            exchange.turn.trace.append(f"The guard vetoed {request.name}: {reason}")
            outcomes.append(Outcome(request, f"Not done: {reason}"))
        else:
            outcomes.append(calling.call(exchange, request, exchange.outcomes + outcomes))
        for call in exchange.turn.tool_calls[made:]:
            _emit(call)
    exchange.steps.append(Step(state["reply"], outcomes))
