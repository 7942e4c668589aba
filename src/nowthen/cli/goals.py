"""`nowthen goals`: set, list, update and close goals."""

from typing import Annotated, Literal

import typer

from nowthen.cli import UNKNOWN, options, output
from nowthen.cli.options import BrainOption, JsonOption, ScopeOption, StoreOption
from nowthen.records import Goal, GoalChange, GoalState, GoalStep
from nowthen.settings import DEFAULT_BRAIN

app, goals = options.commands(), options.commands()
app.add_typer(goals, name="goals", help="Set, list, update and close goals.", no_args_is_help=True)

Reference = Annotated[str, typer.Argument(help="A goal's id, or words that point at it.")]
Due = Annotated[str | None, typer.Option(help="A date, such as 2027-06-30 or June.")]
Note = Annotated[str | None, typer.Option(help="Progress, or a reason.")]
At = Annotated[str | None, typer.Option(help="When it happened. Default: now.")]
STYLES = {"open": "green", "completed": "cyan", "abandoned": "yellow"}


def _details(step: Goal | GoalStep) -> list[str]:
    return [f"due {step.due}"] * bool(step.due) + [f"note: {step.note}"] * bool(step.note)


def _show(goal: Goal, *, history: bool = False) -> None:
    dates = [f"set {goal.set_at.date()}"]
    if len(goal.history) > 1:
        change = "updated" if goal.state == "open" else goal.state
        dates.append(f"{change} {goal.updated_at.date()}")
    output.say((f"{goal.state:<10}", STYLES[goal.state]), goal.text)
    output.say((" " * 10 + " · ".join([goal.id, *dates, *_details(goal)]), "dim"))
    for step in goal.history if history else ():
        told = " · ".join([step.state, step.text, *_details(step)])
        output.say((f"{'':<10}{step.at.date()}  {told}", "dim"))


def _report(change: GoalChange, as_json: bool) -> None:
    if as_json:
        output.show_json(change)
    elif change.goal:
        _show(change.goal)
    else:
        output.say("That fits several goals, so nothing was changed. Give one of these ids:")
        for goal in change.candidates:
            _show(goal)
    if change.goal is None:
        raise typer.Exit(UNKNOWN)


@goals.command()
def add(
    text: Annotated[str, typer.Argument(help="What to aim for.")],
    due: Due = None,
    at: At = None,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Set a goal."""
    with options.opened(store, brain) as memory:
        goal = memory.goals.add(text, due=due, at=at, scope=scope)
    (output.show_json if as_json else _show)(goal)


@goals.command("list")
def list_goals(
    state: Annotated[Literal[GoalState, "all"], typer.Option(help="Which goals.")] = "open",
    history: Annotated[bool, typer.Option("--history", help="Show every step.")] = False,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """List goals, by default the open ones."""
    with options.opened(store, brain) as memory:
        found = memory.goals.list(state=state, scope=scope)
    if as_json:
        output.show_json(found)
        return
    for goal in found:
        _show(goal, history=history)
    if not found:
        output.say("No goals." if state == "all" else f"No {state} goals.")


@goals.command()
def update(
    reference: Reference,
    text: Annotated[str | None, typer.Argument(help="The new wording.")] = None,
    due: Due = None,
    note: Note = None,
    at: At = None,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Reword a goal, move its due date, or note progress."""
    with options.opened(store, brain) as memory:
        change = memory.goals.update(reference, text, due=due, note=note, at=at, scope=scope)
    _report(change, as_json)


@goals.command()
def complete(
    reference: Reference,
    note: Note = None,
    at: At = None,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Mark a goal as reached."""
    with options.opened(store, brain) as memory:
        _report(memory.goals.complete(reference, note=note, at=at, scope=scope), as_json)


@goals.command()
def abandon(
    reference: Reference,
    note: Note = None,
    at: At = None,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Give a goal up. It stays in the history."""
    with options.opened(store, brain) as memory:
        _report(memory.goals.abandon(reference, note=note, at=at, scope=scope), as_json)
