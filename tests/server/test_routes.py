from datetime import datetime
from urllib.parse import quote

import pytest

from nowthen import Brain, StoreError
from nowthen.records import as_json
from nowthen.server import sample

B = "/v1/brains/default"


def ok(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def refusal(response):
    assert response.json().keys() == {"error"}
    assert response.json()["error"].keys() == {"code", "message"}
    return response.status_code, response.json()["error"]["code"]


def texts(page):
    return [item["text"] for item in page["items"]]


def with_times(value):
    """Both spellings of UTC are the same time."""
    if isinstance(value, dict):
        return {name: with_times(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(with_times, value))
    timed = isinstance(value, str) and value.endswith(("Z", "+00:00"))
    return datetime.fromisoformat(value) if timed else value


def test_what_is_told_over_http_is_recalled_with_its_source(http):
    said = {"text": "I drive a Camry", "at": "2026-03-01", "source": "chat 41"}
    assert ok(http.post(f"{B}/observe", json=said))["changes"][0]["action"] == "added"
    recall = ok(http.post(f"{B}/recall", json={"question": "What do I drive?"}))
    assert (recall["status"], recall["hits"][0]["source"]) == ("found", "chat 41")
    assert recall["trace"]["considered"][0]["text"] == "I drive a Camry"


def test_the_json_mirrors_the_librarys_records(http, brain):
    note = {"text": "I keep bees", "metadata": {"n": [1, None]}}
    [change] = ok(http.post(f"{B}/remember", json=note))["changes"]
    assert with_times(change["memory"]) == with_times(as_json(brain.get(change["memory"]["id"])))
    hits = ok(http.post(f"{B}/search", json={"query": "bees"}))
    assert with_times(hits) == with_times(as_json(brain.search("bees")))


@pytest.mark.parametrize("name", ["a/b", "a%2Fb", "/", "x/memories", "Đà Lạt 🌿?#\n", ".."])
def test_a_brain_and_a_key_can_have_any_name(http, store, name):
    encoded = quote(name, safe="").replace(".", "%2E")
    ok(http.post(f"/v1/brains/{encoded}/remember", json={"text": "dark", "key": name}))
    assert store.brains() == [name]
    assert ok(http.get(f"/v1/brains/{encoded}/keys/{encoded}"))["key"] == name


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("remember", {"text": "I keep bees"}),
        ("observe", {"text": "I keep bees"}),
        ("remember-many", {"notes": [{"text": "I keep bees"}, {"text": "I play the oboe"}]}),
        ("observe-many", {"messages": [{"text": "I keep bees"}, {"text": "I play the oboe"}]}),
    ],
)
def test_a_retried_write_is_stored_once(http, brain, route, body):
    ok(http.post(f"{B}/{route}", json=body, headers={"Idempotency-Key": "one"}))
    first = list(brain.sources())
    ok(http.post(f"{B}/{route}", json=body, headers={"Idempotency-Key": "one"}))
    assert list(brain.sources()) == first
    assert len(first) == (2 if "many" in route else 1)


def test_pages_give_every_memory_once_though_more_arrive(http, brain):
    brain.remember_many({"text": f"value {n}", "key": f"k{n}"} for n in range(6))
    first = ok(http.get(f"{B}/memories?limit=3"))
    brain.remember("a latecomer", key="late")
    second = ok(http.get(f"{B}/memories?limit=3&cursor={first['next']}"))
    assert texts(first) + texts(second) == [f"value {n}" for n in reversed(range(6))]
    assert (first["total"], second["next"]) == (6, None)
    sources = ok(http.get(f"{B}/sources?limit=1"))
    rest = ok(http.get(f"{B}/sources?cursor={sources['next']}"))
    assert texts(sources) + texts(rest) == [source.text for source in brain.sources()]


def test_lists_and_counts_follow_the_day_the_kind_and_the_scope(http, brain):
    brain.remember("Leeds", key="city", kind="fact", at="2025-01-01")
    brain.remember("York", key="city", kind="fact", at="2025-06-01")
    brain.remember("aisle", key="seat", kind="preference", scope="trip", at="2025-07-01")
    assert texts(ok(http.get(f"{B}/memories?as_of=Feb 2025"))) == ["Leeds"]
    assert texts(ok(http.get(f"{B}/memories?status=replaced"))) == ["Leeds"]
    assert texts(ok(http.get(f"{B}/memories?scope=global"))) == ["York"]
    assert texts(ok(http.get(f"{B}/memories?kind=preference"))) == ["aisle"]
    overview = ok(http.get(B))
    assert overview["counts"] == {"current": 2, "upcoming": 0, "replaced": 1, "retracted": 0}
    assert (overview["scopes"], overview["earliest"][:10]) == (["global", "trip"], "2025-01-01")
    assert ok(http.get(f"{B}?as_of=2025-02-01"))["counts"]["upcoming"] == 2


@pytest.mark.parametrize(
    ("as_of", "complaint"),
    [("banana", "is not a date"), ("March 2025 to January 2025", "as_of"), ("", "is not a date")],
)
def test_a_bad_date_is_an_error_and_never_an_empty_result(http, as_of, complaint):
    for response in (
        http.post(f"{B}/recall", json={"question": "Where do I live?", "as_of": as_of}),
        http.post(f"{B}/search", json={"query": "home", "as_of": as_of}),
        *(http.get(B + route, params={"as_of": as_of}) for route in ("", "/memories", "/graph")),
    ):
        assert refusal(response) == (422, "invalid")
        assert complaint in response.text


def test_a_memory_is_edited_pinned_and_forgotten(http, brain):
    old = brain.remember("My locker is 214").changes[0].memory
    new = ok(http.post(f"{B}/memories/{old.id}/edit", json={"text": "My locker is 215"}))
    history = ok(http.get(f"{B}/memories/{new['id']}/history"))
    assert {memory["id"]: memory["status"] for memory in history}[old.id] == "retracted"
    assert ok(http.post(f"{B}/memories/{new['id']}/pin", json={}))["pinned"]
    assert ok(http.delete(f"{B}/memories/{new['id']}")) == {"forgotten": 1}
    assert refusal(http.get(f"{B}/memories/{new['id']}")) == (404, "not_found")


def test_a_source_a_conversation_and_a_brain_can_each_be_destroyed(http, store, brain):
    source_id = brain.remember("I keep bees").source_id
    brain.observe("I play the oboe", conversation="chat/1", save=True)
    assert ok(http.delete(f"{B}/sources/{source_id}")) == {"forgotten": 1}
    assert ok(http.delete(f"{B}/conversations/chat%2F1")) == {"forgotten": 1}
    assert refusal(http.delete(f"{B}/")) == (404, "not_found")
    assert store.brains() == ["default"]
    ok(http.delete(B))
    assert store.brains() == []


def test_a_goal_is_set_updated_and_completed(http):
    goal = ok(http.post(f"{B}/goals", json={"text": "Learn Welsh", "at": "2026-01-01"}))
    ok(http.post(f"{B}/goals/{goal['id']}/update", json={"due": "2030-06-01"}))
    assert ok(http.get(f"{B}/goals"))["items"][0]["due"] == "2030-06-01"
    assert ok(http.post(f"{B}/goals/Welsh/complete", json={}))["goal"]["state"] == "completed"
    assert ok(http.get(f"{B}/goals"))["total"] == 0


def test_the_sample_data_fills_every_page_and_its_conflict_can_be_settled(http, store):
    sample.fill(store)
    maya = f"/v1/brains/{sample.BRAIN}"
    assert all(ok(http.get(maya))["counts"].values())
    assert ok(http.get(f"{maya}/graph"))["relations"]
    assert ok(http.get(f"{maya}/profile"))["lines"]
    assert ok(http.post(f"{maya}/briefing", json={}))["hits"]
    assert ok(http.get(f"{maya}/goals?state=all"))["total"] >= 3
    assert {"remember", "recall"} <= {t["tool"] for t in ok(http.get("/agent/health"))["tools"]}

    before = ok(http.get(f"{maya}/conflicts"))
    newer, older = (before["items"][0][side]["id"] for side in ("newer", "older"))
    ok(http.post(f"{maya}/memories/{older}/settle", json={"keep": newer}))
    assert ok(http.get(maya))["conflicts"] == before["total"] - 1
    assert ok(http.get(f"{maya}/memories/{older}"))["status"] == "replaced"
    ok(http.post(f"{maya}/memories/{older}/undo"))
    assert ok(http.get(f"{maya}/memories/{older}"))["status"] == "current"


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (b'{"question": ', "not JSON"),
        (b'{"question": "Why?", "asof": "2025"}', "asof"),
        (b'{"question": 3}', "question"),
        (b'{"question": "\\ud800"}', "question"),
        (b'{"question": "Why?", "\\ud800": 1}', ""),
        (b'{"question": "a\\u0000"}', "NUL"),
        (b'{"question": "Why?", "limit": true}', "limit"),
        (b"", "body"),
    ],
)
def test_a_bad_body_is_told_what_is_wrong(http, body, complaint):
    response = http.post(f"{B}/recall", content=body, headers={"Content-Type": "application/json"})
    assert refusal(response) == (422, "invalid")
    assert complaint in response.json()["error"]["message"]


def test_every_kind_of_failure_has_the_one_shape(http, store, monkeypatch):
    assert refusal(http.get("/nowhere")) == (404, "not_found")
    assert refusal(http.put(f"{B}/recall")) == (405, "method_not_allowed")
    assert refusal(http.post(f"{B}/recall", data={"question": "Why?"})) == (415, "not_json")
    assert refusal(http.get("/v1/brains/%FF")) == (422, "invalid")
    monkeypatch.setattr(type(store), "brains", lambda self: {}["a private word"])
    crashed = http.get("/v1/brains")
    assert refusal(crashed) == (500, "internal")
    assert "private" not in crashed.text
    store.close()
    assert refusal(http.get(B)) == (503, "unavailable")
    assert ok(http.get("/live")) == {"status": "ok"}


def test_calls_show_in_health_and_metrics_without_their_text(http):
    ok(http.post("/v1/brains/quillfeather/recall", json={"question": "Who is Quillfeather?"}))
    http.post(f"{B}/recall", json={"question": "Who?", "as_of": "quillfeather"})
    http.get("/quillfeather")
    health, metrics = http.get("/agent/health"), http.get("/metrics").text
    [tool] = health.json()["tools"]
    assert (tool["tool"], tool["calls"], tool["errors"]) == ("recall", 2, {})
    assert 'route="/v1/brains/{brain}/recall",status="422"} 1.0' in metrics
    assert 'nowthen_tool_calls_total{outcome="ok",surface="http",tool="recall"} 2.0' in metrics
    assert "quillfeather" not in (health.text + metrics).lower()


def test_the_stores_failure_counts_against_a_tool_and_a_callers_mistake_does_not(http, monkeypatch):
    def fail(self, id):
        raise StoreError("The disk is full.")

    assert http.get(f"{B}/memories/m0/history").status_code == 404
    monkeypatch.setattr(Brain, "history", fail)
    assert http.get(f"{B}/memories/m0/history").status_code == 503
    [tool] = ok(http.get("/agent/health"))["tools"]
    assert (tool["calls"], tool["errors"]) == (2, {"StoreError": 1})


def test_an_empty_idempotency_key_is_refused_for_a_batch(http):
    batch = {"notes": [{"text": "dark", "key": "theme"}]}
    response = http.post(f"{B}/remember-many", json=batch, headers={"Idempotency-Key": ""})
    assert response.status_code == 422
