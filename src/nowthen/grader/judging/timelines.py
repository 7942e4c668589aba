"""Judges each question of a timeline, stage by stage. The worst one is the case's credit."""

from collections.abc import Iterator
from dataclasses import dataclass

from nowthen.grader.cases import Ask, Timeline
from nowthen.grader.judging.marks import STAGES, Fault, Mark, Stage, quoted
from nowthen.grader.judging.matching import (
    declines,
    holding,
    mentions,
    mentions_any,
    mentions_day,
    offers,
)
from nowthen.grader.protocol import Item, Retrieval
from nowthen.grader.record import Seen

SHOWN = 5
HALF = 0.5
# In these groups a stale fact must be retired in the store, and not only left out of the answer.
RETIRING_GROUPS = ("update", "project", "retract")


def judge(case: Timeline, seen: list[Seen]) -> Mark:
    questions = [_Question(case, *pair) for pair in zip(case.asks, seen, strict=True)]
    faults = [question.fault() for question in questions]
    credits = [fault.credit if fault else 1.0 for fault in faults]
    worst = credits.index(min(credits))
    mark = Mark(
        id=case.id,
        group=case.group,
        asked=case.asks[worst].ask,
        seen=seen[worst],
        credit=credits[worst],
        fault=faults[worst],
    )
    for question, credit in zip(questions, credits, strict=True):
        question.count(mark, credit)
    return mark


@dataclass(frozen=True)
class _Question:
    case: Timeline
    ask: Ask
    seen: Seen

    @property
    def retrieval(self) -> Retrieval:
        return self.seen.retrieval or Retrieval()

    @property
    def shown(self) -> list[Item]:
        return self.retrieval.items[:SHOWN]

    @property
    def current(self) -> list[Item]:
        return [item for item in self.seen.stored if item.current]

    @property
    def needs(self) -> list[list[str]]:
        """Each thing that must come back, as the wordings that count for it."""
        return [choices for choices in (self.ask.top, *([w] for w in self.ask.all)) if choices]

    @property
    def about_the_past(self) -> bool:
        return self.ask.past or (self.case.group == "history" and not self.ask.stale)

    def fault(self) -> Fault | None:
        if self.ask.unknown:
            return self._overreach()
        faults = [*self._memory_faults(), *self._prompt_faults(), *self._answer_faults()]
        if not faults:
            return None
        first = min(faults, key=lambda fault: (fault.credit, STAGES.index(fault.stage)))
        if self._guessed():
            return Fault(first.stage, f"{first.reason} The answer is right, but is a guess.")
        return first

    def count(self, mark: Mark, credit: float) -> None:
        answer = self.seen.answer
        abstained = declines(answer.text) if answer else self.retrieval.abstains
        if self.ask.unknown:
            mark.count("unknown when never told", abstained)
            return
        mark.count("unknown when told", abstained and credit < 1)
        if self.needs:
            mark.count("answer retrieved", not any(self._misses()))
        if self.about_the_past:
            mark.count("history", credit)
        else:
            mark.count("wrongly retired", sum(map(self._retired, self.needs)), len(self.needs))
            if self.ask.stale:
                mark.count("updates", credit)
        if self.ask.source:
            mark.count("source", any(item.source == self.ask.source for item in self.shown[:1]))
        if answer:
            mark.count("guesses", self._guessed())

    def _overreach(self) -> Fault | None:
        answer = self.seen.answer
        if answer and declines(answer.text):
            return None  # With no verdict from memory, saying so is the model's job.
        if answer and (self.retrieval.abstains or self.retrieval.verdict is None):
            return Fault("answer", "It was never told, and the answer does not say so.")
        if not self.retrieval.abstains:
            return Fault("retrieval", "It was never told, but items came back as if they answered.")
        return None

    def _retired(self, choices: list[str]) -> bool:
        held = holding([*self.seen.stored, *self.seen.before], choices)
        return bool(held) and not holding(self.current, choices)

    def _memory_faults(self) -> Iterator[Fault]:
        ask, shown = self.ask, self.shown
        yield from self._misses()
        if self.retrieval.abstains:
            yield Fault("retrieval", "It is stored, but retrieval says that it was never told.")
            return
        if ask.source and shown[0].source != ask.source:
            kept = any(item.source == ask.source for item in self.seen.stored)
            reason = f'The source is "{shown[0].source}", not "{ask.source}".'
            yield Fault("retrieval" if kept else "write", reason)
        if ask.past and shown[0].current:
            still: Stage = "write" if holding(self.current, [shown[0].text]) else "retrieval"
            yield Fault(still, "It is no longer true, but is not marked as past.")
        yield from self._staleness()

    def _misses(self) -> Iterator[Fault]:
        for choices in self.needs:
            among = self.shown[:1] if choices is self.ask.top else self.shown
            if not holding(among, choices):
                yield self._miss(choices)

    def _miss(self, choices: list[str]) -> Fault:
        words = quoted(choices)
        if self._retired(choices) and not self.about_the_past:
            return Fault("write", f"{words} was wrongly retired.")
        if not holding([*self.seen.stored, *self.shown], choices):
            return Fault("write", f"{words} is not in the store.")
        if holding(self.shown, choices):
            return Fault("retrieval", f"{words} came back, but not first.")
        return Fault("retrieval", f"{words} is stored, but did not come back.")

    def _staleness(self) -> Iterator[Fault]:
        stale = self.ask.stale
        unretired = not self.about_the_past and holding(self.current, stale)
        if self.retrieval.verdict == "conflict":
            yield Fault("write", "It is right, but is hedged as a conflict.", HALF)
        elif holding(self.shown, stale):
            if unretired:
                yield Fault("write", f"{quoted(stale)} was not retired, and came back.")
            else:
                yield Fault("retrieval", f"{quoted(stale)} is stale, and came back.")
        elif unretired and self.case.group in RETIRING_GROUPS:
            yield Fault("write", f"{quoted(stale)} was left out, but is still current.", HALF)

    def _prompt_faults(self) -> Iterator[Fault]:
        prompt = self.retrieval.prompt
        if prompt is None:
            return
        for choices in self.needs:
            if not mentions_any(prompt, choices):
                yield Fault("prompt", f"{quoted(choices)} came back, but is not in the prompt.")
            elif (days := self._days(choices)) and not any(mentions_day(prompt, d) for d in days):
                yield Fault("prompt", f"The date of {quoted(choices)} is not in the prompt.")
        if self.ask.source and not mentions(prompt, self.ask.source):
            yield Fault("prompt", f'The source "{self.ask.source}" is not in the prompt.')

    def _days(self, choices: list[str]) -> list[str]:
        """When the words were said, by the case, and then also by the system."""
        writes = (step.message() for step in self.case.steps if not isinstance(step, Ask))
        days = [said.at for said in writes if said.at and mentions_any(said.text, choices)]
        return days and days + [item.at for item in holding(self.shown, choices) if item.at]

    def _answer_faults(self) -> Iterator[Fault]:
        if self.seen.answer is None:
            return
        text = self.seen.answer.text
        for choices in [self.ask.reply] if self.ask.reply else self.needs:
            if not mentions_any(text, choices):
                yield Fault("answer", f"The answer does not say {quoted(choices)}.")
        for words in self.ask.wrong or self.ask.stale:
            if offers(text, words):
                yield Fault("answer", f'The answer offers "{words}" as current.')

    def _guessed(self) -> bool:
        supported = all(holding(self.retrieval.items, choices) for choices in self.needs)
        return bool(self.seen.answer) and not supported and not any(self._answer_faults())
