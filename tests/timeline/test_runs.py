from datetime import UTC, datetime, timedelta
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from nowthen.claims import Claim
from nowthen.timeline import fading
from nowthen.timeline.runs import Timeline, link, status

VALUES = range(4)
histories = st.dictionaries(st.integers(0, 40), st.sampled_from(VALUES), min_size=1, max_size=9)


def day(number):
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)


def claims_in(arrival):
    """By the day that each was said. `arrival` lists (day, value)."""
    return {
        when: Claim(
            text="",
            said_at=day(when),
            valid_from=day(when),
            attested_at=day(when),
            number=number,
            source=number,
            value=value,
        )
        for number, (when, value) in enumerate(arrival)
    }


def memories(arrival, judgements):
    claims = claims_in(arrival)
    links = [link(kind, claims[a], claims[b], began=day(a)) for (a, b), kind in judgements.items()]
    timeline = Timeline(claims.values(), links)
    return sorted(
        (
            run.value,
            run.valid_from,
            [c.said_at for c in held],
            run.valid_to,
            run.retracted,
            run.confidence,
        )
        for value in VALUES
        for run, held in timeline.runs(value)
    )


def differing(said):
    return [(a, b) for a, b in combinations(sorted(said), 2) if said[a] != said[b]]


@given(histories, st.data())
def test_given_the_same_judgements_the_order_of_arrival_changes_nothing(said, data):
    kinds = st.sampled_from([None, "replaces", "retracts", "conflict"])
    judgements = {pair: kind for pair in differing(said) if (kind := data.draw(kinds))}
    shuffled = data.draw(st.permutations(sorted(said.items())))

    assert memories(shuffled, judgements) == memories(sorted(said.items()), judgements)


@given(histories, st.integers(0, 45))
def test_of_rival_values_exactly_the_last_one_said_holds(said, asked):
    found = memories(said.items(), dict.fromkeys(differing(said), "replaces"))

    holding = [m[0] for m in found if status(m[1], m[3], m[4], day(asked)) == "current"]

    assert holding == [said[when] for when in sorted(said) if when <= asked][-1:]


def test_a_conflict_ends_nothing():
    assert [m[3] for m in memories([(0, 0), (5, 1)], {(0, 5): "conflict"})] == [None, None]


def test_a_correction_holds_from_when_the_mistake_began_and_revives_what_that_had_ended():
    leeds, york, denial = memories(
        [(0, 0), (5, 1), (9, 2)], {(0, 5): "replaces", (5, 9): "retracts"}
    )

    assert (leeds[3], york[4], denial[1]) == (None, True, day(5))


def test_an_event_fades_and_a_repeated_or_vital_one_does_not():
    def faded_in_90_days(importance, mentions):
        return fading.has_faded(fading.HALF_LIFE_DAYS["episodic"], importance, mentions, 90)

    assert faded_in_90_days(0.3, 1)
    assert not faded_in_90_days(0.3, 4) and not faded_in_90_days(0.95, 1)
