import json


def test_goals_from_the_command_line(brain, cli):
    brain.goals.add("Learn Python")
    goal = json.loads(cli("goals", "add", "Learn Welsh", "--due", "2030-01-01", "--json").stdout)
    assert goal["id"] in cli("goals", "complete", "my goal", code=1).stdout
    cli("goals", "complete", "welsh", "--note", "passed")
    assert "note: passed" in cli("goals", "list", "--state", "completed", "--history").stdout


def test_the_graph_from_the_command_line(tell, cli):
    tell("Heron uses Redis", "Heron=project; Redis=technology; Oslo=place", "Heron>uses>Redis")
    assert "Heron uses Redis" in cli("graph", "neighbours", "redis").stdout
    assert cli("graph", "export").stdout.startswith("flowchart LR")
    assert "No chain" in cli("graph", "path", "Heron", "Oslo", code=1).stdout
    assert "no entity" in cli("graph", "split", "Nobody", code=2).stderr


def test_summaries_from_the_command_line(brain, cli):
    brain.remember("I keep bees", key="bees", source="chat 4")
    assert "match 0.50" in cli("briefing", "bees").stdout
    assert "source: chat 4" in cli("profile").stdout


def test_expire_destroys_nothing_unasked(brain, cli):
    brain.remember("I keep bees", key="bees", at="2020-01-01")
    assert "--yes" in cli("expire", "--days", 30, code=2).stderr
    assert "I keep bees" in cli("expire", "--days", 30, "--dry-run").stdout
    assert "Destroyed 1 memory" in cli("expire", "--days", 30, "--yes").stdout
    assert list(brain.memories()) == []
