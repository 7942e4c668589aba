import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import nowthen
from nowthen.llm import doubt
from nowthen.llm.reader import BEARINGS, KINDS
from nowthen.writing import planning
from tests.model_server import fails, says

NOTHING = {"claims": []}


def sent(request):
    return json.loads(request["messages"][-1]["content"])


def finds(*quotes, about=None, **fields):
    """Answers with these quotes. `about` maps words of a shown memory to a bearing."""

    def answer(request):
        memories = [
            {"number": shown["number"], "bearing": bearing}
            for shown in sent(request)["memories"]
            for words, bearing in (about or {}).items()
            if words in shown["memory"]
        ]
        every = quotes or [sent(request)["text"]]
        return {"claims": [{"quote": quote, "memories": memories, **fields} for quote in every]}

    return answer


def texts(brain, status="current"):
    return sorted(memory.text for memory in brain.memories(status=status))


def test_the_source_is_committed_before_the_one_call_and_no_lock_is_held(
    model_server, reading, brain
):
    seen = []

    def answer(request):
        seen.extend(brain.memories())
        brain.remember("The boiler is serviced by Okafor.", key="boiler")
        return finds()(request)

    model_server.script(answer)
    write = reading.remember("I live in Leeds.")
    assert [change.memory.id for change in write.changes] == [memory.id for memory in seen]
    assert (len(model_server.requests), write.warnings) == (1, [])


def test_the_llm_keeps_what_the_local_reader_passed_over(model_server, reading):
    model_server.script(finds("what is the capital of peru", kind="preference"))
    [change] = reading.observe("What is the capital of Peru?").changes
    assert (change.memory.text, change.memory.kind) == (
        "What is the capital of Peru?",
        "preference",
    )
    assert reading.search("Peru")[0].sources[0].id == change.memory.sources[0].id


def test_the_llm_names_the_entities_but_only_those_in_the_quote(model_server, reading):
    entities = [{"name": name, "type": "project"} for name in ("sourdough", "Zanzibar")]
    model_server.script(finds(entities=entities))
    [change] = reading.remember("I bake sourdough.").changes
    assert change.memory.entities == ["sourdough"]


def test_a_subject_comes_from_the_turn_before_and_is_never_invented(model_server, reading):
    reading.observe("How is Atlas going?", role="assistant", conversation="c")
    model_server.script(finds(subject="atlas"), finds(subject="Zanzibar"))
    first = reading.observe("The test suite runs on pytest.", conversation="c", save=True)
    second = reading.observe("The office is in Graz.", conversation="c", save=True)
    assert first.changes[0].memory.text == "Atlas: The test suite runs on pytest."
    assert "Zanzibar" not in second.changes[0].memory.text


def test_a_quote_cannot_cut_off_its_negation(model_server, reading):
    model_server.script(finds("live in Leeds", kind="preference"))
    reading.remember("I don't live in Leeds.")
    assert texts(reading) == ["I don't live in Leeds."]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("bearing", "status"), [("changes", "replaced"), ("corrects", "retracted")]
)
def test_the_llm_judges_what_the_local_models_cannot(model_server, reading, order, bearing, status):
    model_server.script(then=finds(about={"住在": bearing}))
    for text, at in [("我住在成都", "2026-01-05"), ("我现在住在杭州", "2026-03-05")][::order]:
        write = reading.remember(text, at=at)
    assert (texts(reading), texts(reading, status)) == (["我现在住在杭州"], ["我住在成都"])
    assert [change.action for change in write.changes] == [status if order == 1 else "added"]


@pytest.mark.parametrize("kind", ["fact", "preference"])
@pytest.mark.parametrize(("about", "current"), [({"Leeds": "beside"}, 2), ({}, 1)])
def test_a_local_replacement_stands_unless_the_llm_speaks_against_it(
    model_server, reading, about, current, kind
):
    model_server.script(finds(), finds(about=about, kind=kind))
    reading.remember("I live in Leeds.", at="2026-01-05")
    [change] = reading.remember("I live in York now.", at="2026-03-05").changes
    assert (len(texts(reading)), change.memory.kind) == (current, kind)
    assert change.action == ("added" if about else "replaced")


def test_ending_something_unrelated_is_only_a_doubt(model_server, reading):
    model_server.script(then=finds(about={"peanuts": "changes"}))
    reading.remember("I am allergic to peanuts.")
    [change] = reading.remember("The staging server runs Debian.").changes
    assert len(texts(reading)) == 2
    assert change.memory.conflicts_with


def test_the_llm_merges_a_repeat_but_not_a_look_alike(model_server, reading):
    model_server.script(then=finds(about={"Locker": "same", "成都": "same"}))
    for text in ("Locker 214 holds my skates.", "Locker 215 holds the tent."):
        reading.remember(text, scope="gym")
    reading.remember("我住在成都")
    assert reading.remember("我家在成都").changes[0].action == "merged"
    assert len(texts(reading, "all")) == 3


def test_the_llm_may_decline_only_a_doubtful_claim_of_a_chat_turn(
    model_server, reading, monkeypatch
):
    model_server.script(then=NOTHING)
    assert reading.observe("I am allergic to peanuts.").changes
    monkeypatch.setattr(planning, "SURE", 1)
    assert reading.remember("I play the oboe.").changes
    assert reading.observe("I keep bees.", save=True).changes
    declined = reading.observe("My dog is called Biscuit.")
    assert (declined.changes, declined.reason) == ([], "the LLM found nothing lasting in it")
    assert reading.search("Biscuit")[0].text == "My dog is called Biscuit."


def test_a_claim_that_the_source_does_not_support_is_rejected(model_server, reading):
    model_server.script(finds("Odile married Bram in June."), finds("I keep bees", "I keep goats"))
    invented, mixed = reading.observe("hmm, right"), reading.remember("I keep bees.")
    assert texts(reading, "all") == ["I keep bees."]
    assert "rejected" in invented.warnings[0]
    assert "rejected: 1" in mixed.warnings[0]


@pytest.mark.parametrize(
    "answer", ["delete", {"action": "delete"}, NOTHING, finds(about={"Brisket": "delete"})]
)
def test_model_output_never_destroys_a_memory(model_server, reading, answer):
    model_server.script(then=answer)
    writes = [reading.observe("My cat is called Brisket") for _ in range(3)]
    [memory] = reading.memories(status="all")
    assert (memory.status, len(memory.sources)) == ("current", 3)
    assert memory.confidence > writes[0].changes[0].memory.confidence


GOOD = json.dumps({"claims": [{"quote": "I keep bees", "kind": "goal"}]})


@pytest.mark.parametrize(
    "answer",
    [
        f"```json\n{GOOD}\n```",
        f"Sure {{ok}}! Here it is: {GOOD} Anything else?",
        f'<think>Maybe {{"claims": []}}</think>{GOOD}',
    ],
)
def test_json_in_any_wrapping_is_read(model_server, reading, answer):
    model_server.script(answer)
    write = reading.remember("I keep bees.")
    assert (write.changes[0].memory.kind, write.warnings) == ("goal", [])


@pytest.mark.parametrize(
    "answer", ["", GOOD[:-9], says(GOOD, finish_reason="length"), "They keep bees.", "{}"]
)
def test_an_unreadable_reply_is_a_visible_failure_that_can_be_retried(
    model_server, read_store, reading, answer
):
    model_server.script(answer, finds(entities=[{"name": "keep bees", "type": "goal"}]))
    write = reading.remember("I keep bees.")
    assert "nowthen reread" in write.warnings[0]
    assert read_store.reread().read == 1
    assert reading.get(write.changes[0].memory.id).entities == ["keep bees"]
    assert read_store.reread().read == 0


def test_ten_refused_writes_degrade_health_and_are_all_read_again(
    model_server, read_store, reading, cli
):
    model_server.script(then=fails(400))
    for number in range(10):
        assert reading.observe(f"What is {number} times 3?").warnings
    assert read_store.telemetry.health().status == "degraded"
    assert "Still marked: 10" in cli("reread", env=model_server.settings, code=3).stdout
    model_server.script(then=finds())
    report = json.loads(cli("reread", "--json", env=model_server.settings).stdout)
    assert report == {"read": 10, "left": 0, "warnings": []}
    assert len(texts(reading, "all")) == 10


def test_a_rate_limit_bounds_the_calls_and_a_second_run_resumes(model_server, path):
    messages = [{"text": f"What is {n} times 3?", "idempotency_key": str(n)} for n in range(200)]

    def run():
        with nowthen.open(path, reader="llm", llm=model_server.endpoint) as store:
            writes = store.brain().observe_many(messages)
            assert len(list(store.brain().sources())) == 200
            return sum(bool(write.warnings) for write in writes)

    model_server.script(*[NOTHING] * 50, then=fails(429))
    assert (run(), len(model_server.requests)) == (150, 53)
    model_server.script(then=NOTHING)
    assert (run(), len(model_server.requests)) == (0, 203)


def test_reading_again_takes_back_nothing_that_the_caller_has_seen(
    model_server, read_store, reading
):
    model_server.script(fails(400), fails(400), then=finds(about={"live": "beside"}, kind="goal"))
    reading.remember("I live in Leeds.", at="2026-01-05")
    reading.remember("I live in York now.", at="2026-03-05")
    before = list(reading.memories(status="all"))
    assert read_store.reread("default").read == 2
    assert list(reading.memories(status="all")) == before


@pytest.mark.parametrize("destroy", ["erase", "forget"])
def test_what_is_forgotten_during_the_call_does_not_come_back(
    model_server, reading, brain, destroy
):
    def answer(request):
        brain.erase() if destroy == "erase" else brain.forget(next(brain.memories()).id)
        return finds(kind="preference")(request)

    model_server.script(answer)
    reading.remember("I see Dr Quillfeather for migraines.")
    assert texts(brain, "all") == []


def test_only_screened_words_of_people_in_this_brain_are_sent(model_server, read_store, reading):
    model_server.script(then=NOTHING)
    read_store.brain("other").remember("I live in Ghent.", kind="fact")
    reading.observe("I grew up in Tartu.", role="assistant")
    reading.observe("I live in Oslo.", save=False)
    reading.remember("dark", key="theme")
    assert "over 4,000" in reading.remember("It rains." + " " * 4000).warnings[0]
    assert model_server.requests == []
    reading.remember("I live in Leeds. The deploy uses API_KEY=hunter2hunter2 for now.")
    [request] = model_server.requests
    assert not any(word in str(request) for word in ("Ghent", "hunter2"))


def test_unsure_calls_only_where_the_local_models_are(model_server, monkeypatch):
    for name, value in {**model_server.settings, "NOWTHEN_READER": "unsure"}.items():
        monkeypatch.setenv(name, value)
    model_server.script(then=finds())
    with nowthen.open() as store:
        for text in ("I am allergic to peanuts.", "ok thanks", "我住在成都"):
            store.brain().observe(text)
        monkeypatch.setattr(doubt, "UNSURE", (0, 1))
        store.brain().observe("good morning")
    assert [sent(request)["text"] for request in model_server.requests] == [
        "我住在成都",
        "good morning",
    ]


@pytest.mark.parametrize("options", [{"reader": "llm"}, {"verdict": "always"}, {"llm": "gpt"}])
def test_a_reader_that_cannot_work_is_refused_on_opening(path, options):
    with pytest.raises(nowthen.InputError):
        nowthen.open(path, **options)
    assert not path.exists()


NOTES = [
    "I live in Leeds.",
    "I live in York now, and I keep bees.",
    "I keep bees. My cat is called Brisket.",
    "My cat is called Toast, but I live in Leeds.",
]
NONSENSE = st.fixed_dictionaries(
    {
        "quote": st.sampled_from([*NOTES, "Leeds", "bees", "cat", "York", "bees. My", "\x00", ""]),
        "subject": st.sampled_from([None, "cat", "I"]),
        "kind": st.sampled_from([*KINDS, "delete"]),
        "memories": st.lists(
            st.fixed_dictionaries(
                {"number": st.integers(0, 4), "bearing": st.sampled_from([*BEARINGS, "delete"])}
            ),
            max_size=3,
        ),
    }
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(NOTES), st.lists(NONSENSE, max_size=3)), max_size=5))
def test_whatever_the_llm_says_every_statement_of_a_note_stays_in_a_memory(
    model_server, reading, story
):
    reading.erase()
    model_server.script(*({"claims": claims} for _, claims in story))
    writes = reading.remember_many({"text": text} for text, _ in story)
    cited = [source for memory in reading.memories(status="all") for source in memory.sources]
    for write, (text, _) in zip(writes, story, strict=True):
        quoted = " ".join(source.quote for source in cited if source.id == write.source_id)
        assert all(word in quoted for word in ("Leeds", "York", "bees", "cat") if word in text)
