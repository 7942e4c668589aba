"""Destroys memories, sources and brains, with every copy of their text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from nowthen.claims import Claim, Span
from nowthen.errors import ModelError, NotFoundError
from nowthen.reading import layout
from nowthen.storage import reads, schema
from nowthen.storage.ledger import AnyRow, Ledger
from nowthen.storage.rebuilding import rebuild
from nowthen.words import BLANK, specifics, terms, visible
from nowthen.workings import Workings

REPEATS = 0.7  # A reply's sentence with this share of a claim's terms repeats the claim.
_TOMBSTONE = dict.fromkeys(("memory", "subject", "speaker", "slot", "event_from", "event_to"))
_TOMBSTONE_TEXT = {"forgotten": True, "text": "", "digest": ""}


def forget(workings: Workings, column: str, value: str) -> int:
    """`column` is `memory`, or a source's `id` or `conversation`. Gives the memories destroyed."""
    with workings.writing() as ledger:
        whole: list[int] = []
        if column == "memory":
            claims = reads.claims_by(ledger, "memory", [reads.memory(ledger, value).id])
        else:
            whole = [row.number for row in ledger.select(schema.sources, column, [value])]
            if not whole:
                what = "source" if column == "id" else column
                raise NotFoundError(f"The brain {ledger.name!r} has no {what} {value!r}.")
            held = ledger.select(schema.entries, "source", whole)
            claims = reads.claims_by(ledger, "number", (row.number for row in held))
        destroyed, rewritten = destroy(ledger, claims, whole)
    _finish(workings, rewritten)
    return destroyed


def forget_memories(workings: Workings, memory_ids: Sequence[str]) -> int:
    with workings.writing() as ledger:
        destroyed, rewritten = destroy(ledger, reads.claims_by(ledger, "memory", memory_ids), [])
    _finish(workings, rewritten)
    return destroyed


def erase(workings: Workings) -> None:
    with workings.writing() as ledger:
        ledger.erase()
    workings.shared.indexes.drop(workings.brain)
    workings.shared.database.scrub()


def destroy(
    ledger: Ledger, claims: Sequence[Claim], whole: Sequence[int]
) -> tuple[int, dict[int, str]]:
    """Gives the number of memories that are gone, and the new text of each turn that changed."""
    numbers = {claim.number for claim in claims}
    named: dict[int, list[str]] = defaultdict(list)
    for mention in ledger.select(schema.mentions, "claim", numbers):
        named[mention.claim].append(mention.name)
    _bury(ledger, claims)
    rebuilt = rebuild(ledger, {claim.value for claim in claims})
    gone = {claim.memory for claim in claims} - rebuilt.after.keys()
    blanks: dict[int, list[Span]] = defaultdict(list)
    for row in ledger.select(schema.entries, "number", numbers):
        blanks[row.source].append((row.start, row.stop))
    for claim in {claim.text: claim for claim in claims if claim.memory in gone}.values():
        for source, span in _echoes(ledger, claim, named[claim.number], numbers):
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


def _echoes(
    ledger: Ledger, claim: Claim, names: list[str], buried: set[int]
) -> Iterable[tuple[int, Span]]:
    """The sentences of replies that repeat a claim, or a name that only this claim gave."""
    own = set(terms(claim.text))
    postings = {term: set(ledger.postings(term)) - buried for term in own}
    telling = specifics(claim.text) | {term for name in names for term in terms(name)}
    private = {term for term in telling & own if not reads.memory_ids(ledger, postings[term])}
    suspects = ledger.select(schema.entries, "number", set().union(*postings.values()))
    for source in ledger.select(schema.sources, "number", {row.source for row in suspects}):
        if source.role != "user" and not source.note:
            for span in layout.sentences(source.text, (0, len(source.text))):
                shared = own & set(terms(source.text[slice(*span)]))
                if shared & private or len(shared) >= REPEATS * len(own):
                    yield source.number, span


def _blank(
    ledger: Ledger, blanks: dict[int, list[Span]], buried: set[int], whole: set[int]
) -> dict[int, str]:
    entries: dict[int, list[AnyRow]] = defaultdict(list)
    for row in ledger.select(schema.entries, "source", blanks.keys() | whole):
        entries[row.source].append(row)
    surviving = reads.memory_ids(ledger, (row.number for rows in entries.values() for row in rows))
    removed: list[int] = []
    rewritten: dict[int, str] = {}
    for source in ledger.select(schema.sources, "number", blanks.keys() | whole):
        text = source.text
        for start, stop in blanks.get(source.number, ()):
            text = text[:start] + BLANK * (stop - start) + text[stop:]
        kept = 0
        for row in entries[source.number]:
            now = text[row.start : row.stop]
            turn_remains = row.turn and row.number not in buried and terms(now)
            if source.number in whole or not (row.number in surviving or turn_remains):
                removed.append(row.number)
                continue
            kept += 1
            if row.number not in surviving and now != source.text[row.start : row.stop]:
                rewritten[row.number] = now.replace(BLANK, " ")
        if kept:
            ledger.update(schema.sources, "number", [source.number], text=text)
        else:
            ledger.delete(schema.sources, "number", [source.number])
    ledger.delete(schema.entries, "number", removed)
    ledger.update(schema.entries, "number", rewritten, vector=b"")
    ledger.backend.remove_terms(ledger.connection, ledger.brain, [*removed, *rewritten])
    ledger.backend.add_terms(
        ledger.connection, ledger.brain, {n: terms(t) for n, t in rewritten.items()}
    )
    return rewritten


def _finish(workings: Workings, rewritten: dict[int, str]) -> None:
    workings.shared.indexes.drop(workings.brain)
    workings.shared.database.scrub()
    if not rewritten:
        return
    # Forgetting must not depend on a model. Without one, these turns are found by their words.
    with suppress(ModelError):
        vectors = workings.shared.embed([visible(text) for text in rewritten.values()])
        with workings.writing() as ledger:
            for number, vector in zip(rewritten, vectors, strict=True):
                ledger.update(schema.entries, "number", [number], vector=vector.tobytes())
            ledger.epoch += 1
