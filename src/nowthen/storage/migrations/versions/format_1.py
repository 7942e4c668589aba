"""Format 1. A released migration never changes, so this one takes nothing from the live tables."""

from typing import Any

from alembic import context, op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    Text,
    text,
)

from nowthen.storage.schema import Embedding

revision = "1"
down_revision = None


def _key(kind: Any, names: str) -> list[Column[Any]]:
    return [Column(name, kind, primary_key=True, autoincrement=False) for name in names.split()]


def _required(kind: Any, names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names.split()]


def _optional(kind: Any, names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names.split()]


def _brain() -> Column[int]:
    return Column("brain", Integer, ForeignKey("brains.id", ondelete="CASCADE"), primary_key=True)


def _index(name: str, table: str, columns: str, *, unique: bool = False, where: str = "") -> None:
    only = text(where) if where else None
    op.create_index(
        name, table, columns.split(), unique=unique, sqlite_where=only, postgresql_where=only
    )


def upgrade() -> None:
    op.create_table(
        "brains",
        Column("id", Integer, primary_key=True),
        Column("name", Text, nullable=False, unique=True),
        *_required(BigInteger, "revision"),
        *_required(Integer, "epoch next_source next_entry"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "platform_alerts",
        *_key(Text, "tool rule"),
        *_key(Integer, "number"),
        *_required(Text, "state"),
        *_required(BigInteger, "at calls"),
        *_required(Double, "value threshold"),
        *_required(Integer, "attempts"),
        *_optional(BigInteger, "due_at"),
    )
    op.create_table("platform_drops", *_required(BigInteger, "at events"))
    op.create_table(
        "platform_signals",
        Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        *_required(Text, "tool event"),
        *_required(BigInteger, "at microseconds context_size"),
        *_optional(Text, "error_type"),
    )
    _index("signals_by_tool", "platform_signals", "tool at microseconds context_size")
    _index(
        "signals_that_failed",
        "platform_signals",
        "tool at error_type",
        where="error_type IS NOT NULL",
    )
    op.create_table("settings", *_key(Text, "name"), *_required(Text, "value"))
    op.create_table(
        "tokens",
        *_key(Text, "name"),
        Column("digest", Text, nullable=False, unique=True),
        *_required(Text, "brains"),
        *_required(Boolean, "write"),
        *_required(BigInteger, "created_at"),
    )
    op.create_table("aliases", _brain(), *_key(Text, "name"), *_required(Text, "target"))
    op.create_table(
        "claims",
        _brain(),
        *_key(Integer, "number"),
        *_required(Integer, "source value"),
        *_optional(Text, "memory subject key speaker"),
        *_required(Boolean, "forgotten english dated"),
        *_required(BigInteger, "revision said_at valid_from attested_at"),
        *_required(Text, "digest text kind scope"),
        *_required(Double, "importance confidence"),
        *_optional(BigInteger, "event_from event_to"),
        *_optional(LargeBinary, "slot"),
    )
    _index("claims_by_digest", "claims", "brain digest")
    _index(
        "claims_by_key",
        "claims",
        "brain scope key dated attested_at said_at number",
        where="key IS NOT NULL",
    )
    _index("claims_by_memory", "claims", "brain memory")
    _index("claims_by_revision", "claims", "brain revision")
    _index("claims_by_value", "claims", "brain value")
    op.create_table(
        "entries",
        _brain(),
        *_key(Integer, "number"),
        *_required(Integer, "source start stop length"),
        *_required(Boolean, "turn asks"),
        Column("vector", LargeBinary().with_variant(Embedding(), "postgresql")),
    )
    _index("entries_by_source", "entries", "brain source")
    op.create_table(
        "links",
        _brain(),
        *_key(Integer, "earlier later"),
        *_required(Text, "kind"),
        *_required(Integer, "earlier_value later_value"),
        *_optional(BigInteger, "since until valid_from"),
    )
    _index("links_by_earlier", "links", "brain earlier_value")
    _index("links_by_later", "links", "brain later_value")
    op.create_table(
        "memories",
        _brain(),
        *_key(Text, "id"),
        *_required(Integer, "lead value"),
        *_required(BigInteger, "valid_from last_said_at"),
        *_optional(BigInteger, "valid_to"),
        *_optional(Integer, "ended_by"),
        *_required(Boolean, "retracted pinned"),
        *_required(Double, "confidence"),
    )
    _index("memories_by_lead", "memories", "brain lead")
    _index("memories_by_value", "memories", "brain value")
    op.create_table(
        "mentions",
        _brain(),
        *_key(Integer, "claim"),
        *_key(Text, "name"),
        *_required(Text, "type"),
        *_required(Double, "confidence"),
    )
    op.create_table("receipts", _brain(), *_key(Text, "digest"), *_optional(Text, "source_id"))
    op.create_table(
        "relations",
        _brain(),
        *_key(Integer, "claim"),
        *_key(Text, "subject predicate object"),
        *_required(Double, "confidence"),
    )
    op.create_table(
        "sources",
        _brain(),
        *_key(Integer, "number"),
        *_required(Text, "id text role scope metadata"),
        *_required(Boolean, "note dated answerable unread"),
        *_optional(Text, "speaker conversation label"),
        *_required(BigInteger, "said_at recorded_at"),
    )
    _index("sources_by_conversation", "sources", "brain conversation number")
    _index("sources_by_id", "sources", "brain id", unique=True)
    context.config.attributes["backend"].create_search(op.get_bind())
