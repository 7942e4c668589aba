"""What the local message model makes of a user's turn."""

import re
from dataclasses import dataclass
from typing import Literal

from nowthen.brain import Brain, workings
from nowthen.models.labels import MESSAGE_LABELS
from nowthen.models.message import Analysis, message_model
from nowthen.reading import layout
from nowthen.reading.language import is_english
from nowthen.reading.local import LIKELY_PRIVATE
from nowthen.reading.windows import WINDOW
from nowthen.storage import schema

Choice = Literal["recall", "save", "web", "chain", "goal", "nothing"]
GoalAction = Literal["add", "list", "update", "complete", "abandon"]

GOAL_ACTIONS: dict[str, GoalAction] = {
    "goal_set": "add",
    "goal_list": "list",
    "goal_update": "update",
    "goal_done": "complete",
    "goal_drop": "abandon",
}
# Every other label is a reason to do nothing.
_CHOICES: dict[str, Choice] = {
    "recall": "recall",
    "web": "web",
    "recall_web": "chain",
    **dict.fromkeys(("fact", "preference", "episodic", "fact_in_request"), "save"),
    **dict.fromkeys(GOAL_ACTIONS, "goal"),
}
# These readings already account for a closing question, or overrule it.
_WHOLE_MESSAGE = ("fact_in_request", "cancel", "optout", "secret", "quoted")
_NAME = re.compile(r"\b[A-Z][\w-]*(?: [A-Z][\w-]*)*")


@dataclass(frozen=True, slots=True)
class Intent:
    labels: dict[str, float]

    def chance(self, *labels: str) -> float:
        return sum(self.labels[label] for label in labels)

    @property
    def choices(self) -> dict[Choice, float]:
        """Likeliest first. The chances of labels that lead to the same tools are added up."""
        totals: dict[Choice, float] = {}
        for label, chance in self.labels.items():
            choice = _CHOICES.get(label, "nothing")
            totals[choice] = totals.get(choice, 0) + chance
        return dict(sorted(totals.items(), key=lambda item: -item[1]))

    @property
    def choice(self) -> Choice:
        return next(iter(self.choices))

    @property
    def label(self) -> str:
        """The likeliest of the labels behind the choice."""
        choice = self.choice
        behind = (label for label in self.labels if _CHOICES.get(label, "nothing") == choice)
        return max(behind, key=self.labels.__getitem__)

    @property
    def private(self) -> bool:
        """Whether it holds a credential, or asks not to be remembered."""
        return (
            self.label in ("optout", "secret") or self.chance("optout", "secret") > LIKELY_PRIVATE
        )

    def describe(self) -> str:
        likely = (f"{name} {chance:.2f}" for name, chance in self.choices.items() if chance > 0.05)
        return f"The local model reads the message as {self.label} ({', '.join(likely)})."


def read_intent(text: str, brain: Brain) -> Intent:
    # In a long message, what is wanted is said at one end or the other.
    ends = text if len(text) <= WINDOW else f"{text[: WINDOW // 2]}\n{text[-WINDOW // 2 :]}"
    if is_english(ends):
        whole = message_model().analyse([ends])[0]
        return Intent(_about_own_project(_with_closing_question(whole), ends, brain))
    # The model reads only English. As in the reader, a statement in another language is kept.
    label = "recall" if text.rstrip().endswith(("?", "？", "؟")) else "fact"
    return Intent(dict.fromkeys(MESSAGE_LABELS, 0.0) | {label: 1.0})


def _with_closing_question(whole: Analysis) -> dict[str, float]:
    """A question at the end counts for as much as all that leads up to it."""
    sentences = layout.sentences(whole.text, (0, len(whole.text)))
    if len(sentences) < 2 or not whole.text.rstrip().endswith("?"):
        return whole.labels
    last = message_model().analyse([whole.text[slice(*sentences[-1])]])[0]
    share = (1 - whole.chance(*_WHOLE_MESSAGE)) / 2
    return {name: (1 - share) * p + share * last.labels[name] for name, p in whole.labels.items()}


def _about_own_project(labels: dict[str, float], text: str, brain: Brain) -> dict[str, float]:
    """Only the brain can tell that "Why did Atlas move to pnpm?" is no general question."""
    names = {name for run in _NAME.findall(text) for name in (run, *run.split())}
    if labels["knowledge"] < 0.1 or not names:
        return labels
    with workings(brain).viewing() as view:
        known = view.ledger.select(schema.mentions, "name", names)
        if not any(mention.type == "project" for mention in known):
            return labels
    return labels | {"knowledge": 0.0, "recall": labels["recall"] + labels["knowledge"]}
