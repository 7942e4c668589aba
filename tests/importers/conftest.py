import json

import pytest

from nowthen.importers import import_files
from tests.model_server import model_server  # noqa: F401


@pytest.fixture
def saved(tmp_path):
    """Saves bytes, text, or anything else as JSON, and gives the path."""

    def save(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def imported(store, saved):
    return lambda name, content, **options: import_files(store, saved(name, content), **options)


@pytest.fixture
def said(brain):
    """The day, or None if it is undated, and the text of each source."""
    return lambda: [
        (str(source.said_at.date()) if source.dated else None, source.text)
        for source in brain.sources()
    ]
