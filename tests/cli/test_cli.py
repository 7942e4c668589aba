import json
import subprocess
import sys

import pytest

from nowthen.cli import COMMANDS, run


@pytest.fixture
def quick(capsys):
    """Runs a command in this process, where the models are already loaded."""

    def command(*arguments, code=0):
        assert run(list(arguments)) == code
        return capsys.readouterr().out

    return command


def test_a_new_process_recalls_what_another_stored(cli):
    cli("remember", "--at", "2026-03-01", "--source", "chat 1", stdin="I drive a Camry\n")

    found = json.loads(cli("recall", "What do I drive?", "--json").stdout)

    assert (found["status"], found["hits"][0]["source"]) == ("found", "chat 1")
    assert found["hits"][0]["valid_from"] == "2026-03-01T00:00:00+00:00"


def test_any_text_survives_a_legacy_console(cli):
    legacy = {"PYTHONIOENCODING": "cp1252"}
    cli("remember", stdin="Tôi sống ở Đà Lạt 🌿", env=legacy)

    assert "Tôi sống ở Đà Lạt 🌿" in cli("list", env=legacy).stdout


def test_errors_are_one_line_with_an_exit_code(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("not a store " * 20)

    assert cli("list", "--as-of", "banana", code=2).stderr.startswith("error: as_of: 'banana'")
    assert "not a nowthen store" in cli("list", "--store", tmp_path / "notes.txt", code=3).stderr
    assert "Did you mean recall?" in cli("recal", code=2).stderr
    assert "--yes" in cli("erase", code=2).stderr


def test_a_memory_can_be_followed_corrected_and_forgotten(quick):
    quick("observe", "I drive a Camry", "--at", "2026-03-01")
    [change] = json.loads(quick("observe", "I switched to a Tesla", "--json"))["changes"]
    tesla = change["memory"]["id"]

    assert "Camry" in quick("history", tesla)
    assert "dropped: replaced" in quick("recall", "What do I drive?", "--trace")
    assert "pinned" in quick("pin", tesla)
    edited = json.loads(quick("edit", tesla, "I switched to a Volvo", "--json"))["id"]
    assert "Volvo" in quick("search", "car") and "edit" in quick("get", edited)
    assert "1 memory" in quick("forget", edited)
    assert "never told" in quick("recall", "What do I drive?", "--check", code=1)
    quick("erase", "--yes")
    assert "no brains" in quick("brains")


def test_stored_text_cannot_drive_the_terminal(quick):
    quick("remember", "[bold]Hi[/bold] \x1b[2J there", "--key", "k")

    shown = quick("list")

    assert "[bold]Hi[/bold] \\x1b[2J there" in shown and "\x1b" not in shown


def test_the_demo_computes_its_answers(quick):
    shown = quick("demo")

    assert shown.count("I was never told that.") == 2
    assert "pnpm test" in shown.split("An old README arrives last")[1]


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_every_command_has_help(quick, name):
    assert f"Usage: nowthen {name}" in quick(name, "--help") == quick(name, "-h")


def test_importing_the_package_loads_nothing_heavy():
    probe = "import sys, nowthen.cli; print({'numpy', 'sqlalchemy', 'typer'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
