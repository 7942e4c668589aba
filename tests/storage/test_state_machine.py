"""A real store against a list: whatever is done, in any order, they tell the same history."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count, groupby, pairwise

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import nowthen

SCOPES = ["global", "task"]
words, days = st.sampled_from(["red", "green", "blue"]), st.integers(0, 6)
names = count()


def day(number):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number)


@dataclass(eq=False)
class Said:
    word: str
    day: int
    source: str
    value: object  # Shared by repeats, until the last of them is forgotten.
    forgotten: bool = False
    corrected: bool = False


class Model:
    """One key in one scope. Each thing said holds until something else is said."""

    def __init__(self):
        self.said = []

    def say(self, word, when, source):
        repeats = (s.value for s in self.said if s.word == word and not s.forgotten)
        self.said.append(Said(word, when, source, next(repeats, object())))

    def forget(self, sources):
        for said in self.said:
            said.forgotten |= said.source in sources
        if all(said.forgotten for said in self.said):
            self.said = []

    def memories(self):
        """The text, start, end and sources of each."""
        ordered = sorted((s for s in self.said if not s.corrected), key=lambda said: said.day)
        runs = [list(run) for _, run in groupby(ordered, key=lambda said: said.value)]
        return {
            (kept[0].word, day(kept[0].day), after and day(after[0].day), sources_of(kept))
            for run, after in pairwise([*runs, None])
            if (kept := [said for said in run if not said.forgotten])
        }


def sources_of(said):
    return frozenset(one.source for one in said)


class Machine(RuleBasedStateMachine):
    def __init__(self, store, other):
        super().__init__()
        name = f"brain {next(names)}"
        self.brain, self.watcher = store.brain(name), other.brain(name)
        self.models = {scope: Model() for scope in SCOPES}
        self.memories = []

    @rule(word=words, when=days, scope=st.sampled_from([*SCOPES, "global"]))
    def remember(self, word, when, scope):
        written = self.brain.remember(word, key="colour", at=day(when), scope=scope)
        self.models[scope].say(word, when, written.source_id)

    @rule(batch=st.lists(st.tuples(words, days), min_size=2, max_size=4))
    def remember_many(self, batch):
        notes = [{"text": word, "key": "colour", "at": day(when)} for word, when in batch]
        for (word, when), written in zip(batch, self.brain.remember_many(notes), strict=True):
            self.models["global"].say(word, when, written.source_id)

    @precondition(lambda self: self.memories)
    @rule(place=st.integers(0, 9), whole=st.booleans())
    def forget(self, place, whole):
        memory = self.memories[place % len(self.memories)]
        sources = [source.id for source in memory.sources[: None if whole else 1]]
        self.brain.forget(**{"id": memory.id} if whole else {"source_id": sources[0]})
        self.models[memory.scope].forget(sources)

    @precondition(lambda self: self.memories)
    @rule(place=st.integers(0, 9), word=words)
    def edit(self, place, word):
        memory = self.memories[place % len(self.memories)]
        model = self.models[memory.scope]
        old, *others = [said for said in model.said if day(said.day) == memory.valid_from]
        if others or len(memory.sources) > 1 or old.corrected or word == old.word:
            return  # The model knows only the correction of a thing said once, alone on its day.
        known = {source.id for source in self.brain.sources()}
        self.brain.edit(memory.id, word)
        [source] = {source.id for source in self.brain.sources()} - known
        old.corrected = True
        model.say(word, old.day, source)

    @precondition(lambda self: len(self.memories) > 6)
    @rule()
    def erase(self):
        self.brain.erase()
        self.models = {scope: Model() for scope in SCOPES}

    @invariant()
    def the_history_is_the_models(self):
        self.memories = list(self.brain.memories(status="all"))
        for scope, model in self.models.items():
            assert model.memories() == {
                (m.text, m.valid_from, m.valid_to, frozenset(source.id for source in m.sources))
                for m in self.memories
                if m.scope == scope and m.status != "retracted"
            }

    @invariant()
    def another_stores_index_finds_what_held(self):
        held = [
            text
            for text, start, end, _ in self.models["global"].memories()
            if start <= day(3) and (end is None or day(3) < end)
        ]
        assert [hit.text for hit in self.watcher.search("colour", as_of=day(3))] == held


def test_a_store_tells_the_same_history_as_a_simple_model(store, location):
    with nowthen.open(location) as other:
        run_state_machine_as_test(
            lambda: Machine(store, other),
            settings=settings(phases=[Phase.generate], max_examples=12, stateful_step_count=14),
        )


def test_a_value_that_arrives_late_is_ended_by_the_correction_of_its_successor(brain):
    wrong = brain.remember("green", key="colour", at=day(2)).changes[0].memory
    brain.edit(wrong.id, "blue")

    brain.remember("red", key="colour", at=day(1))

    assert [memory.text for memory in brain.memories()] == ["blue"]
