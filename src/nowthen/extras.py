"""Turns a missing optional dependency into the command that installs it."""

import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from nowthen.errors import NowthenError


class MissingExtraError(NowthenError, ImportError):
    """A feature needs packages that are not installed."""


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Wrap it around the imports that only the extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        # Never nowthen[extra]: an index would answer with whoever has taken that name there.
        packages = _packages(extra)
        advice = (
            f"Run: {_install_command(packages)}"
            if packages
            else f"In a clone of nowthen, run: {_install_command([f'.[{extra}]'])}"
        )
        raise MissingExtraError(
            f'This needs {error.name}, from the "{extra}" extra. {advice}'
        ) from error


def _install_command(packages: list[str]) -> str:
    """For this very environment, since a bare `pip` may belong to another."""
    from importlib.util import find_spec
    from shutil import which

    python = interpreter()
    quoted = " ".join(f'"{package}"' for package in packages)  # cmd.exe has no single quotes.
    if find_spec("pip"):
        return f"{python} -m pip install {quoted}"
    if which("uv"):
        return f"uv pip install --python {python} {quoted}"
    return f"{python} -m ensurepip && {python} -m pip install {quoted}"


def interpreter() -> str:
    return command_line(sys.executable)


def command_line(*words: str) -> str:
    """Quoted for this system's shell."""
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return list2cmdline(words)
    return shlex.join(words)


def _packages(extra: str) -> list[str]:
    """Empty if nowthen runs from a folder and was never installed."""
    from importlib.metadata import PackageNotFoundError, requires

    try:
        lines = requires("nowthen") or []
    except PackageNotFoundError:
        return []
    of_extra = re.compile(rf"(?!nowthen\b)(.+?) *; *extra == ['\"]{extra}['\"]")
    return [match[1] for match in map(of_extra.fullmatch, lines) if match]
