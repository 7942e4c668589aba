import json

import pytest

import nowthen
from nowthen.agent import Agent
from tests.model_server import calls


def stored_bytes(path):
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*")).lower()


def test_a_conversation_survives_a_restart(path, model_server):
    model_server.script("Ulaanbaatar.", "Cold.")
    with nowthen.open(path) as store:
        agent = Agent(store.brain(), model=model_server.endpoint)
        agent.send("What is the capital of Mongolia?")
    with nowthen.open(path) as store:
        again = Agent(store.brain(), model=model_server.endpoint, conversation=agent.conversation)
        again.send("What is it like?")
    said = [message["content"] for message in model_server.requests[1]["messages"][1:]]
    assert said == ["What is the capital of Mongolia?", "Ulaanbaatar.", "What is it like?"]


def test_forgetting_a_conversation_leaves_no_copy(path):
    with nowthen.open(path) as store:
        agent = Agent(store.brain())
        agent.send("My doctor is Dr Quillfeather.")
        agent.send("Set a goal: visit Zanzibar")
        assert "Quillfeather" in agent.send("Who is my doctor?").reply
        store.brain().forget(conversation=agent.conversation)
    assert b"quillfeather" not in stored_bytes(path) and b"zanzibar" not in stored_bytes(path)


@pytest.mark.only("sqlite", "postgres")
def test_a_forgotten_memory_leaves_the_history_and_the_briefing(brain, model_server):
    memory = brain.remember("My doctor is Dr Quillfeather.").changes[0].memory
    model_server.script("Your doctor is Dr Quillfeather.", "Hello.")
    agent = Agent(brain, model=model_server.endpoint)
    agent.send("Who is my doctor?")
    brain.forget(memory.id)
    agent.send("Hi")
    assert "Quillfeather" not in json.dumps(model_server.requests[1])


@pytest.mark.parametrize(
    "text",
    ["Please don't remember this: I am seeing Quillfeather.", "My password is quillfeather42!"],
)
def test_an_opt_out_or_a_secret_is_not_stored_even_if_the_model_tries(path, model_server, text):
    model_server.script(calls("save_memory", {}), "Quillfeather, understood.")
    with nowthen.open(path) as store:
        for model in (None, model_server.endpoint):
            assert Agent(store.brain(), model=model).send(text).tool_calls == []
    assert b"quillfeather" not in stored_bytes(path)


def test_without_transcripts_the_history_lasts_only_as_long_as_the_agent(path, model_server):
    model_server.script("Ulaanbaatar.", "Cold.")
    with nowthen.open(path, transcripts=False) as store:
        agent = Agent(store.brain(), model=model_server.endpoint)
        agent.send("What is the capital of Mongolia?")
        agent.send("What is it like?")
    assert len(model_server.requests[1]["messages"]) == 4
    assert b"ulaanbaatar" not in stored_bytes(path)


def test_the_agents_own_replies_never_become_memories(brain):
    agent = Agent(brain)
    for text in ("I live in Leeds.", "Where do I live?", "Where do I live?"):
        agent.send(text)
    [memory] = brain.memories()
    assert len(memory.sources) == 1
