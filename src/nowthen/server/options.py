"""How a server is set up. Light to import, so that the command's help can state the defaults."""

from dataclasses import dataclass
from ipaddress import ip_address

from nowthen.settings import DEFAULT_BRAIN

HOST, PORT = "127.0.0.1", 8765
MAX_BODY = 1_048_576  # Bytes.
RATE_LIMIT = 6000  # Requests a minute, for each caller.


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True, kw_only=True)
class Options:
    host: str = HOST
    brain: str = DEFAULT_BRAIN
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    max_body: int = MAX_BODY
    rate_limit: int = RATE_LIMIT
    demo: bool = False

    @property
    def exposed(self) -> bool:
        """Whether other machines can reach it, directly or through a proxy."""
        return not is_loopback(self.host) or bool(self.allowed_hosts)
