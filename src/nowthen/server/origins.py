"""Keeps other web pages away from a server that the user's browser can reach."""

from urllib.parse import urlsplit

from fastapi import HTTPException, Request

from nowthen.server.options import Options, is_loopback


def check_host(request: Request, options: Options) -> None:
    """A page can point its own domain at loopback, but the Host header then names that domain."""
    if not is_loopback(options.host) and not options.allowed_hosts:
        return
    name = _hostname(request.headers.get("host", ""))
    if not is_loopback(name) and name not in options.allowed_hosts:
        raise HTTPException(
            403, f"This server does not answer to the host {name!r:.80}. See --allow-host."
        )


def check_origin(request: Request, options: Options) -> None:
    headers = request.headers
    if (origin := headers.get("origin")) is not None:
        own = origin.lower().partition("://")[2] == headers.get("host", "").lower()
        welcome = own or origin in options.allowed_origins
    else:
        # An image or a script on another page sends no Origin. A link to the browser is harmless.
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        welcome = not foreign or request.scope["path"] == "/"
    if not welcome:
        raise HTTPException(403, "Requests from other web pages are refused. See --allow-origin.")


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
