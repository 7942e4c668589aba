"""`nowthen demo`: three short stories on a temporary store. Every answer is computed."""

from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import nowthen
from nowthen import extras
from nowthen.cli import options, output

if TYPE_CHECKING:
    from nowthen.brain import Brain

app = options.commands()

FIRST_NOTE = "The tests in Atlas are run with npm test. Beacon also uses npm test for its suite."
SECOND_NOTE = (
    "We have moved Atlas to pnpm. As of September 10, run its tests with pnpm test. That takes "
    "the place of the earlier npm test instruction for Atlas. The test command for Beacon is "
    "unchanged."
)
OLD_README = "Run the Atlas tests with npm test."
ASKED_ON = "2026-09-12"


@app.command()
def demo() -> None:
    """Watch it work, on a temporary store."""
    with TemporaryDirectory() as folder, nowthen.open(Path(folder, "demo.db")) as store:
        _a_new_car(store.brain("alice"))
        _two_notes(store.brain("monorepo"))
    output.say("\nNow try your own: ", (f'{_command()} remember "I keep bees"', "bold"))


def _command() -> str:
    """`make demo` installs into an environment that is not on the path."""
    return "nowthen" if which("nowthen") else f"{extras.interpreter()} -m nowthen"


def _a_new_car(brain: "Brain") -> None:
    output.say(("1. What is true now, what was true then, and what was never told", "bold"))
    for day, text in (
        ("2026-03-01", "I drive a Camry"),
        ("2026-03-09", "ok thanks, that's all for today"),
        ("2026-03-22", "I switched to a Tesla"),
    ):
        output.say((f"\n{day} chat  ", "dim"), (text, "italic"))
        output.show_write(brain.observe(text, at=day, source=f"chat of {day}"))
    for question in (
        "What do I drive?",
        "What did I drive in early March?",
        "What is my dog called?",
    ):
        _ask(brain, question)


def _two_notes(brain: "Brain") -> None:
    output.say(("\n2. One project changes its test command, and the other does not", "bold"))
    _note(brain, "2026-09-01", FIRST_NOTE, "note of 1 September")
    _note(brain, "2026-09-10", SECOND_NOTE, "note of 10 September")
    _ask(brain, "How do I run Atlas's tests?")
    _ask(brain, "How were Atlas's tests run on 1 September?")
    _ask(brain, "How do I run Beacon's tests?")
    _ask(brain, "Why did Atlas move to pnpm?")
    _ask(brain, "Which note sets Atlas's current test command?")
    output.say(("\n3. An old README arrives last", "bold"))
    _note(brain, "2026-09-01", OLD_README, "old README")
    _ask(brain, "How do I run Atlas's tests?")


def _note(brain: "Brain", day: str, text: str, label: str) -> None:
    output.say((f"\n{day} note  ", "dim"), (text, "italic"))
    output.show_write(brain.remember(text, at=day, source=label))


def _ask(brain: "Brain", question: str) -> None:
    output.say((f"\n{ASKED_ON} ask   ", "dim"), (question, "bold cyan"))
    output.show_recall(brain.recall(question, at=ASKED_ON))
