"""Settings that come from the environment when the caller gives none. Light to import."""

import os
from datetime import UTC, tzinfo
from typing import Literal, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nowthen.errors import InputError

DEFAULT_BRAIN = "default"
# Who decides: the local models, the LLM where they are unsure, or the LLM every time.
Mode = Literal["local", "unsure", "llm"]


def default_store() -> str:
    from platformdirs import user_data_path

    return os.environ.get("NOWTHEN_STORE") or str(user_data_path("nowthen") / "memory.db")


def zone(given: str | tzinfo | None) -> tzinfo:
    """The given zone, else $NOWTHEN_TIMEZONE, else the machine's."""
    if isinstance(given, tzinfo):
        return given
    name = given or os.environ.get("NOWTHEN_TIMEZONE")
    if not name:
        from tzlocal import get_localzone

        try:
            return get_localzone()
        except (ZoneInfoNotFoundError, ValueError):  # Containers often have a broken setting.
            return UTC
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError) as error:
        raise InputError(
            f"{name!r} is not a time zone. Use a name such as Europe/Lisbon."
        ) from error


def mode(given: Mode | None, name: str) -> Mode:
    """The given mode, else the one in the variable of that name, else "local"."""
    variable = f"NOWTHEN_{name.upper()}"
    value = (os.environ.get(variable, "").strip().lower() or "local") if given is None else given
    modes: tuple[Mode, ...] = get_args(Mode)
    for known in modes:
        if value == known:
            return known
    what = variable if given is None else name
    raise InputError(f"{what} must be one of {', '.join(modes)}, not {value!r:.80}.")


def switch(name: str, *, default: bool) -> bool:
    value = os.environ.get(name, "").strip().lower()
    if value not in ("", "1", "true", "yes", "on", "0", "false", "no", "off"):
        raise InputError(f"{name} must be on or off, not {value!r}.")
    return value in ("1", "true", "yes", "on") if value else default
