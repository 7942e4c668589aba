"""Destroys memories, sources and brains, with every copy of their text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from nowthen.claims import Claim, Span
from nowthen.errors import ModelError, NotFoundError, StoreError
from nowthen.storage import reads, schema, vectors
from nowthen.storage.ledger import AnyRow, Ledger, OvertakenError
from nowthen.storage.rebuilding import rebuild
from nowthen.words import BLANK, terms
from nowthen.workings import Workings
from nowthen.writing.echoes import Echoes

_TOMBSTONE = dict.fromkeys(("memory", "subject", "speaker", "slot", "event_from", "event_to"))
_TOMBSTONE_TEXT = {"forgotten": True, "text": "", "digest": ""}


def forget(workings: Workings, column: str, value: str) -> int:
    """`column` is `memory`, or a source's `id` or `conversation`. Gives the memories destroyed."""
    with workings.writing() as ledger:
        if column == "memory":
            claims, whole = reads.claims_by(ledger, "memory", [reads.memory(ledger, value).id]), []
        else:
            whole = [row.number for row in ledger.select(schema.sources, column, [value])]
            if not whole:
                what = "source" if column == "id" else column
                raise NotFoundError(f"The brain {ledger.name!r} has no {what} {value!r}.")
            held = ledger.select(schema.entries, "source", whole)
            claims = reads.claims_by(ledger, "number", (row.number for row in held))
        destroyed, rewritten = destroy(ledger, claims, whole)
    _finish(workings, ledger, rewritten)
    return destroyed


def forget_memories(
    workings: Workings, memory_ids: Sequence[str], sources: Sequence[int] = ()
) -> int:
    """For expiry, where a later reply that only shares a name with an old memory is no copy."""
    with workings.writing() as ledger:
        held = [row.number for row in ledger.select(schema.entries, "source", sources)]
        found = reads.claims_by(ledger, "memory", memory_ids)
        claims = {c.number: c for c in found + reads.claims_by(ledger, "number", held)}
        destroyed, rewritten = destroy(ledger, list(claims.values()), sources, by_name=False)
    _finish(workings, ledger, rewritten)
    return destroyed


def erase(workings: Workings) -> None:
    with workings.shared.database.writing(workings.brain) as ledger:
        ledger.erase()
    _finish(workings, ledger, {})


def destroy(
    ledger: Ledger, claims: Sequence[Claim], whole: Sequence[int], *, by_name: bool = True
) -> tuple[int, dict[int, str]]:
    """Gives the number of memories that are gone, and the new text of each turn that changed."""
    numbers = {claim.number for claim in claims}
    named = reads.names_in(ledger, numbers)
    _bury(ledger, claims)
    rebuilt = rebuild(ledger, {claim.value for claim in claims})
    gone = {claim.memory for claim in claims} - {*rebuilt.after, None}
    blanks: dict[int, list[Span]] = defaultdict(list)
    for row in ledger.select(schema.entries, "number", numbers):
        blanks[row.source].append((row.start, row.stop))
    echoes = Echoes(ledger, numbers, set(whole))
    for claim in claims:
        if claim.memory in gone:
            for source, span in echoes.of(claim, named[claim.number], by_name=by_name):
                blanks[source].append(span)
    ledger.epoch += 1
    return len(gone), _blank(ledger, blanks, numbers, set(whole))


def _bury(ledger: Ledger, claims: Sequence[Claim]) -> None:
    """The times and links stay, so that what a claim replaced does not come back."""
    numbers = [claim.number for claim in claims]
    ledger.update(schema.claims, "number", numbers, **_TOMBSTONE, **_TOMBSTONE_TEXT)
    ledger.delete(schema.mentions, "claim", numbers)
    ledger.delete(schema.relations, "claim", numbers)
    for scope, key in {(claim.scope, claim.key) for claim in claims if claim.key is not None}:
        under_key = reads.under_key(ledger, scope, key)
        if all(claim.forgotten for claim in under_key):
            ledger.update(schema.claims, "number", (claim.number for claim in under_key), key=None)


def _blank(
    ledger: Ledger, blanks: dict[int, list[Span]], buried: set[int], whole: set[int]
) -> dict[int, str]:
    entries: dict[int, list[AnyRow]] = defaultdict(list)
    for row in ledger.select(schema.entries, "source", blanks.keys() | whole):
        entries[row.source].append(row)
    surviving = reads.memory_ids(ledger, (row.number for rows in entries.values() for row in rows))
    emptied, rewritten = set(whole), dict[int, str]()
    removed = [row.number for source in whole for row in entries[source]]
    for source in ledger.select(schema.sources, "number", blanks.keys() - whole):
        rows = entries[source.number]
        spared = [(row.start, row.stop) for row in rows if row.number in surviving]
        text = _blanked(source.text, blanks[source.number], spared)
        lost = []
        for row in rows:
            left = text[row.start : row.stop]
            changed = left != source.text[row.start : row.stop]
            if row.number in buried or (changed and not terms(left)):
                lost.append(row.number)
            elif changed:
                rewritten[row.number] = left.replace(BLANK, " ")
        removed += lost
        if len(lost) == len(rows):
            emptied.add(source.number)
        elif text != source.text:
            ledger.update(schema.sources, "number", [source.number], text=text)
    ledger.delete(schema.sources, "number", emptied)
    _reindex(ledger, removed, rewritten)
    return rewritten


def _blanked(text: str, spans: Iterable[Span], spared: Iterable[Span]) -> str:
    """A surviving memory's own words stay, whatever else they are part of."""
    characters = list(text)
    for start, stop in spans:
        characters[start:stop] = BLANK * (stop - start)
    for start, stop in spared:
        characters[start:stop] = text[start:stop]
    return "".join(characters)


def _reindex(ledger: Ledger, removed: list[int], rewritten: dict[int, str]) -> None:
    indexed = {number: terms(text) for number, text in rewritten.items()}
    ledger.delete(schema.entries, "number", removed)
    for number, text in rewritten.items():
        row = {"vector": b"", "length": len(indexed[number]), "asks": "?" in text}
        ledger.update(schema.entries, "number", [number], **row)
    ledger.backend.remove_terms(ledger.connection, ledger.brain, [*removed, *rewritten])
    ledger.backend.add_terms(ledger.connection, ledger.brain, indexed)


def _finish(workings: Workings, committed: Ledger, rewritten: dict[int, str]) -> None:
    workings.shared.replicas.drop(workings.brain)
    workings.shared.database.scrub()
    if not rewritten:
        return
    # Forgetting is done, and must not fail now. With no vectors, these turns are found by words.
    with suppress(ModelError, StoreError, OvertakenError):
        made = workings.shared.embed(list(rewritten.values()))
        with workings.writing() as ledger:
            if not ledger.still_has(committed):
                raise OvertakenError
            vectors.replace(ledger, vectors.SEARCH, list(rewritten), made)
