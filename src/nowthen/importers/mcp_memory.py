"""The file of MCP's reference memory server: entities and relations, with no dates."""

from collections.abc import Iterator

from nowthen.importers.items import (
    Found,
    Item,
    MalformedError,
    Options,
    Record,
    Skipped,
    Unreadable,
    name_in,
)

_OWNER = ("default_user", "user")  # The server's suggested prompt calls the user this.


def recognises(record: Record) -> bool:
    kind = record.get("type")
    return (kind == "entity" and "observations" in record) or (
        kind == "relation" and "relationType" in record
    )


def read(record: Record, options: Options) -> Iterator[Found]:
    if record.get("type") == "relation":
        words = " ".join(_words(record, field) for field in ("from", "relationType", "to"))
        yield _note(f"{words}.")
    elif record.get("type") == "entity":
        yield from _observations(_words(record, "name"), record.get("observations"))
    else:
        yield Skipped("lines that are neither entities nor relations")


def _observations(name: str, observations: object) -> Iterator[Found]:
    if not isinstance(observations, list):
        raise MalformedError("the entity has no list of observations")
    if not observations:
        yield Skipped("entities without observations")
    for observation in observations:
        if isinstance(observation, str) and observation.strip():
            yield _note(f"# {name}\n{observation.strip()}")
        else:
            yield Unreadable("an observation is not text")


def _words(record: Record, field: str) -> str:
    if not (name := name_in(record, field)):
        raise MalformedError(f"it has no {field!r}")
    return "User" if name.lower() in _OWNER else " ".join(name.replace("_", " ").split())


def _note(text: str) -> Item:
    more = {"role": "agent"}
    return Item(
        text=text, note=True, identity=("mcp", text), at=None, source="MCP memory", more=more
    )
