"""Settings that come from the environment when the caller gives none. Light to import."""

import os
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nowthen.errors import InputError

DEFAULT_BRAIN = "default"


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


def switch(name: str, *, default: bool) -> bool:
    value = os.environ.get(name, "").strip().lower()
    if value not in ("", "1", "true", "yes", "on", "0", "false", "no", "off"):
        raise InputError(f"{name} must be on or off, not {value!r}.")
    return value in ("1", "true", "yes", "on") if value else default
