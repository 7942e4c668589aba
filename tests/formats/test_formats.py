import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import nowthen
from nowthen.storage import schema, tokens
from nowthen.store import shared
from nowthen.transfer import check
from tests.formats.fixture import HERE, contents


def holds(now, released):
    """A later version may add fields, and must keep every one that was released."""
    if isinstance(released, dict):
        return all(name in now and holds(now[name], part) for name, part in released.items())
    if isinstance(released, list):
        return len(now) == len(released) and all(map(holds, now, released))
    return now == released


@pytest.mark.parametrize("number", range(1, schema.FORMAT + 1))
def test_a_store_of_each_released_format_opens_whole_and_takes_writes(number, path):
    shutil.copyfile(HERE / f"format-{number}.db", path)
    released = json.loads((HERE / f"format-{number}.json").read_bytes())

    with nowthen.open(path) as store:
        brain = store.brain("alice")

        assert holds(contents(store), released)
        assert check(store).problems == []
        assert [token.name for token in tokens.listed(shared(store).database)] == ["reader"]
        assert brain.graph.entity("Marrow").name == "Pylon"
        assert brain.recall("What do I drive?").hits[0].text == "I switched to a Tesla"
        assert not brain.observe("I drive a Camry", idempotency_key="import 1").changes
        assert brain.remember("I prefer both.", key="indent").changes[0].action == "replaced"


def test_the_newest_fixture_has_rows_in_every_table(path):
    shutil.copyfile(HERE / f"format-{schema.FORMAT}.db", path)

    with closing(sqlite3.connect(path)) as connection:
        first_rows = {
            table: connection.execute(f"SELECT 1 FROM {table}").fetchone()
            for table in schema.metadata.tables
        }

    assert [table for table, row in first_rows.items() if row is None] == []


def test_the_migrations_make_the_tables_that_the_code_expects(store):
    def ours(name, kind, parents):
        return kind != "table" or not name.startswith("words")

    with shared(store).database.transaction() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": ours})

        assert compare_metadata(context, schema.metadata) == []
