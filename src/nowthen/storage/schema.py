"""The tables that hold memory. Every key starts with the brain, and goes when the brain does."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    func,
    text,
    type_coerce,
)
from sqlalchemy.types import UserDefinedType

FORMAT = 1
EPOCH, MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
NEVER = 2**63 - 1  # In microseconds: the end of what has not ended.
metadata = MetaData()


def microseconds(moment: datetime) -> int:
    return (moment - EPOCH) // MICROSECOND


class Moment(TypeDecorator[datetime]):
    """Microseconds since 1970 in UTC. SQLite's own date type drops the offset unconverted."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else microseconds(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else EPOCH + value * MICROSECOND


def raw(moment: ColumnElement[datetime], missing: int = 0) -> ColumnElement[int]:
    """As microseconds, for when there are too many rows to make a datetime for each."""
    return func.coalesce(type_coerce(moment, BigInteger), missing)


def vector_literal(vector: bytes | None) -> str | None:
    return str(np.frombuffer(vector, np.int8).tolist()) if vector else None


class Embedding(UserDefinedType[bytes]):
    """int8 bytes as pgvector's smallest type, halfvec, which holds them exactly."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "embedding"

    def bind_processor(self, dialect: Dialect) -> Callable[[bytes | None], str | None]:
        return vector_literal

    def column_expression(self, colexpr: ColumnElement[bytes]) -> ColumnElement[bytes]:
        return func.packed(colexpr, type_=self)

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], bytes]:
        def unpacked(packed: bytes | None) -> bytes:
            return np.frombuffer(packed, ">f2", offset=4).astype("i1").tobytes() if packed else b""

        return unpacked


def required(name: str, kind: Any, *, key: bool = False) -> Column[Any]:
    return Column(name, kind, nullable=False, primary_key=key, autoincrement=False)


def brain_column() -> Column[int]:
    return Column("brain", ForeignKey("brains.id", ondelete="CASCADE"), primary_key=True)


# The format, and the names of the models that made the vectors.
settings = Table("settings", metadata, required("name", Text, key=True), required("value", Text))

brains = Table(
    "brains",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    # Each write raises the revision. One that removes or rewrites entries raises the epoch too,
    # which tells every process to load its search index afresh.
    required("revision", BigInteger),
    required("epoch", Integer),
    required("next_source", Integer),
    required("next_entry", Integer),
    sqlite_autoincrement=True,  # An erased brain's id must not come back.
)

sources = Table(
    "sources",
    metadata,
    brain_column(),
    required("number", Integer, key=True),
    required("id", Text),
    required("text", Text),
    required("note", Boolean),
    required("role", Text),
    Column("speaker", Text),
    Column("conversation", Text),
    Column("label", Text),
    required("scope", Text),
    required("said_at", Moment),
    required("dated", Boolean),
    required("recorded_at", Moment),
    required("metadata", Text),  # JSON, as text so that it comes back exactly.
    required("answerable", Boolean),
    required("unread", Boolean),
    Index("sources_by_id", "brain", "id", unique=True),
    Index("sources_by_conversation", "brain", "conversation", "number"),
)

entries = Table(
    "entries",
    metadata,
    brain_column(),
    required("number", Integer, key=True),
    required("source", Integer),
    required("start", Integer),
    required("stop", Integer),
    required("turn", Boolean),
    required("asks", Boolean),
    required("length", Integer),  # In terms.
    Column("vector", LargeBinary().with_variant(Embedding(), "postgresql")),  # int8, or empty.
    Index("entries_by_source", "brain", "source"),
)

claims = Table(
    "claims",
    metadata,
    brain_column(),
    required("number", Integer, key=True),  # That of its entry.
    required("source", Integer),
    required("value", Integer),
    Column("memory", Text),
    required("forgotten", Boolean),
    required("revision", BigInteger),  # When it last changed, or the memory that it leads or led.
    required("digest", Text),
    required("text", Text),
    Column("subject", Text),
    required("kind", Text),
    required("scope", Text),
    Column("key", Text),
    Column("speaker", Text),
    required("english", Boolean),
    required("importance", Double),
    required("confidence", Double),
    required("said_at", Moment),
    required("dated", Boolean),
    required("valid_from", Moment),
    required("attested_at", Moment),
    Column("event_from", Moment),
    Column("event_to", Moment),
    Column("slot", LargeBinary),  # int8
    Index("claims_by_value", "brain", "value"),
    Index("claims_by_memory", "brain", "memory"),
    Index("claims_by_digest", "brain", "digest"),
    Index("claims_by_revision", "brain", "revision"),
    Index(
        "claims_by_key",
        *("brain", "scope", "key", "dated", "attested_at", "said_at", "number"),
        sqlite_where=text("key IS NOT NULL"),
        postgresql_where=text("key IS NOT NULL"),
    ),
)

# Apart from `id` and `pinned`, this follows from the claims and links (see timeline/runs.py).
memories = Table(
    "memories",
    metadata,
    brain_column(),
    required("id", Text, key=True),
    required("lead", Integer),
    required("value", Integer),
    required("valid_from", Moment),
    Column("valid_to", Moment),
    Column("ended_by", Integer),
    required("retracted", Boolean),
    required("confidence", Double),
    required("last_said_at", Moment),
    required("pinned", Boolean),
    Index("memories_by_lead", "brain", "lead"),
    Index("memories_by_value", "brain", "value"),
)

links = Table(
    "links",
    metadata,
    brain_column(),
    required("earlier", Integer, key=True),
    required("later", Integer, key=True),
    required("kind", Text),
    required("earlier_value", Integer),
    required("later_value", Integer),
    Column("since", Moment),
    Column("until", Moment),
    Column("valid_from", Moment),
    Index("links_by_earlier", "brain", "earlier_value"),
    Index("links_by_later", "brain", "later_value"),
)

mentions = Table(
    "mentions",
    metadata,
    brain_column(),
    required("claim", Integer, key=True),
    required("name", Text, key=True),
    required("type", Text),
    required("confidence", Double),
)

relations = Table(
    "relations",
    metadata,
    brain_column(),
    required("claim", Integer, key=True),
    required("subject", Text, key=True),
    required("predicate", Text, key=True),
    required("object", Text, key=True),
    required("confidence", Double),
)

# Hashes of idempotency keys. They outlive forgetting, so that a second import restores nothing.
receipts = Table(
    "receipts",
    metadata,
    brain_column(),
    required("digest", Text, key=True),
    Column("source_id", Text),
)
