from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nowthen.reading import dates, effect
from nowthen.recall.question import read_question

NOW = datetime(2026, 5, 20, 15, tzinfo=UTC)  # A Wednesday.


def days(period):
    return f"{period.start:%Y-%m-%d} {period.end:%Y-%m-%d}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("on 2025-03-04", "2025-03-04 2025-03-05"),
        ("on 25/04/2026", "2026-04-25 2026-04-26"),
        ("I left on the 2nd of December", "2025-12-02 2025-12-03"),
        ("I will leave on Dec. 2nd", "2026-12-02 2026-12-03"),
        ("on 9 August last year", "2025-08-09 2025-08-10"),
        ("I was born on 29 February", "2024-02-29 2024-03-01"),
        ("it was in early March", "2026-03-01 2026-03-11"),
        ("last May", "2025-05-01 2025-06-01"),
        ("in summer 2025", "2025-06-01 2025-09-01"),
        ("last Christmas", "2025-12-25 2025-12-26"),
        ("back in 2014", "2014-01-01 2015-01-01"),
        ("yesterday", "2026-05-19 2026-05-20"),
        ("last week", "2026-05-11 2026-05-18"),
        ("in the past week", "2026-05-13 2026-05-21"),
        ("next month", "2026-06-01 2026-07-01"),
        ("three days ago", "2026-05-17 2026-05-18"),
        ("it is agreed: in two weeks it drops", "2026-06-03 2026-06-04"),
        ("we met on Friday", "2026-05-15 2026-05-16"),
        ("next Monday", "2026-05-25 2026-05-26"),
    ],
)
def test_a_date_is_read_as_a_period(text, expected):
    assert [days(dated.period) for dated in dates.find(text, NOW)] == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "I may go",
        "wait a second",
        "it runs on port 8080",
        "Python 3.12.1 and 2000 IU",
        "we march at dawn",
        "My friend June called",
        "I swim on Mondays",
        "I built it in two weeks",
        "on 03/04/2026",
        "on 31 February",
    ],
)
def test_no_date_is_found_where_there_is_none_or_it_is_ambiguous(text):
    assert dates.find(text, NOW) == []


WORDS = "in on last next the 0 31 999 May Feb 2026 1900 years ago from to Friday 3rd / - ,".split()


@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join))
def test_any_jumble_of_date_words_gives_periods_that_run_forwards(text):
    assert all(dated.period.start < dated.period.end for dated in dates.find(text, NOW))
    assert effect.timing(text, NOW).valid_from <= effect.timing(text, NOW).attested_at


@pytest.mark.parametrize(
    ("text", "valid_from"),
    [
        ("From 10 September, use pnpm.", "2026-09-10"),
        ("I moved last week.", "2026-05-11"),
        ("I start at Norvik on June 8th.", "2026-06-08"),
        ("The launch is on 19 November.", "2026-05-20"),
        ("We moved the launch to 19 November.", "2026-05-20"),
        ("My rent went up from 1900 to 2100.", "2026-05-20"),
        ("The movie opens on 19 November.", "2026-05-20"),
        ("I'm away from 3 June to 9 June.", "2026-05-20"),
    ],
)
def test_a_claim_holds_from_when_it_was_said_unless_it_dates_the_change(text, valid_from):
    assert effect.timing(text, NOW).valid_from.date().isoformat() == valid_from


def test_a_heading_dates_a_note_and_a_sentence_does_not():
    said_at, _ = effect.heading_date("Maintainer note, September 10: use pnpm.", NOW)

    assert said_at.date().isoformat() == "2026-09-10"
    assert effect.heading_date("The launch is on 3 May: bring a coat.", NOW) is None
    assert effect.heading_date("Ana's birthday 3 May\nTeo's birthday 9 June", NOW) is None


@pytest.mark.parametrize(
    ("text", "mode", "plain"),
    [
        ("What did I drive in early March?", "period", "What did I drive?"),
        ("What's my dose today?", "now", "What's my dose?"),
        ("Who was my old dentist?", "before", "Who was my old dentist?"),
        ("What did I drive, last year?", "period", "What did I drive?"),
        ("What did I say earlier about my car?", "now", "What did I say about my car?"),
        ("Which tool is used to build it?", "now", "Which tool is used to build it?"),
        ("How old is Teo?", "now", "How old is Teo?"),
        ("What do I take before bed?", "now", "What do I take before bed?"),
        ("What was it originally called?", "first", "What was it originally called?"),
    ],
)
def test_a_question_says_which_time_it_is_about(text, mode, plain):
    question = read_question(text, NOW, None)

    assert (question.mode, question.plain) == (mode, plain)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Where was I between August 11 and August 15 2023?", "2023-08-11 2023-08-16"),
        ("Where was I from November to February?", "2025-11-01 2026-03-01"),
    ],
)
def test_the_start_of_a_range_takes_its_year_from_the_end(text, expected):
    assert days(read_question(text, NOW, None).period) == expected
