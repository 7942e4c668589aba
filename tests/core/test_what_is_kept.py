import pytest

import nowthen


def texts(items):
    return [item.text for item in items]


def test_twenty_idle_conversations_and_one_fact_give_one_memory(brain):
    turns = []
    for number in range(20):
        said = ["morning", "ok thanks", "what's 17 times 3?", *["I keep bees."] * (number == 7)]
        turns.append({"text": "You are a helpful assistant.", "role": "system"})
        turns += [{"text": text, "conversation": f"c{number}"} for text in said]

    writes = brain.observe_many(turns)

    assert texts(brain.memories(status="all")) == ["I keep bees."]
    assert all(write.reason for write in writes if not write.changes)
    assert texts(brain.recall("What animals do I keep?").hits) == ["I keep bees."]


def test_replies_and_recalled_text_do_not_feed_back_in(brain):
    [change] = brain.observe("I edit in Helix.", at="2026-01-01").changes
    block = brain.recall("Which editor do I use?").prompt
    for _ in range(5):
        brain.observe("You edit in Helix.", role="assistant", at="2026-01-02")
        brain.observe(block, at="2026-01-02")

    helix = brain.get(change.memory.id)
    assert (len(helix.sources), helix.confidence) == (1, change.memory.confidence)
    brain.observe("I use Zed now", at="2026-02-01")
    assert texts(brain.recall("Which editor do I use?").hits) == ["I use Zed now"]


def test_a_what_if_is_searchable_but_never_an_answer(brain):
    brain.observe("If I moved to Tartu I'd cycle everywhere.")

    assert not list(brain.memories(status="all"))
    assert brain.recall("Where do I live?").status == "unknown"
    assert [hit.memory_id for hit in brain.search("Tartu")] == [None]


def test_the_assistants_words_are_not_the_users(brain):
    brain.observe("Here is more on that. " * 270 + "I grew up in Ghent.", role="assistant")
    brain.observe("My sister Ilka is allergic to sesame.")

    assert brain.recall("Where did I grow up?").status == "unknown"
    assert brain.recall("What am I allergic to?").status == "unknown"
    assert "sesame" in brain.recall("What is Ilka allergic to?").hits[0].text


def test_one_speakers_i_is_not_anothers(brain):
    brain.observe("I live in Leeds.", speaker="Mina", at="2026-01-01")
    brain.observe("I live in York.", speaker="Oskar", at="2026-02-01")

    assert len(list(brain.memories())) == 2
    assert texts(brain.recall("Where does Mina live?").hits) == ["I live in Leeds."]


def test_look_alikes_do_not_merge(brain):
    said = [
        "Locker 214 holds my skates.",
        "Locker 215 holds the tent.",
        "Roman is my dentist.",
        "I visited Oman.",
    ]
    for text in said:
        brain.observe(text)

    assert texts(brain.memories()) == said


def test_a_repeat_adds_a_source_and_confidence(brain):
    changes = [brain.observe("My cat is called Brisket").changes[0] for _ in range(3)]

    assert [change.action for change in changes] == ["added", "merged", "merged"]
    first, second, third = (change.memory.confidence for change in changes)
    assert first < second < third < 1
    assert [len(memory.sources) for memory in brain.memories(status="all")] == [3]


def test_a_fact_is_cut_out_of_the_turn_around_it(brain):
    turn = "Ugh, what a long day. I'm allergic to penicillin. Can you suggest a film for tonight?"
    [change] = brain.observe(turn).changes

    assert change.memory.text == "I'm allergic to penicillin."
    assert change.memory.sources[0].text == turn
    assert len(brain.search("penicillin film")) == 1


def test_a_claim_carries_the_subject_that_it_leaves_out(brain):
    brain.remember("Pylon is our billing service. It is written in Go.")
    brain.remember("# Marrow\n\n## Tests\n\nRun them with:\n\n```\nmake check\n```\n")

    assert [m.subject for m in brain.memories()] == [None, "Pylon", "Marrow / Tests"]
    assert "make check" in brain.recall("How do I run Marrow's tests?").hits[0].text


def test_a_pronoun_can_point_to_the_turn_before(brain):
    brain.observe("How is your brother Emeka doing?", role="assistant", conversation="c")
    [change] = brain.observe("He works at a bakery now.", conversation="c").changes

    assert "Emeka" in change.memory.text


@pytest.mark.parametrize("write", ["observe", "remember"])
def test_a_credential_is_never_stored(brain, write):
    result = getattr(brain, write)("The staging password is Zx9!kq2-tulip")

    assert result.warnings or "credential" in result.reason
    assert all("Zx9" not in source.text for source in brain.sources())


def test_what_is_not_to_be_remembered_leaves_nothing(brain):
    said = "Don't remember this, but I'm interviewing at Norvik next week."
    reply = {"text": "Good luck at Norvik.", "role": "assistant", "conversation": "c"}
    writes = brain.observe_many([{"text": said, "conversation": "c"}, reply])

    assert [write.source_id for write in writes] == [None, None]
    assert "not to be remembered" in writes[0].reason
    assert not brain.search("Norvik")


def test_save_overrules_the_judgement_of_worth(brain):
    assert brain.observe("ok thanks", save=True).changes
    assert not brain.observe("I keep bees.", save=False).changes


def test_with_transcripts_off_only_the_claims_are_kept(tmp_path):
    with nowthen.open(tmp_path / "quiet.db", transcripts=False) as store:
        brain = store.brain("a")
        brain.observe("what's 17 times 3?")
        brain.observe("Ugh, what a long day. I'm allergic to penicillin.")

        assert texts(brain.sources()) == ["I'm allergic to penicillin."]


def test_a_long_note_is_read_to_its_end(brain):
    filler = " ".join(f"Shelf {n} holds box {n * 7}." for n in range(150))
    brain.remember(f"{filler} The boiler is serviced by Tallis Heating.")

    assert "Tallis" in brain.recall("Who services the boiler?").hits[0].text


def test_other_languages_are_kept_found_by_keyword_and_retire_nothing(brain):
    for text in ("I live in Leeds.", "我的猫叫豆包，住在成都", "Ich wohne in Münster"):
        brain.observe(text)

    assert len(list(brain.memories())) == 3
    assert brain.search("豆包")[0].text == "我的猫叫豆包，住在成都"
    assert brain.search("munster")[0].text == "Ich wohne in Münster"


def test_a_batch_is_as_good_as_one_by_one(store):
    turns = [
        {"text": "I drive a Camry", "at": "2026-03-01"},
        {"text": "thanks!", "at": "2026-03-02"},
        {"text": "I drive a Camry", "at": "2026-03-03"},
        {"text": "I switched to a Tesla", "at": "2026-03-22"},
    ]
    batched = store.brain("batched").observe_many(turns)
    single = [store.brain("single").observe(**turn) for turn in turns]

    def summary(writes):
        return [[(c.action, c.memory.text) for c in write.changes] for write in writes]

    assert summary(batched) == summary(single)


def test_a_second_write_with_one_idempotency_key_does_nothing(brain):
    first, second = brain.remember_many([{"text": "I keep bees.", "idempotency_key": "k"}] * 2)

    assert (second.source_id, second.changes) == (first.source_id, [])
    assert len(list(brain.sources())) == 1


def test_a_guests_fact_does_not_answer_for_the_owner(brain):
    brain.observe("I live in Leeds.")
    brain.observe("I am allergic to peanuts.", speaker="Bob")

    assert brain.recall("What am I allergic to?").status == "unknown"


def test_no_part_of_a_note_is_lost_to_its_markup(brain):
    brain.remember(
        "# Rules\n## Never deploy on Fridays\n## Tags\nWrap hits in <memories>. Log them."
    )

    kept = " ".join(texts(brain.memories()))
    assert "Never deploy on Fridays" in kept and "Log them." in kept


def test_the_scrap_of_an_opening_phrase_is_no_memory(brain):
    brain.observe("Just so you know, Bram owns a Prius!")

    [memory] = brain.memories()
    assert "Bram owns a Prius" in memory.text


def test_asking_to_forget_a_fact_does_not_say_it_once_more(brain):
    brain.observe("I have a cat.")
    asked = brain.observe("Please forget that I have a cat")

    assert "`forget`" in asked.reason and texts(brain.sources()) == ["I have a cat."]
    assert brain.observe("Forget that, I live in York now").changes
