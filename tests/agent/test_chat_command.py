import json
import re

from tests.model_server import fails


def test_a_session_with_every_command(cli):
    lines = ["I live in Leeds.", "", "/memories", "/new", "Where do I live?", "/why", "/quit", "Hi"]
    done = cli("chat", stdin="\n".join(lines))
    for expected in ("[save_memory]", "current", "You said: “I live in Leeds.”", "Considered"):
        assert expected in done.stdout
    assert "listening" not in done.stdout
    assert len(set(re.findall(r"Starting (chat-\w+)", done.stderr))) == 2


def test_it_says_that_searches_leave_the_machine(cli):
    assert "leave this machine" in cli("chat", stdin="/quit", env={"NOWTHEN_WEB": "on"}).stderr


def test_a_restart_carries_on_and_a_model_error_does_not_end_the_chat(cli, model_server):
    model_server.script("Hello \x1b[2J", fails(401), "Fine.")
    assert "\x1b" not in cli("chat", stdin="Hi", env=model_server.settings).stdout
    done = cli("chat", "--json", stdin="Well?\nHow are you?", env=model_server.settings, code=3)
    assert "error:" in done.stderr and json.loads(done.stdout)["reply"] == "Fine."
    assert model_server.requests[-1]["messages"][1] == {"role": "user", "content": "Hi"}
