import os
import re

import pytest
from playwright.sync_api import expect

from nowthen.brain import workings
from nowthen.storage import reads, writes
from nowthen.timeline.runs import link
from tests.browser import chromium
from tests.server.serving import serving

# The first search or write of a run loads the models.
PATIENCE_MS = 30_000
REFUSAL = re.compile(r"Failed to load resource: (?:.* status of (\d+)|net::(\w+))")
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    """By module, since a running Playwright holds an event loop that other tests would trip on."""
    path = chromium.find()
    if path is None:
        stop = pytest.fail if os.environ.get("NOWTHEN_TEST_REQUIRE_ALL") else pytest.skip
        stop(chromium.MISSING)
    with chromium.launched(path) as running:
        yield running


@pytest.fixture
def url(store, monkeypatch):
    monkeypatch.setenv("NOWTHEN_WEB", "off")
    with serving(store) as address:
        yield address


@pytest.fixture
def refusals():
    """The statuses and network errors that a test brings about on purpose."""
    return set()


@pytest.fixture
def page(browser, url, refusals):
    """Fails the test on an exception, an alert, or any console error, a policy's included."""
    faults = []

    def logged(message):
        refusal = REFUSAL.match(message.text)
        if message.type == "error" and not (refusal and refusals & set(refusal.groups())):
            faults.append(message.text)

    context = browser.new_context(base_url=url, viewport={"width": 1280, "height": 800})
    opened = context.new_page()
    opened.on("console", logged)
    opened.on("pageerror", faults.append)
    opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield opened
    context.close()
    assert faults == []


@pytest.fixture
def cars(brain):
    """Two values of a key, so that the second replaces the first with no judgement."""
    brain.remember("I drive a Camry", at="2025-03-01", key="car", source="chat 7")
    brain.remember("I drive a Tesla", at="2025-06-22", key="car", source="chat 41")


@pytest.fixture
def conflict(brain):
    """An open conflict, whatever the reader makes of the pair. Gives the older and the newer."""
    [older] = brain.remember("I am allergic to sesame", at="2025-03-01").changes
    [newer] = brain.remember("The build server runs Debian", at="2025-06-01").changes
    ids = [older.memory.id, newer.memory.id]
    if newer.previous or newer.memory.conflicts_with:
        brain.undo(newer.memory.id)
    with workings(brain).writing() as ledger:
        first, second = reads.claims_by(ledger, "memory", ids)
        writes.add_links(ledger, [link("conflict", first, second, began=first.valid_from)])
    return ids
