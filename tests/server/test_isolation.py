import io
import threading
from concurrent.futures import ThreadPoolExecutor

import nowthen
from nowthen import transfer
from tests.server.serving import bearer

PEOPLE = {
    "anna": ("Graz", "Ilka", "sesame"),
    "anna/2": ("Tartu", "Odile", "walnuts"),
}


def test_two_brains_interleaved_behind_a_slow_model_see_nothing_of_each_other(
    connect, store, path, model_server
):
    # The model answers neither brain until it has been asked by both.
    both_waiting = threading.Barrier(2)

    def slowly(request):
        both_waiting.wait(60)
        return {"claims": []}

    model_server.script(then=slowly)
    headers = {name: bearer(store, name, [name]) for name in PEOPLE}

    def call(name, method, route, **body):
        url = f"/v1/brains/{name.replace('/', '%2F')}{route}"
        response = http.request(method, url, json=body or None, headers=headers[name])
        assert response.status_code == 200, response.text
        return response

    def tell(name):
        town, sister, allergy = PEOPLE[name]
        for text in (
            f"I live in {town}.",
            f"My sister is {sister}.",
            f"I'm allergic to {allergy}.",
        ):
            call(name, "POST", "/remember", text=text)

    def everything(name):
        memories = call(name, "GET", "/memories?status=all").json()["items"]
        routes = ["/sources", "/graph", "/entities", "/relations", "/profile", "/conflicts"]
        routes += [f"/memories/{memory['id']}/history" for memory in memories]
        seen = [call(name, "GET", route).text for route in routes]
        seen.append(call(name, "POST", "/search", query="my town, sister and allergy").text)
        seen.append(call(name, "POST", "/recall", question="Where do I live?").text)
        seen.append(call(name, "POST", "/briefing", limit=10).text)
        transfer.export(store, exported := io.StringIO(), brain=name, format="jsonl")
        return "".join([*seen, exported.getvalue()])

    with nowthen.open(path, reader="llm", llm=model_server.endpoint) as slow:
        http = connect(slow)
        with ThreadPoolExecutor() as pool:
            list(pool.map(tell, PEOPLE))
        seen = {name: everything(name) for name in PEOPLE}
    assert len(model_server.requests) >= 6
    assert not both_waiting.broken
    for name, text in seen.items():
        for owner, words in PEOPLE.items():
            assert [word in text for word in words] == [owner == name] * 3
