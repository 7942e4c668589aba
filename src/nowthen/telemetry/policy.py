"""Telemetry's settings, which come from the environment."""

import math
import os
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Self

from nowthen import settings
from nowthen.errors import InputError


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    enabled: bool = True
    retention: timedelta = timedelta(days=7)
    error_rate: float = 0.05
    median_ms: float = 2000
    min_calls: int = 10
    window: timedelta = timedelta(hours=24)
    webhook: str | None = field(default=None, repr=False)  # Slack's URL is its credential.

    @classmethod
    def from_environment(cls) -> Self:
        usual, day, minute = cls(), timedelta(days=1), timedelta(minutes=1)
        webhook = os.environ.get("NOWTHEN_ALERT_WEBHOOK", "").strip() or None
        if webhook and not webhook.startswith(("http://", "https://")):
            raise InputError("NOWTHEN_ALERT_WEBHOOK must be an http:// or https:// URL.")
        return cls(
            enabled=settings.switch("NOWTHEN_TELEMETRY", default=usual.enabled),
            retention=day * _number("NOWTHEN_TELEMETRY_DAYS", usual.retention / day, 1, 3650),
            error_rate=_number("NOWTHEN_ALERT_ERROR_RATE", usual.error_rate, 0, 1),
            median_ms=_number("NOWTHEN_ALERT_MEDIAN_MS", usual.median_ms, 0, 86_400_000),
            min_calls=math.ceil(_number("NOWTHEN_ALERT_MIN_CALLS", usual.min_calls, 1, 10**9)),
            window=minute * _number("NOWTHEN_ALERT_MINUTES", usual.window / minute, 1, 1440),
            webhook=webhook,
        )


def _number(name: str, default: float, least: int, most: int) -> float:
    given = os.environ.get(name, "").strip()
    try:
        value = float(given or default)
    except ValueError:
        value = math.nan
    if not least <= value <= most:
        raise InputError(f"{name} must be a number from {least} to {most:,}, not {given!r}.")
    return value
