"""A LangGraph graph whose long-term store is a nowthen brain. It needs no LLM."""

from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore

import nowthen
from nowthen.integrations.langgraph import NowthenStore


class State(TypedDict):
    user: str
    car: str


def note_the_car(state: State, *, store: BaseStore) -> None:
    store.put(("users", state["user"]), "car", {"text": f"I drive a {state['car']}"})


with nowthen.open("example.db") as memory:
    store = NowthenStore(memory.brain("my-app"))
    builder = StateGraph(State).add_node(note_the_car).add_edge(START, "note_the_car")
    graph = builder.compile(store=store)

    graph.invoke({"user": "alice", "car": "Camry"})
    graph.invoke({"user": "alice", "car": "Tesla"})

    print("now: ", store.search(("users", "alice"), query="vehicle")[0].value["text"])
    print("then:", store.history(("users", "alice"), "car")[0].value["text"])
