from datetime import UTC

import pytest

from nowthen import InputError
from nowthen.importers import stamps
from tests.importers.samples import as_lines

CLEAN = 'text,date\n"I run a café, in Leeds.",2026-03-25\nI keep bees.,2026-04-03\n'
ROWS = [("2026-03-25", "I run a café, in Leeds."), ("2026-04-03", "I keep bees.")]


def dated(first, second):
    return CLEAN.replace("2026-03-25", first).replace("2026-04-03", second)


AS_SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",2", ";2").replace(",date", ";date").replace('"', ""),
    "tabs": CLEAN.replace(",2", "\t2").replace(",date", "\tdate"),
    "header case": CLEAN.replace("text,date", " TEXT , Created At"),
    "empty rows": CLEAN.replace("\nI keep", "\n\n,\n  \nI keep") + ",\n",
    "title": f"sep=,\nNotes,\nExported on 1 May\n\n{CLEAN}",
    "code fence": f"```csv\n{CLEAN}```\n",
    "repeated header": CLEAN.replace("\nI keep", "\ntext,date\nI keep"),
    "day first": dated("25/03/2026", "03/04/2026"),
    "month first": dated("3/25/26", "4/3/26"),
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_a_table_as_people_save_it_is_the_same_as_a_clean_one(imported, said, way):
    assert not imported("notes.csv", AS_SAVED[way]).problems
    assert said() == ROWS
    assert imported("clean.csv", CLEAN).imported == 0


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026/04/03 14:30", "03.04.2026 14:30", "3 April 2026 at 2:30 pm", "03-Apr-26 14:30:00"),
        *("April 3rd, 2026 2:30 PM", "Fri, 03 Apr 2026 16:30:00 +0200", "2026-04-03T14:30:00.0Z"),
        *(
            "2026/04/03 (Fri) 14:30",
            "2026-4-3 14:30 UTC",
            1775226600,
            1775226600000,
            46115.60416667,
        ),
    ],
)
def test_a_time_is_read_in_any_common_spelling(spelling):
    assert stamps.read(spelling, UTC).astimezone(UTC).isoformat() == "2026-04-03T14:30:00+00:00"


def test_an_ambiguous_date_stops_the_file_until_its_order_is_given(imported, said):
    table = dated("2026-03-25", "03/04/2026")

    with pytest.raises(InputError, match=r"'03/04/2026' \(line 3\).*--day-first"):
        imported("notes.csv", table)
    assert said() == []

    imported("notes.csv", table, day_first=True)
    assert said() == ROWS


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (dated("25/03/2026", "04/13/2026"), "has the day first"),
        ("sku,price\n1,2\n", "no header with a column named text"),
        ('text,date\nI row.,\n"I keep bees.,2026-03-01\nI swim.,\n', "line 3 has a stray"),
        ("text\nЯ живу в Киеве\n".encode("cp1251"), "Save it as UTF-8"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused_whole_with_the_cause(
    imported, said, table, cause
):
    with pytest.raises(InputError, match=cause):
        imported("notes.csv", table)
    assert said() == []


def test_a_bad_row_is_named_and_the_others_land(imported, said):
    table = (
        "text,date,kind,colour\nI row.,soon,,red\nI swim.,,wish\nI run, fast,,,,x\nI keep bees.\n"
    )

    report = imported("notes.csv", table)

    assert said() == [(None, "I keep bees.")]
    assert [p.split(", ", 1)[1][:26] for p in report.problems] == [
        "line 2: 'soon' is not a da",
        "line 3: kind must be one o",
        "line 4: it has more cells ",
    ]
    assert report.warnings[0].endswith("not imported: colour.")


def test_json_lines_take_the_arguments_of_remember_and_observe(imported, brain):
    lines = [
        {"text": "3.12", "key": "python", "scope": "atlas", "at": "2026-03-01", "source": "wiki"},
        {"content": "I keep bees.", "role": "user", "speaker": "Ilka", "at": "2026-03-02"},
        {"id": "c", "date": "2026-03-03", "messages": [{"role": "assistant", "content": "I row."}]},
    ]

    imported("notes.jsonl", as_lines(lines))

    assert brain.get(key="python", scope="atlas").sources[0].label == "wiki"
    turns = [(s.role, s.speaker, s.conversation, s.said_at.day) for s in brain.sources()][1:]
    assert turns == [("user", "Ilka", None, 2), ("assistant", None, "c", 3)]


def test_other_spellings_of_accents_and_spaces_and_a_trailing_comma_are_the_same_row(imported):
    imported("a.jsonl", as_lines([{"text": "I run a café."}]))
    again = imported("b.jsonl", '{"text": "I run a\xa0cafe\u0301."},\n' * 2)
    assert again.skipped == {"imported before": 2}


def test_an_undated_key_can_go_back_to_an_earlier_value(imported, brain):
    imported("settings.csv", "key,text\ntheme,dark\ntheme,light\ntheme,dark\n")
    assert brain.get(key="theme").text == "dark"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.jsonl", as_lines([{"level": "info", "message": "started"}] * 2)),
        ("todos.json", [{"text": "Buy milk", "done": False}]),
        ("error.json", {"message": "Not found"}),
        ("numbers.txt", [1, 2, 3]),
    ],
)
def test_unrelated_json_is_refused_even_if_it_has_text(imported, name, content):
    with pytest.raises(InputError, match="not JSON of a known kind"):
        imported(name, content)
