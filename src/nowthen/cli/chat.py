"""The chat command."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from nowthen import settings
from nowthen.cli import FAILED, options, output
from nowthen.cli.options import BrainOption, JsonOption, StoreOption
from nowthen.errors import InputError, NowthenError
from nowthen.records import as_json as jsonable
from nowthen.words import plain

if TYPE_CHECKING:
    from nowthen.agent import Agent, Turn
    from nowthen.brain import Brain

app = options.commands()

HELP = "/new starts afresh, /memories lists them, /why explains the last turn, /quit leaves."
WEB_NOTICE = "Web searches leave this machine, for public search engines. --no-web stops them."


@app.command()
def chat(
    conversation: Annotated[
        str | None, typer.Option(help="The one to carry on with. Default: the latest.")
    ] = None,
    new: Annotated[bool, typer.Option("--new", help="Start a new conversation.")] = False,
    no_web: Annotated[bool, typer.Option("--no-web", help="Never search the web.")] = False,
    store: StoreOption = None,
    brain: BrainOption = settings.DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Talk to the agent. It uses an LLM if NOWTHEN_LLM_URL and NOWTHEN_LLM_MODEL are set."""
    from nowthen.agent import Agent
    from nowthen.agent.conversation import latest
    from nowthen.llm import Endpoint

    if new and conversation:
        raise InputError("Give --new or --conversation, not both.")
    model = Endpoint.from_settings()
    web = not no_web and settings.switch("NOWTHEN_WEB", default=True)
    with options.opened(store, brain) as memory:
        start = partial(Agent, memory, model=model, web=None if web else False)
        resumed = conversation or (None if new else latest(memory))
        session = Session(memory, start, start(conversation=resumed), as_json)
        _note(f"{'Carrying on with' if resumed else 'Starting'} {session.agent.conversation}.")
        _note(f"Messages and recalled memories go to {model}." if model else "No LLM is set.")
        _note(WEB_NOTICE if web else "Web search is off.")
        _note(HELP)
        for line in _lines():
            if line in ("/quit", "/exit"):
                break
            session.take(line)
    if session.failed and not sys.stdin.isatty():
        raise typer.Exit(FAILED)


def _note(text: str) -> None:
    """On standard error, so that a pipe gets only the replies."""
    print(plain(text), file=sys.stderr)


def _lines() -> Iterator[str]:
    if sys.stdin.isatty():
        with suppress(ImportError):  # It gives input() line editing, and Windows lacks it.
            import readline  # noqa: F401
        with suppress(EOFError):
            while True:
                yield input("\nyou> ").strip()
    else:
        yield from (line.decode("utf-8-sig", "replace").strip() for line in sys.stdin.buffer)


class Session:
    def __init__(
        self, brain: "Brain", start: Callable[[], "Agent"], agent: "Agent", as_json: bool
    ) -> None:
        self._brain, self._start, self._as_json = brain, start, as_json
        self._last: Turn | None = None
        self.agent, self.failed = agent, False

    def take(self, line: str) -> None:
        commands = {"/new": self._new, "/memories": self._memories, "/why": self._why}
        try:
            if line in commands:
                commands[line]()
            elif line.startswith("/") and line[1:].isalpha():
                _note(HELP)
            elif line:
                self._send(line)
        except NowthenError as error:
            self.failed = True
            _note(f"error: {error}")

    def _send(self, text: str) -> None:
        from nowthen.agent import ToolCall

        if self._as_json:
            self._last = self.agent.send(text)
            print(json.dumps(jsonable(self._last)), flush=True)
            return
        mid_line = False
        for item in self.agent.stream(text):
            if isinstance(item, str):
                print(plain(item), end="", flush=True)
            else:
                print(end="\n" * mid_line)
                if isinstance(item, ToolCall):
                    output.say((f"[{item.name}]", "red" if item.error else "dim"))
                else:
                    self._last = item
                    for warning in item.warnings:
                        _note(f"warning: {warning}")
            mid_line = isinstance(item, str)

    def _new(self) -> None:
        self.agent, self._last = self._start(), None
        _note(f"Starting {self.agent.conversation}.")

    def _memories(self) -> None:
        if not output.show_memories(self._brain.memories()):
            output.say("There are no memories yet.")

    def _why(self) -> None:
        if self._last is None:
            output.say("There is no turn to explain yet.")
            return
        for line in self._last.trace:
            output.say(line)
        for recall in self._last.recalls:
            output.show_trace(recall.trace)
