import pytest

from nowthen.brain import workings
from nowthen.claims import Named, Triple
from nowthen.storage import graph, reads
from tests.model_server import model_server  # noqa: F401


@pytest.fixture
def tell(brain):
    """Stores a text with the entities and relations given, in the notation of the corpus.

    It is keyed, so it is not judged, and these tests do not depend on what a model makes of it.
    """

    def told(text, entities, relations="", *, key=None, into=brain, **more):
        memory = into.remember(text, key=key or text, **more).changes[0].memory
        named = [Named(*part.split("="), 0.8) for part in entities.split("; ") if part]
        related = [Triple(*part.split(">"), 0.8) for part in relations.split("; ") if part]
        with workings(into).writing() as ledger:
            claim = reads.claims_by(ledger, "memory", [memory.id])[-1].number
            graph.retag(ledger, claim, named, related)
        return memory

    return told
