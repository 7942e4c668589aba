"""Records a call from outside, over MCP or HTTP, for the health report."""

from collections.abc import Iterator
from contextlib import contextmanager

from nowthen.brain import Brain, workings
from nowthen.errors import InputError, NotFoundError
from nowthen.telemetry import Call


@contextmanager
def recording(brain: Brain, tool: str, *, surface: str, inputs: object) -> Iterator[Call]:
    """A tool that refuses a caller's mistake has worked, so a careless client pages nobody."""
    with workings(brain).shared.telemetry.call(tool, surface=surface, inputs=inputs) as call:
        try:
            yield call
        except (InputError, NotFoundError) as error:
            mistake = error
        else:
            return
    raise mistake
