import re

import pytest
from sqlalchemy import event

from nowthen.store import shared

# A step that reads a whole table, or the whole of one brain's part of it.
WHOLE = re.compile(r"SCAN (?!words|settings|CONSTANT|\(|anon)|SEARCH .*\(brain=\?\)$")


@pytest.mark.only("sqlite")
def test_writing_reading_and_forgetting_find_their_rows_by_index(store, brain):
    database, run = shared(store).database, {}

    @event.listens_for(database.backend.engine, "before_cursor_execute")
    def note(connection, cursor, statement, values, context, many):
        lists_goals = "claims.kind = ? ORDER BY" in statement  # As forgetting does, once.
        if statement.startswith(("SELECT", "UPDATE", "DELETE")) and not lists_goals:
            run[statement] = values[0] if many else values

    first = brain.observe("I live in Leeds", at="2020-01-01", conversation="one", save=True)
    brain.observe("You live in Leeds. Noted.", role="assistant", conversation="one")
    brain.remember("I have moved to York", idempotency_key="move")
    for editor in ("Helix", "Zed", "Helix"):
        brain.remember(editor, key="editor")
    brain.recall("Where do I live?"), brain.search("Leeds"), list(brain.memories())
    list(brain.memories(scope="task"))
    brain.history(brain.edit(brain.get(key="editor").id, "Vim").id)
    brain.forget(first.changes[0].memory.id), brain.forget(conversation="one")

    with database.transaction() as connection:
        slow = [
            (step.detail, " ".join(statement.split()))
            for statement, values in list(run.items())
            for step in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", values)
            if WHOLE.match(step.detail)
        ]
    assert len(run) > 30
    assert slow == []
