"""Where a remote model is. Light to import."""

import os
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from nowthen.errors import InputError

TIMEOUT = 60.0  # Seconds. The openai client's own default is ten minutes.


@dataclass(frozen=True)
class Endpoint:
    """A model behind an OpenAI-compatible API, such as Ollama, llama.cpp or OpenRouter."""

    base_url: str
    model: str
    key: str | None = field(default=None, repr=False)
    timeout: float = TIMEOUT

    def __post_init__(self) -> None:
        if not _is_url(self.base_url):
            raise InputError(
                "An endpoint's base URL looks like http://localhost:11434/v1, with no password."
            )
        if not isinstance(self.model, str) or not self.model.strip():
            raise InputError("An endpoint needs the name of a model.")
        if not isinstance(self.key, str | None):
            raise InputError(f"An endpoint's key is a string, not {type(self.key).__name__}.")
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise InputError("The endpoint's key has a line break or another stray character.")
        if not isinstance(self.timeout, int | float) or not 0 < self.timeout < float("inf"):
            raise InputError(f"An endpoint's timeout is in seconds, not {self.timeout!r}.")

    @classmethod
    def from_settings(cls) -> Self | None:
        """From $NOWTHEN_LLM_URL, _MODEL, _KEY and _TIMEOUT. None if no LLM is set."""
        url, model, key, timeout = (
            os.environ.get(f"NOWTHEN_LLM_{name}", "").strip()
            for name in ("URL", "MODEL", "KEY", "TIMEOUT")
        )
        if not url and not model:
            return None
        if not url or not model:
            raise InputError("Set both NOWTHEN_LLM_URL and NOWTHEN_LLM_MODEL, or neither.")
        if timeout and not timeout.replace(".", "", 1).isdecimal():
            raise InputError(f"NOWTHEN_LLM_TIMEOUT must be a number of seconds, not {timeout!r}.")
        return cls(url, model, key or None, float(timeout or TIMEOUT))

    def __str__(self) -> str:
        return f"{self.model} at {urlsplit(self.base_url).netloc}"


def _is_url(value: object) -> bool:
    try:
        parts = urlsplit(value if isinstance(value, str) and value.isprintable() else "")
        named = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return named and parts.scheme in ("http", "https") and parts.username is None
