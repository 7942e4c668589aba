"""Carries out one call: checked, guarded, recorded, and tried again alone if it fails."""

from nowthen.agent import tools
from nowthen.agent.exchange import Exchange, Outcome, Request
from nowthen.agent.turns import ToolCall
from nowthen.brain import workings
from nowthen.errors import InputError, NotFoundError, NowthenError

ATTEMPTS = 2


def call(exchange: Exchange, request: Request, earlier: list[Outcome]) -> Outcome:
    trace = exchange.turn.trace
    if outcome := _repeated(request, earlier):
        trace.append(f"{request.name} was asked for again, and did not run twice.")
        return Outcome(request, outcome.text, outcome.value)
    for attempt in range(1, ATTEMPTS + 1):
        try:
            return _attempt(exchange, request)
        except Exception as error:  # The caller's own web function may raise anything.
            why = str(error) if isinstance(error, NowthenError) else repr(error)[:300]
            if attempt == ATTEMPTS or isinstance(error, InputError | NotFoundError):
                break
            trace.append(f"{request.name} failed, and is tried again: {why}")
    failure = f"{request.name} failed: {why}"
    trace.append(failure)
    exchange.turn.warnings.append(failure)
    exchange.turn.tool_calls.append(
        ToolCall(name=request.name, arguments=request.arguments, error=why)
    )
    return Outcome(request, failure)


def _repeated(request: Request, earlier: list[Outcome]) -> Outcome | None:
    """The outcome of the same call in this turn, unless a write since has made it stale."""
    if (tool := _parsed(request)) is None:
        return None
    reads_brain = not (tool.writes or isinstance(tool, tools.WebSearch))
    for outcome in reversed(earlier):
        other = _parsed(outcome.request)
        if other == tool:
            return outcome
        if reads_brain and other and other.writes:
            break
    return None


def _parsed(request: Request) -> tools.Tool | None:
    try:
        return tools.parse(request)
    except InputError:
        return None


def _attempt(exchange: Exchange, request: Request) -> Outcome:
    telemetry = workings(exchange.brain).shared.telemetry
    # An invented name is the model's text, which telemetry must not hold.
    name = request.name if request.name in tools.TOOLS else "unknown_tool"
    inputs = exchange.text, request.arguments
    with telemetry.call(name, surface="agent", inputs=inputs) as measured:
        value, text = tools.parse(request).run(exchange)
        measured.returned(text)
    exchange.turn.trace.append(f"Called {name} with {request.arguments or 'the message'}.")
    exchange.turn.tool_calls.append(ToolCall(name=name, arguments=request.arguments, result=text))
    return Outcome(request, text, value)
