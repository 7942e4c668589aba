import json
import re
from contextlib import closing
from http.client import HTTPConnection

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.exceptions import HTTPException

from nowthen.errors import InputError
from nowthen.server import limits, pages
from nowthen.storage import tokens
from nowthen.store import shared
from tests.server.serving import bearer

B = "/v1/brains/default"
NOTE = {"text": "dark", "key": "theme"}
READING_POSTS = ("/recall", "/search", "/briefing")


def operations(http, headers):
    """Every method and path of the OpenAPI document, so that a new route is tested too."""
    paths = http.get("/openapi.json", headers=headers).json()["paths"]
    return [
        (method.upper(), re.sub(r"\{\w+\}", "default", path))
        for path, methods in paths.items()
        for method in methods
    ]


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:1", "127.0.0.1:8765", "[::1]:8765"])
def test_loopback_needs_no_set_up(http, host):
    headers = {"Host": host, "Origin": f"http://{host}"}
    assert http.post(f"{B}/remember", json=NOTE, headers=headers).status_code == 200


def test_another_web_page_can_neither_read_nor_write(http, store):
    for headers in (
        {"Host": "other.example"},
        {"Host": "localhost.other.example", "Origin": "http://localhost.other.example"},
        {"Host": "[broken"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        for response in (
            http.get(f"{B}/memories", headers=headers),
            http.post(f"{B}/remember", json=NOTE, headers=headers),
            http.post("/mcp", json={}, headers=headers),
            http.options(B, headers={**headers, "Access-Control-Request-Method": "DELETE"}),
        ):
            assert response.status_code == 403, headers
            assert "access-control-allow-origin" not in response.headers
    assert store.brains() == []


def test_an_allowed_origin_gets_cors_and_no_other_does(connect):
    http = connect(allowed_origins=("https://app.example",))
    asking = {"Origin": "https://app.example", "Access-Control-Request-Method": "POST"}
    for response in (http.options(f"{B}/recall", headers=asking), http.get(B, headers=asking)):
        assert response.status_code == 200
        assert response.headers["access-control-allow-origin"] == "https://app.example"
    assert http.get(B, headers={"Origin": "https://other.example"}).status_code == 403


def test_the_browser_is_served_under_a_strict_policy_and_can_be_linked_to(http):
    page = http.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    policy = page.headers["content-security-policy"]
    assert (page.status_code, page.headers["content-type"]) == (200, "text/html; charset=utf-8")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    script = next(url for url in pages.files() if url.endswith(".js"))
    assert http.get(script).headers["content-type"].startswith("text/javascript")
    assert http.get("/browser/%2E%2E/app.py").status_code == 404


@pytest.mark.parametrize("options", [{"host": "0.0.0.0"}, {"allowed_hosts": ("memory.example",)}])
def test_a_server_that_others_can_reach_does_not_start_without_tokens(connect, options):
    with pytest.raises(InputError, match="nowthen token create"):
        connect(**options)


def test_behind_a_proxy_only_its_name_is_answered(connect, store):
    token, http = bearer(store), connect(allowed_hosts=("memory.example",))
    proxied = {"Host": "memory.example", "Origin": "https://memory.example"}
    assert http.get(B, headers=token | proxied).status_code == 200
    assert http.get(B, headers=token | {"Host": "other.example"}).status_code == 403


def test_tokens_guard_every_route_but_liveness(connect, store):
    token, http = bearer(store), connect(host="0.0.0.0")
    unlisted = [("POST", "/mcp"), ("GET", "/"), ("GET", "/openapi.json"), ("GET", "/nowhere")]
    for headers in ({}, {"Authorization": "Bearer nwt_wrong"}):
        let_in = [
            path
            for method, path in operations(http, token) + unlisted
            if http.request(method, path, headers=headers).status_code != 401
        ]
        assert let_in == ["/live"]
    assert http.get(B, headers=token | {"Host": "any.example"}).status_code == 200


def test_a_token_reaches_only_its_brains_and_a_reader_changes_nothing(http, store, brain):
    brain.remember(**NOTE)
    reader, stranger = bearer(store, "r", ["default"], write=False), bearer(store, "s", ["other"])
    for method, path in operations(http, reader):
        if path.startswith(B):
            writes = method != "GET" and not path.endswith(READING_POSTS)
            assert (http.request(method, path, headers=reader).status_code == 403) == writes, path
            assert http.request(method, path, headers=stranger).status_code == 403, path
    assert http.get("/v1/brains", headers=stranger).json()["items"] == ["other"]
    session = http.get("/v1/session", headers=reader).json()
    assert (session["token"], session["write"], session["brain"]) == ("r", False, "default")


def test_revoking_the_last_token_locks_everybody_out_at_once(http, store):
    token = bearer(store)
    assert http.get(B, headers=token).status_code == 200
    tokens.revoke(shared(store).database, "test")
    assert [http.get(B, headers=headers).status_code for headers in (token, {})] == [401, 401]


def test_a_large_body_is_refused_whether_or_not_it_states_its_length(connect):
    http, body = connect(max_body=1000), json.dumps({"text": "x" * 1000}).encode()
    for path in (f"{B}/remember", "/mcp"):
        for content in (body, iter([body[:600], body[600:]])):
            response = http.post(path, content=content)
            assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")


def test_a_client_that_sends_everything_before_it_reads_still_gets_its_413(http):
    with closing(HTTPConnection(http.base_url.host, http.base_url.port)) as connection:
        connection.request("POST", f"{B}/remember", b"x" * 6_000_000, {"Connection": "close"})
        assert connection.getresponse().status == 413


def test_a_deeply_nested_body_is_refused_before_it_is_parsed(http):
    body = b'{"text": "x", "metadata": {"a": ' + b"[" * 100_000 + b"]" * 100_000 + b"}}"
    response = http.post(
        f"{B}/remember", content=body, headers={"Content-Type": "application/json"}
    )
    assert (response.status_code, "nested" in response.text) == (422, True)


@given(st.text('[]{}"\\x'), st.integers(limits.MAX_DEPTH - 2, limits.MAX_DEPTH + 2))
def test_brackets_inside_strings_are_not_nesting(text, depth):
    value = text
    for _ in range(depth):
        value = {text: value}
    assert limits.too_deep(json.dumps(value).encode()) == (depth > limits.MAX_DEPTH)


def test_a_caller_over_the_rate_waits_and_others_do_not(connect, store):
    busy, calm, http = bearer(store, "busy"), bearer(store, "calm"), connect(rate_limit=2)
    responses = [http.get(B, headers=busy) for _ in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert 0 < int(responses[-1].headers["retry-after"]) <= 30
    assert [http.get(B).status_code for _ in range(3)] == [401, 401, 429]
    assert http.get(B, headers=calm).status_code == http.get("/live").status_code == 200


def test_the_allowance_comes_back_evenly_and_is_not_saved_up():
    now = 0
    rates = limits.Rates(2, clock=lambda: now)

    def allowed():
        try:
            rates.spend("caller")
        except HTTPException:
            return False
        return True

    assert [allowed() for _ in range(3)] == [True, True, False]
    now = 30
    assert [allowed() for _ in range(2)] == [True, False]
    now = 9000
    assert [allowed() for _ in range(3)] == [True, True, False]
