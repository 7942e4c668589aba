import json
import random
from contextlib import suppress

import pytest

import nowthen


def triples(relations):
    return [(r.subject, r.predicate, r.object) for r in relations]


def names(brain, **filters):
    return {entity.name for entity in brain.entities(**filters)}


def test_plain_chat_gives_entities_and_relations_with_their_source(brain):
    written = brain.observe("I live in Leeds.", source="chat 1", at="2026-03-01")
    [relation] = brain.relations("leeds")
    assert triples([relation]) == [("User", "lives_in", "Leeds")]
    assert (relation.source, relation.source_ids) == ("chat 1", [written.source_id])
    assert names(brain, type="place") == {"Leeds"}


@pytest.fixture
def alex(tell):
    tell("Alex prefers Postgres", "Alex=person; Postgres=technology", "Alex>likes>Postgres")
    tell(
        "Alex's project uses Supabase",
        "Alex's project=project; Supabase=technology",
        "Alex's project>uses>Supabase",
    )


def test_two_conversations_join_into_one_graph(brain, alex):
    assert triples(brain.graph.path("Postgres", "supabase")) == [
        ("Alex", "likes", "Postgres"),
        ("Alex", "has", "Alex's project"),
        ("Alex's project", "uses", "Supabase"),
    ]
    near = brain.graph.neighbours("Alex")
    assert [entity.name for entity in near.entities] == ["Alex", "Postgres", "Alex's project"]
    assert len(brain.graph.neighbours("Alex", depth=2).relations) == 3


def test_a_limit_says_how_many_it_left_out_and_leaves_no_loose_ends(brain, alex):
    for part in brain.graph.overview(limit=2), brain.graph.neighbours("Alex", depth=2, limit=2):
        ends = {end for link in part.relations for end in (link.subject, link.object)}
        assert len(part.entities) == 2 and part.omitted > 0
        assert ends <= {entity.name for entity in part.entities}


def test_there_is_no_path_to_a_stranger(brain, alex, tell):
    tell("Oslo is cold", "Oslo=place")
    assert brain.graph.path("Alex", "Oslo") == []


def test_a_relation_ends_when_its_memory_does(brain, tell):
    for day, town in ("2026-01-01", "Leeds"), ("2026-03-01", "York"), ("2026-05-01", "Leeds"):
        tell(f"I live in {town}", f"{town}=place", f"I>lives_in>{town}", key="home", at=day)
    assert [r.object for r in brain.relations()] == ["Leeds"]
    assert [r.object for r in brain.relations(as_of="2026-04-01")] == ["York"]
    assert [
        (r.object, r.valid_from.month, r.valid_to and r.valid_to.month)
        for r in brain.relations(status="all")
    ] == [("Leeds", 1, 3), ("York", 3, 5), ("Leeds", 5, None)]
    assert names(brain, as_of="2026-02-01") == {"User", "Leeds"}


def test_a_second_mention_merges_and_raises_confidence(brain, tell):
    tell("I use Postgres", "Postgres=technology", "I>uses>Postgres")
    before = brain.graph.entity("Postgres")
    tell("we run PostgreSQL", "PostgreSQL=technology", "I>uses>PostgreSQL")
    [after], [relation] = brain.entities(type="technology"), brain.relations()
    assert (after.name, after.aliases, after.mentions) == ("PostgreSQL", ["Postgres"], 2)
    assert before.confidence < after.confidence < 1 and before.importance < after.importance < 1
    assert len(relation.memory_ids) == 2


def test_confidence_falls_with_age_and_with_contradiction(brain, tell):
    tell("I use Helix", "Helix=technology", key="editor", at="2024-01-01")
    fresh, old = (brain.graph.entity("Helix", as_of=day) for day in ("2024-01-01", "2025-06-01"))
    tell("I use Zed", "Zed=technology", key="editor", at="2024-06-01")
    contradicted = brain.graph.entity("Helix", as_of="2025-06-01")
    assert fresh.confidence > old.confidence > contradicted.confidence > 0


def test_what_was_never_true_is_no_entity(brain, tell):
    wrong = tell("I am from Ghent", "Ghent=place", "I>from>Ghent")
    brain.edit(wrong.id, "That was wrong")
    assert "Ghent" not in names(brain)
    assert triples(brain.relations(status="retracted")) == [("User", "from", "Ghent")]


@pytest.mark.parametrize(
    ("one", "other", "entity_type", "count"),
    [
        ("graz", "Graz", "place", 1),
        ("Ilka’s", "Ilka", "person", 1),
        ("Ilka", "Ilka Novak", "person", 1),
        ("Project Heron", "heron", "project", 1),
        ("k8s", "Kubernetes", "technology", 1),
        ("Roman", "Oman", "person", 2),
        ("Locker 214", "Locker 215", "place", 2),
        ("Java", "JavaScript", "technology", 2),
        ("C", "C++", "technology", 2),
        ("York", "York Minster", "place", 2),
        ("Ana Silva", "Ana Costa", "person", 2),
        ("Kube", "Kubernetes", "person", 2),
    ],
)
def test_aliases_merge_and_look_alikes_do_not(brain, tell, one, other, entity_type, count):
    tell("first", f"{one}={entity_type}")
    tell("second", f"{other}={entity_type}")
    assert len(brain.entities()) == count


def test_a_first_name_that_two_people_share_stays_apart(brain, tell):
    tell("all three", "Ana=person; Ana Silva=person; Ana Costa=person")
    assert len(brain.entities()) == 3


def test_a_role_is_the_person_who_was_said_to_have_it(brain, tell):
    tell("my sister lives in graz", "my sister=person; graz=place", "my sister>lives_in>graz")
    tell("My sister is Ilka", "My sister=person; Ilka=person", "My sister>is>Ilka")
    tell("my sister's dog snores", "my sister's dog=person")
    tell("Ilka's dog is Bo", "Ilka's dog=person; Bo=person", "Ilka's dog>is>Bo")
    assert names(brain) == {"User", "Ilka", "graz", "Bo"}
    assert set(triples(brain.relations("my sister"))) == {
        ("User", "knows", "Ilka"),
        ("Ilka", "lives_in", "graz"),
        ("Ilka", "knows", "Bo"),
    }


def test_a_role_that_changes_hands_does_not_merge_its_holders(brain, tell):
    for month, name, food in (1, "Ana", "jazz"), (6, "Bo", "golf"):
        tell(
            f"My boss is {name}",
            f"My boss=person; {name}=person",
            f"My boss>is>{name}",
            key="boss",
            at=f"2026-0{month}-01",
        )
        tell(
            f"My boss likes {food}",
            f"My boss=person; {food}=preference",
            f"My boss>likes>{food}",
            at=f"2026-0{month}-09",
        )
    liking = [triple for triple in triples(brain.relations()) if triple[1] == "likes"]
    assert liking == [("Ana", "likes", "jazz"), ("Bo", "likes", "golf")]
    assert brain.graph.entity("my boss").name == "Bo"


@pytest.mark.parametrize(
    ("role", "holders"), [("my sister", ["Ilka", "Eva"]), ("my friend", ["Tom"])]
)
def test_a_role_that_several_could_have_is_not_guessed(brain, tell, role, holders):
    for name in holders:
        tell(f"{role} {name}", f"{role}=person; {name}=person", f"{role}>is>{name}")
    tell(f"{role} skis", f"{role}=person; skiing=preference", f"{role}>likes>skiing")
    assert triples(brain.relations("skiing")) == [(role, "likes", "skiing")]


def test_each_speaker_has_their_own_i_and_my(brain, tell):
    for speaker in "Ana", "Bo":
        tell(f"{speaker} says", "Oslo=place; my son=person", "I>visited>Oslo", speaker=speaker)
    assert names(brain) == {"Ana", "Bo", "Oslo", "Ana's son", "Bo's son"}
    assert [r.subject for r in brain.relations("Oslo")] == ["Ana", "Bo"]


def test_a_person_with_the_name_of_the_brain_is_its_owner(store, tell):
    alice = store.brain("alice")
    tell("I live in Leeds", "Leeds=place", "I>lives_in>Leeds", into=alice)
    assert alice.graph.entity("alice").name == "User"
    tell("Alice likes tea", "Alice=person; tea=preference", "Alice>likes>tea", into=alice)
    assert {relation.subject for relation in alice.relations()} == {"Alice"}


def test_a_merge_holds_for_later_mentions_until_it_is_split(brain, tell):
    tell("Bob skis", "Bob=person; skiing=preference", "Bob>likes>skiing")
    tell("Robert is here", "Robert=person")
    assert brain.graph.merge("Bob", "Robert").aliases == ["Bob"]
    tell("bob is in Oslo", "bob=person; Oslo=place", "bob>lives_in>Oslo")
    assert {relation.subject for relation in brain.relations()} == {"Robert"}
    assert brain.graph.split("Bob").aliases == []
    assert names(brain, type="person") == {"Bob", "Robert"}


@pytest.mark.parametrize("name", ["Ilka Novak", "Ilka", "my sister"])
def test_splitting_off_one_name_keeps_the_others_together(brain, tell, name):
    tell("my sister Ilka", "my sister=person; Ilka=person", "my sister>is>Ilka")
    tell("Ilka Novak", "Ilka Novak=person")
    apart = brain.graph.split(name)
    assert (apart.name, apart.aliases) == (name, [])
    rest = {"Ilka Novak", "Ilka", "my sister"} - {name}
    assert len({brain.graph.entity(other).name for other in rest}) == 1


def test_a_merge_and_a_statement_that_point_at_each_other_give_one_entity(brain, tell):
    tell("one", "Atlas=project; my project=project")
    brain.graph.merge("Atlas", "my project")
    tell("two", "Atlas=project; my project=project", "my project>is>Atlas")
    assert len(brain.entities(type="project")) == 1


def test_forgetting_leaves_no_trace_of_a_name_even_after_a_merge(brain, tell, path):
    doctor = tell("I see Dr Quillfeather", "Dr Quillfeather=person", "I>knows>Dr Quillfeather")
    tell("Sam is kind", "Sam=person")
    brain.graph.merge("Sam", "Dr Quillfeather")
    assert "Quillfeather" in brain.profile().text
    brain.forget(doctor.id)
    assert names(brain) == {"Sam"} and brain.relations(status="all") == []
    assert not any(b"quillf" in f.read_bytes().lower() for f in path.parent.glob("memory.db*"))


def test_nothing_crosses_brains_or_sibling_scopes(store, brain, tell):
    tell("Heron uses Redis", "Heron=project; Redis=technology", "Heron>uses>Redis", scope="task:1")
    other = store.brain("other")
    assert names(brain) == names(brain, scope="task:1") == {"Heron", "Redis"}
    assert brain.entities(scope="task:2") == other.entities() == other.relations() == []
    assert other.profile().text == other.briefing().prompt == ""


def test_exports_keep_a_hostile_name_as_text(brain, tell):
    name = 'x"] %%{init} <b>\nend'
    tell("odd", f"{name}=project")
    tell("Heron uses Redis", "Heron=project; Redis=technology", "Heron>uses>Redis")
    whole = brain.graph.overview()
    lines = whole.to_mermaid().splitlines()
    assert len(lines) == 5 and lines[-1].count('-->|"uses"|') == 1
    assert all(line.count('"') == 2 and not {"%", "<", "{"} & set(line) for line in lines[1:])
    assert json.loads(whole.to_json())["relations"][0]["object"] == "Redis"


def test_bad_requests_say_what_is_wrong(brain, alex):
    with pytest.raises(nowthen.NotFoundError, match="no entity 'Nobody'"):
        brain.graph.merge("Nobody", "Alex")
    for call in (
        lambda: brain.graph.split("Alex"),
        lambda: brain.graph.neighbours("Alex", depth=0),
        lambda: brain.graph.path("Alex", None),
        lambda: brain.entities(type="animal"),
        lambda: brain.relations(as_of="banana"),
    ):
        with pytest.raises(nowthen.InputError):
            call()


@pytest.mark.only("postgres")
def test_the_graph_goals_and_summaries_work_on_postgres(brain, tell):
    tell("My sister Ilka", "My sister=person; Ilka=person; Bo=person", "My sister>is>Ilka")
    brain.graph.merge("Bo", "Ilka")
    brain.goals.complete(brain.goals.add("Swim", at="2020-01-01").id, at="2020-02-01")
    assert triples(brain.graph.neighbours("Bo").relations) == [("User", "knows", "Ilka")]
    assert len(brain.briefing("ilka").hits) == len(brain.profile().lines) == 1
    assert len(brain.expire(365).memories) == 2


@pytest.mark.parametrize("seed", range(3))
def test_a_graph_that_was_kept_up_to_date_equals_one_read_afresh(brain, location, seed):
    chance = random.Random(seed)
    people, towns = ["Ana", "Ilka", "Tomas"], ["Leeds", "York", "Graz"]

    def tell():
        text = chance.choice(["I live in {1}.", "My boss is {0}.", "{0} lives in {1}."])
        worded = text.format(chance.choice(people), chance.choice(towns))
        brain.remember(worded, at=f"2026-{chance.randint(1, 9):02}-01")

    def some():
        return chance.choice(list(brain.memories(status="all"))).id

    steps = {
        tell: 10,
        lambda: brain.pin(some()): 3,
        lambda: brain.undo(some()): 3,
        lambda: brain.edit(some(), f"I live in {chance.choice(towns)}."): 2,
        lambda: brain.graph.merge(*chance.sample(people, 2)): 1,
        lambda: brain.goals.add(f"Visit {chance.choice(towns)}"): 1,
        lambda: brain.goals.complete("visit"): 1,
        lambda: (brain.forget(some()), tell()): 1,
    }

    def seen(one):
        return one.entities(as_of="2099"), one.relations(status="all", as_of="2099")

    tell()
    with nowthen.open(location) as watching:  # Another process, which hears of no change.
        for step in chance.choices(list(steps), list(steps.values()), k=40):
            with suppress(nowthen.InputError, nowthen.NotFoundError):
                step()
            with nowthen.open(location) as fresh:
                assert seen(watching.brain()) == seen(fresh.brain())
        assert all(seen(watching.brain()))
