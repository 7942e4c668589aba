"""The sample data of `nowthen serve --demo`. It is told to a store like any other text."""

from datetime import date, timedelta

from nowthen.brain import Brain, workings
from nowthen.records import Write
from nowthen.server.parameters import recorded
from nowthen.storage import reads, writes
from nowthen.store import Store, shared
from nowthen.timeline.runs import link

BRAIN, PROJECT = "maya", "atlas"

# Days ago, the source's label, and what was said.
LIFE = (
    (540, "first chat", "My name is Maya Lindqvist."),
    (540, "first chat", "I live in Leeds."),
    (535, "chat about work", "I work at Northwind as a data engineer."),
    (520, "dinner plans", "I'm allergic to sesame."),
    (505, "chat about insurance", "I drive a Camry."),
    (470, "birthday ideas", "My sister Ilka lives in Graz."),
    (440, "editor set-up", "I use Vim as my editor."),
    (410, "chat about work", "I prefer Postgres for databases."),
    (380, "vet reminder", "My cat is called Brisket."),
    (350, "health form", "My blood type is B."),
    (320, "chat about the move", "I moved to York."),
    (290, "team notes", "My manager is Priya Raman."),
    (260, "editor set-up", "I switched my editor from Vim to Helix."),
    (230, "morning chat", "I love strong black coffee."),
    (205, "team notes", "I work on Atlas with Tomas."),
    (200, "team notes", "Atlas uses Postgres and Redis."),
    (170, "chat about insurance", "I switched to a Tesla."),
    (140, "health form", "That was a mistake, my blood type has always been O."),
    (110, "holiday photos", "I visited Lisbon with Ilka last week."),
    (95, "vet reminder", "My cat is called Brisket."),
    (60, "chat about the move", "I live in Edinburgh now."),
    (45, "writing feedback", "I prefer short answers with examples."),
    (12, "weekend chat", "I took up bouldering."),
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
    for brain, notes in ((maya, LIFE), (store.brain(PROJECT), CODE)):
        for days, label, text in notes:
            _tell(brain, text, today - timedelta(days), label)
    _plans(maya, today)
    _doubt(maya, today)
    _goals(maya, today)
    for memory in maya.memories():
        if "allergic" in memory.text:
            maya.pin(memory.id)
    for question in QUESTIONS:
        recorded(maya, "recall", maya.recall, question=question)
        recorded(maya, "search", maya.search, query=question)


def _tell(brain: Brain, text: str, day: date, label: str, **more: object) -> Write:
    return recorded(brain, "remember", brain.remember, text=text, at=day, source=label, **more)


def _plans(brain: Brain, today: date) -> None:
    start = today + timedelta(40)
    joining = f"From {start.day} {start:%B %Y} I will be on the Beacon team."
    _tell(brain, joining, today - timedelta(8), "team notes")
    trip = {"day": today - timedelta(5), "label": "trip planning", "scope": "trip:japan"}
    _tell(brain, "Our budget for the Japan trip is 3,000 pounds.", **trip)
    _tell(brain, "I prefer an aisle seat on long flights.", **trip)


def _doubt(brain: Brain, today: date) -> None:
    """The one staged link. Whether the reader is unsure of a pair depends on its weights."""
    [older], [newer] = (
        _tell(brain, text, today - timedelta(days), label).changes for days, label, text in IN_DOUBT
    )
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
