import asyncio

import httpx
import pytest

from tests.mcp.clients import call, complaint, over_http, over_stdio, resource
from tests.server.serving import bearer, serving

pytestmark = pytest.mark.anyio


@pytest.fixture
def url(store):
    with serving(store) as base:
        yield f"{base}/mcp"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_a_client_remembers_recalls_traces_and_forgets(store, url, transport, mode):
    connection = (
        over_stdio("--brain", "work/atlas", mode=mode)
        if transport == "stdio"
        else over_http(f"{url}?brain=work/atlas", mode=mode)
    )
    async with connection as client:
        assert "`recall`" in client.instructions
        await call(client, "remember", text="I drive a Camry", key="car", at="2025-03-01")
        await call(client, "remember", text="I drive a Tesla", key="car", at="2025-06-01")
        now = await call(client, "recall", question="What do I drive?")
        then = await call(client, "recall", question="What do I drive?", as_of="April 2025")
        assert (now["status"], now["hits"][0]["text"]) == ("found", "I drive a Tesla")
        assert then["hits"][0]["text"] == "I drive a Camry"
        assert "Tesla" in await resource(client, "briefing")
        assert "Tesla" in await resource(client, "profile")
        tesla = now["hits"][0]["memory_id"]
        history = await call(client, "history", memory_id=tesla)
        assert [memory["status"] for memory in history["memories"]] == ["replaced", "current"]
        assert await call(client, "forget", memory_id=tesla) == {"forgotten": 1}
        assert (await call(client, "recall", question="Who is my vet?"))["status"] == "unknown"
    assert store.brains() == ["work/atlas"]


async def test_tools_are_described_hinted_and_cannot_name_a_brain(url):
    async with over_http(url) as client:
        tools = (await client.list_tools()).tools
    reading = {tool.name for tool in tools if tool.annotations.read_only_hint}
    assert reading == {"recall", "history", "list_goals"}
    assert [tool.name for tool in tools if tool.annotations.destructive_hint] == ["forget"]
    assert all(tool.description and tool.output_schema for tool in tools)
    assert not any("brain" in tool.input_schema["properties"] for tool in tools)


async def test_a_note_is_shown_as_written_by_an_agent_and_its_call_is_recorded(url, store, brain):
    async with over_http(url) as client:
        written = await call(client, "remember", text="The user keeps bees.")
    assert written["changes"][0]["memory"]["written_by"] == "agent"
    assert "written by the agent" in brain.recall("Do I keep bees?").prompt
    [tool] = store.telemetry.health().tools
    assert (tool.tool, tool.calls, tool.max_context_size > 0) == ("remember", 1, True)


async def test_a_mistake_is_explained_to_the_model_and_is_not_the_tools_failure(url, store):
    async with over_http(url) as client:
        assert "not a date" in await complaint(client, "recall", question="Who?", as_of="banana")
        assert "empty" in await complaint(client, "remember", text=" ")
        assert "no memory" in await complaint(client, "history", memory_id="m0")
        assert "either" in await complaint(client, "forget")
        assert "does not take due" in await complaint(
            client, "manage_goal", action="complete", goal="Learn Welsh", due="2030-01-01"
        )
    assert [(tool.calls, tool.errors) for tool in store.telemetry.health().tools] == [(1, {})] * 5


async def test_words_that_fit_two_goals_change_neither(url):
    async with over_http(url) as client:
        for goal in ("Learn Welsh", "Run a marathon"):
            await call(client, "manage_goal", action="add", goal=goal)
        unsure = await call(client, "manage_goal", action="complete", goal="my goal")
        assert (unsure["goal"], len(unsure["candidates"])) == (None, 2)
        await call(client, "manage_goal", action="update", goal="Welsh", due="2030-06-01")
        await call(client, "manage_goal", action="abandon", goal="the marathon")
        [left] = (await call(client, "list_goals"))["goals"]
    assert (left["text"], left["due"]) == ("Learn Welsh", "2030-06-01")


async def test_a_token_that_only_reads_cannot_write_or_choose_another_brain(url, store, brain):
    memory = brain.remember("I keep bees").changes[0].memory
    reader = bearer(store, brains=["default"], write=False)
    async with over_http(url, reader) as client:
        assert "only read" in await complaint(client, "remember", text="I keep wasps")
        assert "only read" in await complaint(client, "forget", memory_id=memory.id)
        assert "only read" in await complaint(client, "manage_goal", action="add", goal="Rest")
        assert "bees" in await resource(client, "profile")
    other = httpx.post(f"{url}?brain=other", json={}, headers=reader, trust_env=False)
    assert other.status_code == 403


async def test_clients_at_the_same_time_each_get_their_tokens_brain(url, store):
    async def use(town, headers):
        async with over_http(url, headers) as client:
            for n in range(5):
                await call(client, "remember", text=f"I live in {town}", key=f"home {n}")
            return await resource(client, "briefing")

    tokens = {town: bearer(store, town, [town]) for town in ("Graz", "Tartu")}
    graz, tartu = await asyncio.gather(*(use(*pair) for pair in tokens.items()))
    assert ("Graz" in graz, "Tartu" in graz, "Graz" in tartu) == (True, False, False)
    for town in tokens:
        assert [memory.text for memory in store.brain(town).memories()] == [f"I live in {town}"] * 5
