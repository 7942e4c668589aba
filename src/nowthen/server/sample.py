"""The sample data of `nowthen serve --demo`. It is told to a store like any other text."""

from collections.abc import Iterable
from datetime import date, timedelta

from nowthen.brain import Brain, workings
from nowthen.records import Write
from nowthen.server.parameters import recorded
from nowthen.storage import reads, writes
from nowthen.store import Store, shared
from nowthen.timeline.runs import link

BRAIN, PROJECT = "maya", "atlas"

# Days ago, the source's label, and what was said.
BACKGROUND = (
    (540, "first chat", "My name is Maya Lindqvist."),
    (535, "chat about work", "I work at Northwind as a data engineer."),
    (410, "chat about work", "I prefer Postgres for databases."),
    (380, "vet reminder", "My cat is called Brisket."),
    (290, "team notes", "My manager is Priya Raman."),
    (230, "morning chat", "I love strong black coffee."),
    (205, "team notes", "I work on Atlas with Tomas."),
    (200, "team notes", "Atlas uses Postgres and Redis."),
    (110, "holiday photos", "I visited Lisbon with Ilka last week."),
    (95, "vet reminder", "My cat is called Brisket."),
    (45, "writing feedback", "I prefer short answers with examples."),
    (12, "weekend chat", "I took up bouldering."),
)
# Told last, since the browser lists the last recorded first.
HEADLINES = (
    (350, "health form", "My blood type is B."),
    (140, "health form", "That was a mistake, my blood type has always been O."),
    (520, "dinner plans", "I'm allergic to sesame."),
    (470, "birthday ideas", "My sister Ilka lives in Graz."),
    (440, "editor set-up", "I use Vim as my editor."),
    (260, "editor set-up", "I switched my editor from Vim to Helix."),
    (505, "chat about insurance", "I drive a Camry."),
    (170, "chat about insurance", "I switched to a Tesla."),
    (540, "first chat", "I live in Leeds."),
    (320, "chat about the move", "I moved to York."),
    (60, "chat about the move", "I live in Edinburgh now."),
)
CODE = (
    (150, "README.md", "The tests in Atlas are run with npm test."),
    (150, "README.md", "Atlas is deployed on Fly.io."),
    (120, "design review", "Beacon uses Redis for its queue."),
    (35, "release notes", "We moved Atlas to pnpm. Run its tests with pnpm test."),
)
IN_DOUBT = (
    (130, "calendar chat", "My Spanish class is on Tuesday evenings."),
    (18, "planning the week", "I have Spanish class on Thursdays."),
)
QUESTIONS = (
    "Where do I live?",
    "What do I drive?",
    "What am I allergic to?",
    "What is my dog called?",
    "Where does my sister live?",
    "Which editor do I use?",
)


def fill(store: Store) -> None:
    today, maya = shared(store).now().date(), store.brain(BRAIN)
    _tell_all(store.brain(PROJECT), CODE, today)
    _goals(maya, today)
    _plans(maya, today)
    _tell_all(maya, BACKGROUND, today)
    _doubt(maya, today)
    _tell_all(maya, HEADLINES, today)
    for memory in maya.memories():
        if "allergic" in memory.text:
            maya.pin(memory.id)
    for question in QUESTIONS:
        recorded(maya, "recall", maya.recall, question=question)
        recorded(maya, "search", maya.search, query=question)


def _tell(brain: Brain, text: str, day: date, label: str, scope: str | None = None) -> Write:
    return recorded(brain, "remember", brain.remember, text=text, at=day, source=label, scope=scope)


def _tell_all(brain: Brain, notes: Iterable[tuple[int, str, str]], today: date) -> list[Write]:
    return [_tell(brain, text, today - timedelta(days), label) for days, label, text in notes]


def _plans(brain: Brain, today: date) -> None:
    start = today + timedelta(40)
    joining = f"From {start.day} {start:%B %Y} I will be on the Beacon team."
    _tell(brain, joining, today - timedelta(8), "team notes")
    for text in (
        "The budget for Japan is 3,000 pounds.",
        "I prefer an aisle seat on long flights.",
    ):
        _tell(brain, text, today - timedelta(5), "trip planning", scope="trip:japan")


def _doubt(brain: Brain, today: date) -> None:
    """The one staged link. Whether the reader is unsure of a pair depends on its weights."""
    older, newer = (write.changes[0] for write in _tell_all(brain, IN_DOUBT, today))
    if newer.previous:
        brain.undo(newer.memory.id)
    if brain.get(newer.memory.id).conflicts_with:
        return
    with workings(brain).writing() as ledger:
        first, second = reads.claims_by(ledger, "memory", [older.memory.id, newer.memory.id])
        writes.add_links(ledger, [link("conflict", first, second, began=first.valid_from)])


def _goals(brain: Brain, today: date) -> None:
    def ago(days: int) -> date:
        return today - timedelta(days)

    race = brain.goals.add("Run a half marathon", at=ago(180), due=ago(-90), source="running chat")
    brain.goals.update(race.id, note="Up to 14 km on Sundays", at=ago(20), source="running chat")
    brain.goals.add("Learn enough Japanese for the trip", at=ago(30), source="trip planning")
    talk = brain.goals.add("Give a conference talk", at=ago(300), source="chat about work")
    brain.goals.complete(talk.id, note="Gave it in Bristol", at=ago(75), source="chat about work")
