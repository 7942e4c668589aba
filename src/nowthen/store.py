"""Store: one file or database, which holds brains."""

import os
from collections.abc import Callable
from contextlib import closing
from datetime import tzinfo
from types import TracebackType
from typing import Self

from nowthen import checking, settings
from nowthen.brain import Brain
from nowthen.errors import InputError
from nowthen.llm import embedders
from nowthen.llm.endpoint import Endpoint
from nowthen.settings import Mode
from nowthen.storage.database import Database
from nowthen.telemetry import Telemetry
from nowthen.workings import Adviser, Shared, Workings
from nowthen.writing import reembedding, rereading

Location = str | os.PathLike[str] | None


def open(
    location: Location = None,
    *,
    reader: Mode | None = None,
    verdict: Mode | None = None,
    llm: Endpoint | None = None,
    embedder: embedders.Choice | None = None,
    timezone: str | tzinfo | None = None,
    transcripts: bool | None = None,
) -> "Store":
    """Open a store, creating it if need be.

    `location` is a path or a postgresql:// URL; the default is $NOWTHEN_STORE, else the user's
    data folder. Times without a zone are in `timezone`, by default the machine's. With
    `transcripts=False`, only the parts of chat turns that became memories are kept.

    `reader` and `verdict` say when the endpoint `llm` reads writes and judges recall: "local"
    (never), "unsure" (where the local models are) or "llm" (always). `embedder` is "local", a
    folder with an ONNX model, an Endpoint, or any object with a `name` and `embed(texts)`.
    """
    zone, chosen = settings.zone(timezone), embedders.chosen(embedder)
    reader, verdict = settings.mode(reader, "reader"), settings.mode(verdict, "verdict")
    adviser = _adviser(llm, wanted={reader, verdict} != {"local"})
    if transcripts is None:
        transcripts = settings.switch("NOWTHEN_TRANSCRIPTS", default=True)
    elif not isinstance(transcripts, bool):  # "off" is truthy, and would keep every turn.
        raise InputError(f"transcripts must be True or False, not {transcripts!r:.80}.")
    database = _database(location)
    try:
        telemetry = Telemetry(database)
        reembedding.make_ready(database, chosen)
    except BaseException:
        database.close()
        raise
    return Store(
        Shared(
            database=database,
            embedder=chosen,
            zone=zone,
            transcripts=transcripts,
            telemetry=telemetry,
            adviser=adviser,
            reader=reader,
            verdict=verdict,
        )
    )


def reembed(
    location: Location = None,
    *,
    embedder: embedders.Choice | None = None,
    progress: Callable[[int], object] | None = None,
) -> int:
    """Change a store over to another embedder, and give the number of vectors made.

    The store cannot be used until this has finished. If it is interrupted, it goes on from there
    when called again. `progress` is called with the number so far.
    """
    chosen = embedders.chosen(embedder)
    with closing(_database(location)) as database:
        made = 0
        for count in reembedding.reembed(database, chosen):
            made += count
            if progress:
                progress(made)
        return made


def _database(location: Location) -> Database:
    if not isinstance(location, str | os.PathLike | None):
        raise InputError(f"A store's location is a path or a URL, not {type(location).__name__}.")
    where = settings.default_store() if location is None else os.fspath(location)
    return Database(checking.text(where, "The store's location", 4096))


def _adviser(llm: Endpoint | None, *, wanted: bool) -> Adviser | None:
    if not isinstance(llm, Endpoint | None):
        raise InputError(f"llm must be a nowthen.llm.Endpoint, not {type(llm).__name__}.")
    if llm is None and not wanted:
        return None
    if not (endpoint := llm or Endpoint.from_settings()):
        raise InputError(
            "No LLM is set. Set NOWTHEN_LLM_URL, NOWTHEN_LLM_MODEL and, if it needs one, "
            "NOWTHEN_LLM_KEY, or pass llm=Endpoint(base_url, model, key)."
        )
    from nowthen.llm.adviser import EndpointAdviser

    return EndpointAdviser(endpoint)


class Store:
    """Get one from `nowthen.open`. Threads can share it, and processes can share its file."""

    def __init__(self, shared: Shared) -> None:
        self._shared = shared

    def brain(self, name: str = settings.DEFAULT_BRAIN) -> Brain:
        """A brain exists from its first write."""
        return Brain(Workings(self._shared, checking.name(name, "The brain's name")))

    def brains(self) -> list[str]:
        return self._shared.database.brain_names()

    def reread(self, brain: str | None = None) -> rereading.Reread:
        """Have the LLM read the sources that it missed, in one brain or in all of them."""
        names = self.brains() if brain is None else [checking.name(brain, "The brain's name")]
        return rereading.reread(self._shared, names)

    @property
    def telemetry(self) -> Telemetry:
        return self._shared.telemetry

    def close(self) -> None:
        self._shared.telemetry.close()
        self._shared.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Store {self._shared.database.backend.description!r}>"


def shared(store: Store) -> Shared:
    """For nowthen's own surfaces, where they need more than the public methods. Not public."""
    return store._shared
