import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nowthen.cli import demo, importing, run

ROOT = Path(__file__).parents[2]


def test_help_before_a_command_is_that_commands_help(capsys):
    assert run(["help", "goals", "add"]) == 0
    assert "Usage: nowthen goals add" in capsys.readouterr().out


@pytest.mark.parametrize("command", [["recall", "Bees?"], ["search", "bees"], ["erase", "--yes"]])
def test_a_mistyped_brain_is_pointed_out(command, capsys):
    run(["remember", "I keep bees", "--brain", "ana"])

    assert run([*command, "--brain", "anna"]) == 0
    assert "no brain 'anna'" in capsys.readouterr().err
    assert run([*command, "--brain", "ana"]) == 0
    assert capsys.readouterr().err == ""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_an_export_sent_to_a_full_disk_is_a_plain_failure():
    run(["remember", "I keep bees. " * 1000, "--key", "bees"])

    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "nowthen", "export"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)

    [line] = done.stderr.splitlines()
    assert (done.returncode, line[:6]) == (3, "error:")


def test_the_demo_ends_on_a_command_that_runs_outside_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))

    command = shlex.split(demo._command(), posix=os.name == "posix")

    assert subprocess.run([*command, "--version"], capture_output=True).returncode == 0


def test_wildcards_are_expanded_for_shells_that_do_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.md", "a.md", "[a].md"):
        Path(name).touch()

    assert importing._expanded(["?.md", "[a].md", "*.csv"]) == ["a.md", "b.md", "[a].md", "*.csv"]


def test_importing_a_backup_says_how_to_use_one(cli, tmp_path):
    run(["remember", "I keep bees"])
    run(["backup", str(tmp_path / "copy.db")])

    assert "point --store at it" in cli("import", tmp_path / "copy.db", code=2).stderr


def test_exit_leaves_the_chat(cli):
    assert cli("chat", "--no-web", stdin="/exit\nI keep bees\n").stdout == ""


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_refuses_an_old_python_before_it_makes_an_environment(tmp_path):
    (tmp_path / "old.py").write_text("import sys; sys.version_info = (3, 9); exec(sys.argv[2])")
    python, venv = f"PYTHON={sys.executable} {tmp_path / 'old.py'}", tmp_path / "venv"

    done = subprocess.run(
        ["make", "demo", python, f"VENV={venv}"], cwd=ROOT, capture_output=True, text=True
    )

    assert "needs Python 3.11" in done.stderr
    assert not venv.exists()
