import pytest

from nowthen import InputError
from nowthen.agent import Agent, ToolCall

WEATHER = "What's the weather where I live?"
FINISHED = "I finally finished it, mark the goal as complete."


@pytest.fixture
def agent(brain, web):
    return Agent(brain, web=web)


def called(turn):
    return [call.name for call in turn.tool_calls]


def open_goals(brain):
    return [goal.text for goal in brain.goals.list()]


def test_what_is_saved_is_recalled_with_its_date_and_source(agent):
    saved = agent.send("My cat is called Marmite.", at="2026-03-01")
    assert called(saved) == ["save_memory"]
    assert [change.action for change in saved.changes] == ["added"]
    turn = agent.send("What is my cat called?")
    assert called(turn) == ["search_memory"]
    assert turn.reply == "You said: “My cat is called Marmite.” (2026-03-01; source: chat)"


def test_it_says_when_it_was_never_told(brain, agent):
    brain.remember("My cat is called Marmite.")
    assert agent.send("What is my shoe size?").reply == "I was never told that."


def test_a_question_with_no_topic_gets_an_overview(brain, agent):
    brain.remember("I am allergic to peanuts.")
    assert "peanuts" in agent.send("What do you know about me?").reply


def test_a_general_question_calls_nothing_and_says_that_it_needs_a_model(agent):
    turn = agent.send("What is the capital of Mongolia?")
    assert called(turn) == [] and "needs a language model" in turn.reply


def test_a_question_about_a_project_that_the_brain_knows_goes_to_memory(brain, agent):
    brain.remember("Our project Atlas is written in Rust.")
    assert called(agent.send("What language is Atlas written in?")) == ["search_memory"]


def test_a_question_about_the_changing_world_goes_to_the_web(agent, web):
    turn = agent.send("What's the weather in Nairobi today?")
    assert web.queries == ["What's the weather in Nairobi today?"]
    assert web.queries[0] in turn.reply and "https://example.com/" in turn.reply


def test_a_withdrawn_question_calls_nothing(agent):
    assert called(agent.send("What's my dog's name? Oh wait, never mind, I remember.")) == []


def test_a_chain_searches_for_the_recalled_name_and_nothing_else_in_the_memory(brain, agent, web):
    brain.remember("I live in Leeds with my wife Petra.")
    assert called(agent.send(WEATHER)) == ["search_memory", "web_search"]
    [query] = web.queries
    assert "weather" in query and "Leeds" in query and "Petra" not in query


@pytest.mark.parametrize("answer", ["Leeds", "I live in Leeds."])
def test_a_chain_asks_for_what_it_was_never_told_and_then_carries_on(brain, agent, web, answer):
    brain.remember("My brother lives in Vienna.")
    turn = agent.send(WEATHER)
    assert (called(turn), web.queries) == (["search_memory"], [])
    assert "where I live" in turn.reply and "?" in turn.reply
    Agent(brain, web=web, conversation=agent.conversation).send(answer)
    assert "weather" in web.queries[0] and "Leeds" in web.queries[0]


def test_with_the_web_off_it_says_so(brain):
    turn = Agent(brain, web=False).send("What's the weather in Nairobi today?")
    assert called(turn) == [] and "switched off" in turn.reply


def test_a_search_that_keeps_failing_is_reported(agent, web):
    web.failures = [OSError("down"), OSError("down")]
    turn = agent.send("What's the weather in Nairobi today?")
    assert "web_search failed" in turn.reply and turn.warnings


def test_a_goal_is_set_listed_and_completed(brain, agent):
    agent.send("Set a goal: learn Welsh")
    assert open_goals(brain) == ["learn Welsh"]
    assert "learn Welsh" in agent.send("What are my goals?").reply
    assert called(agent.send(FINISHED)) == ["manage_goal"]
    assert open_goals(brain) == []


@pytest.mark.parametrize(
    ("answer", "left"),
    [
        ("the Welsh one", ["Run a marathon"]),
        ("2", ["Learn Welsh"]),
        ("the second", ["Learn Welsh"]),
        ("never mind", ["Learn Welsh", "Run a marathon"]),
    ],
)
def test_with_two_open_goals_it_asks_which_and_acts_on_the_answer(
    brain, agent, two_goals, answer, left
):
    turn = agent.send(FINISHED)
    assert called(turn) == []
    assert "Which goal" in turn.reply and "Welsh" in turn.reply and "marathon" in turn.reply
    agent.send(answer)
    assert open_goals(brain) == left


def test_a_bare_order_with_two_open_goals_calls_nothing(agent, two_goals):
    turn = agent.send("Mark my goal as done")
    assert called(turn) == [] and "Which goal" in turn.reply


def test_finishing_something_else_does_not_close_the_only_goal(brain, agent):
    brain.goals.add("Learn Welsh")
    agent.send("I finished the marathon, so mark that goal as done.")
    assert open_goals(brain) == ["Learn Welsh"]


def test_another_language_is_saved_and_recalled(agent):
    agent.send("我的猫叫豆包")
    assert "豆包" in agent.send("我的猫叫什么？").reply


def test_a_stream_gives_the_calls_then_the_reply_then_the_turn(agent):
    call, text, turn = agent.stream("I live in Leeds.")
    assert isinstance(call, ToolCall) and turn.tool_calls == [call] and turn.reply == text


def test_bad_input_is_refused_at_once(store, brain, agent):
    for mistake in (
        lambda: Agent(store),
        lambda: Agent(brain, model="gpt"),
        lambda: Agent(brain, web="on"),
        lambda: Agent(brain, conversation=""),
        lambda: agent.stream(" "),
        lambda: agent.send(None),
        lambda: agent.send("Hello", at="banana"),
    ):
        with pytest.raises(InputError):
            mistake()
