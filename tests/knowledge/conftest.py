import pytest

from nowthen.brain import workings
from nowthen.storage import reads, schema
from tests.model_server import model_server  # noqa: F401


@pytest.fixture
def tell(brain):
    """Stores a text with the entities and relations given, in the notation of the corpus.

    It is keyed, so it is not judged, and these tests do not depend on what a model makes of it.
    """

    def told(text, entities, relations="", *, key=None, into=brain, **more):
        memory = into.remember(text, key=key or text, **more).changes[0].memory
        named = [part.split("=") for part in entities.split("; ") if part]
        related = [part.split(">") for part in relations.split("; ") if part]
        with workings(into).writing() as ledger:
            claim = reads.claims_by(ledger, "memory", [memory.id])[-1].number
            for table, fields, rows in (
                (schema.mentions, ("name", "type"), named),
                (schema.relations, ("subject", "predicate", "object"), related),
            ):
                ledger.delete(table, "claim", [claim])
                given = (dict(zip(fields, row, strict=True)) for row in rows)
                ledger.insert(table, ({"claim": claim, "confidence": 0.8, **g} for g in given))
        return memory

    return told
