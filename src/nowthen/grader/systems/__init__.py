"""The built-in systems, and the way to anyone else's."""

import sys
from collections.abc import Callable, Mapping
from functools import partial, reduce
from importlib import import_module
from pathlib import Path

from nowthen.errors import InputError
from nowthen.grader.protocol import System

Factory = Callable[..., System]
BUILT_IN = {
    "nowthen": "own:Nowthen",
    "none": "baselines:NoMemory",
    "file": "baselines:File",
    "vector": "baselines:Vector",
    "mem0": "mem0:Mem0",
    "langgraph": "langgraph:LangGraphStore",
}


def name(system: str | Factory) -> str:
    return system if isinstance(system, str) else getattr(system, "__name__", "custom")


def factory(system: str | Factory, options: Mapping[str, str]) -> Callable[[], System]:
    if not isinstance(system, str):
        return partial(system, **options)
    if system.startswith(("http://", "https://")):
        return partial(_imported(f"{__name__}.remote:Remote"), system, **options)
    if system in BUILT_IN:
        return partial(_imported(f"{__name__}.{BUILT_IN[system]}"), **options)
    if ":" not in system:
        choices = ", ".join(BUILT_IN)
        raise InputError(f"There is no system {system!r}. Give {choices}, module:factory or a URL.")
    if (here := str(Path.cwd())) not in sys.path:  # A console script does not look there by itself.
        sys.path.append(here)
    try:
        return partial(_imported(system), **options)
    except Exception as error:
        raise InputError(f"{system} cannot be loaded: {type(error).__name__}: {error}") from error


def _imported(path: str) -> Factory:
    module, _, attribute = path.partition(":")
    return reduce(getattr, attribute.split("."), import_module(module))  # type: ignore[return-value]
