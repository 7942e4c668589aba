"""Verifies a store, and rebuilds what follows from its sources, claims and links."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from nowthen.brain import workings
from nowthen.errors import StoreError
from nowthen.storage import reads, transfer, vectors
from nowthen.storage.ledger import Ledger
from nowthen.storage.rebuilding import rebuild
from nowthen.store import Store, shared
from nowthen.timeline.runs import Timeline, rivals
from nowthen.transfer import choosing
from nowthen.words import terms, visible
from nowthen.workings import Workings


@dataclass(kw_only=True)
class Check:
    """`problems` is empty for a sound store. `repaired` lists those that are now gone."""

    brains: int = 0
    sources: int = 0
    memories: int = 0
    problems: list[str] = field(default_factory=list)
    repaired: list[str] = field(default_factory=list)


def check(store: Store, *, brain: str | None = None, repair: bool = False) -> Check:
    """Verify one brain, or all. `repair` rebuilds the indexes, and leaves what was said alone."""
    names = choosing.brains(store, brain)
    before = _inspect(store, names)
    if not repair:
        return before
    transfer.rebuild_file_indexes(shared(store).database)
    for name in names:
        _repair(workings(store.brain(name)))
    after = _inspect(store, names)
    after.repaired = [problem for problem in before.problems if problem not in after.problems]
    return after


def _inspect(store: Store, names: list[str]) -> Check:
    database, found = shared(store).database, Check()
    try:
        found.problems += [f"the file: {fault}" for fault in transfer.file_damage(database)]
        # What is read from damaged pages would only mislead.
        for name in [] if found.problems else names:
            with database.reading(name) as ledger:
                _inspect_brain(ledger, found)
    except StoreError as error:
        if not transfer.is_corruption(error):
            raise
        found.problems.append("the file: a page of it cannot be read")
    return found


def _inspect_brain(ledger: Ledger, found: Check) -> None:
    found.brains += 1
    found.sources += transfer.size(ledger, "source")
    found.memories += transfer.size(ledger, "memory")
    counts = {"memories that differ from their claims": _misplaced(ledger)} | _unindexed(ledger)
    faults = [f"{what}: {count:,}" for what, count in counts.items() if count]
    found.problems += [f"{ledger.name}: {f}" for f in transfer.broken_rows(ledger) + faults]


def _misplaced(ledger: Ledger) -> int:
    wrong = 0
    for values in transfer.value_pages(ledger):
        links = reads.links_of(ledger, values)
        needed = set(values) | rivals(values, links)
        timeline = Timeline(
            reads.claims_by(ledger, "value", needed), reads.links_of(ledger, needed)
        )
        runs = [pair for value in values for pair in timeline.runs(value)]
        expected = {(claim.memory, run) for run, claims in runs for claim in claims}
        stored = {(memory.id, memory.run) for memory in reads.memories_by(ledger, "value", values)}
        wrong += len({memory_id for memory_id, _ in expected ^ stored})
    return wrong


def _unindexed(ledger: Ledger) -> dict[str, int]:
    """Each term's list is compared by its length and its sum, so that none has to be kept."""
    lengths, sums, missing = Counter[str](), defaultdict[str, int](int), 0
    for page in transfer.pages(ledger, "entry"):
        for entry in page:
            missing += not entry["vector"]
            for term in terms(entry["text"]):
                lengths[term] += 1
                sums[term] += entry["number"]
    lists = ((term, ledger.postings(term)) for term in lengths)
    wrong = sum((len(found), sum(found)) != (lengths[term], sums[term]) for term, found in lists)
    return {"words that are wrongly indexed": wrong, "entries without a vector": missing}


def _repair(brain: Workings) -> None:
    with brain.writing() as ledger:
        transfer.rebuild_words(ledger)
        for values in transfer.value_pages(ledger):
            rebuild(ledger, values)
    while _embed_some(brain):
        pass


def _embed_some(brain: Workings) -> bool:
    with brain.viewing() as view:
        seen = view.ledger
        bare = transfer.without_vectors(seen)
    if not bare:
        return False
    made = brain.shared.embed([visible(entry["text"]) for entry in bare])
    with brain.writing() as ledger:
        # If something was forgotten meanwhile, these could be the vectors of its text.
        if ledger.still_has(seen):
            vectors.replace(ledger, vectors.SEARCH, [entry["number"] for entry in bare], made)
    return True
