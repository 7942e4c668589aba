import importlib.metadata
import importlib.util
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from nowthen.extras import MissingExtraError, needs

ROOT = Path(__file__).parents[2]
EXTRAS = importlib.metadata.metadata("nowthen").get_all("Provides-Extra")


def declared(extra):
    """As installed, which in a checkout may be behind pyproject.toml."""
    for requirement in map(Requirement, importlib.metadata.requires("nowthen")):
        if requirement.marker and requirement.marker.evaluate({"extra": extra}):
            requirement.marker = None
            yield requirement


def advice(extra):
    with pytest.raises(MissingExtraError) as raised, needs(extra):
        raise ModuleNotFoundError(name="absent")
    return re.split("[Rr]un: ", str(raised.value))[1]


@pytest.fixture
def installers(monkeypatch):
    def have(*names, python="/my env/bin/python", platform="linux"):
        monkeypatch.setattr(importlib.util, "find_spec", lambda name: name in names)
        monkeypatch.setattr(shutil, "which", lambda name: name in names)
        monkeypatch.setattr(sys, "executable", python)
        monkeypatch.setattr(sys, "platform", platform)

    return have


@pytest.mark.parametrize("extra", EXTRAS)
def test_the_command_installs_the_extras_packages_into_this_environment(extra, installers):
    installers("pip", "uv")

    words = shlex.split(advice(extra))

    assert words[:4] == ["/my env/bin/python", "-m", "pip", "install"]
    assert set(map(Requirement, words[4:])) == set(declared(extra))
    assert not [word for word in words if word.startswith("nowthen")]


def test_an_environment_without_pip_still_gets_a_command_that_works(installers):
    installers("uv", python="/env/python")
    assert advice("mcp").startswith('uv pip install --python /env/python "mcp')

    installers(python="/env/python")
    assert advice("mcp").startswith("/env/python -m ensurepip && /env/python -m pip install")


def test_a_windows_path_is_not_put_in_single_quotes(installers):
    installers("pip", python=r"C:\env\python.exe", platform="win32")

    assert advice("mcp").startswith(r'C:\env\python.exe -m pip install "mcp')


def test_a_copy_that_was_never_installed_is_told_to_install_from_its_folder(monkeypatch):
    def missing(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "requires", missing)

    assert advice("server").endswith(' ".[server]"')


def test_no_page_asks_an_index_for_nowthen():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    by_name = re.compile(r"""install ["']?nowthen(?!\S* @ )""")

    assert [page.name for page in pages if by_name.search(page.read_text(encoding="utf-8"))] == []
