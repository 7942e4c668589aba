"""LangGraph's filters on values, and its conditions on namespaces."""

import operator
from collections.abc import Sequence
from typing import Any

from nowthen.errors import InputError

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def has(value: dict[str, Any], wanted: dict[str, Any]) -> bool:
    return all(_matches(value.get(name), part) for name, part in wanted.items())


def _matches(value: object, wanted: object) -> bool:
    if isinstance(wanted, dict):
        if any(str(name).startswith("$") for name in wanted):
            return all(_holds(value, name, other) for name, other in wanted.items())
        return isinstance(value, dict) and has(value, wanted)
    if isinstance(wanted, list | tuple):
        return (
            isinstance(value, list)
            and len(value) == len(wanted)
            and all(map(_matches, value, wanted))
        )
    return value == wanted


def _holds(value: Any, name: str, other: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == other) == (name == "$eq")
    if name not in _ORDERINGS:
        raise InputError(f"{name} is no filter. Use $eq, $ne, {', '.join(_ORDERINGS)}.")
    try:
        return bool(_ORDERINGS[name](float(value), float(other)))
    except (TypeError, ValueError, OverflowError):  # Such as two ISO dates, or a missing field.
        return isinstance(value, str) and isinstance(other, str) and _ORDERINGS[name](value, other)


def fits(namespace: Sequence[str], path: Sequence[str], *, at_end: bool) -> bool:
    """A "*" in the path stands for any one label."""
    part = namespace[len(namespace) - len(path) :] if at_end else namespace[: len(path)]
    return len(namespace) >= len(path) and all(
        wanted in ("*", label) for label, wanted in zip(part, path, strict=True)
    )
