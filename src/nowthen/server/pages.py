"""Serves the memory browser's files. They are the same for everybody, and hold no data."""

from functools import cache
from pathlib import Path

from fastapi import FastAPI, Request, Response

FOLDER = Path(__file__).parent / "browser"
# Not left to `mimetypes`: on Windows it reads the registry, which often has .js as plain text.
MEDIA_TYPES = {
    ".html": "text/html",
    ".woff2": "font/woff2",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}


@cache
def files() -> dict[str, Path]:
    """Each by its URL's path. A request picks from this list, and never names a file itself."""
    found = (path for path in FOLDER.rglob("*") if path.suffix in MEDIA_TYPES)
    by_url = {f"/browser/{path.relative_to(FOLDER).as_posix()}": path for path in found}
    return {"/": FOLDER / "index.html", **by_url}


def _serve(request: Request) -> Response:
    path = files()[request.scope["path"]]
    content, media_type = path.read_bytes(), MEDIA_TYPES[path.suffix]
    if path.suffix == ".html" and request.state.access is None:
        # A browser still shows the page, which asks for a token.
        return Response(content, 401, {"WWW-Authenticate": "Bearer"}, media_type)
    return Response(content, media_type=media_type)


def install(app: FastAPI) -> None:
    for url in files():
        app.add_route(url, _serve, include_in_schema=False)
