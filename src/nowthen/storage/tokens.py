"""Access tokens for the server. Only their hashes are kept."""

import hashlib
import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Boolean, Column, Table, Text, bindparam, delete, insert, select

from nowthen.errors import InputError, NotFoundError
from nowthen.storage.database import Database
from nowthen.storage.ledger import AnyRow
from nowthen.storage.schema import Moment, metadata, required

PREFIX = "nwt_"  # Lets a secret scanner recognise one.

tokens = Table(
    "tokens",
    metadata,
    required("name", Text, key=True),
    Column("digest", Text, nullable=False, unique=True),
    required("brains", Text),  # JSON. Names, since a token may be made before its brain.
    required("write", Boolean),
    required("created_at", Moment),
)
_BY_DIGEST = select(tokens).where(tokens.c.digest == bindparam("digest"))
_ANY = select(tokens.c.name).limit(1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Token:
    """What a token allows. `brains` is None for all of them."""

    name: str
    brains: list[str] | None
    write: bool
    created_at: datetime


def _digest(secret: str) -> str:
    # A secret has 256 random bits, so a slow, salted hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _token(row: AnyRow) -> Token:
    return Token(
        name=row.name, brains=json.loads(row.brains), write=row.write, created_at=row.created_at
    )


def create(
    database: Database, name: str, brains: Sequence[str] | None, *, write: bool, now: datetime
) -> str:
    """Gives the secret, which cannot be had again."""
    secret = PREFIX + secrets.token_urlsafe(32)
    allowed = json.dumps(None if brains is None else sorted(set(brains)))
    with database.transaction(write=True) as connection:
        if connection.scalar(_ANY.where(tokens.c.name == name)) is not None:
            raise InputError(f"A token named {name!r} exists. Revoke it, or choose another name.")
        row = {"name": name, "digest": _digest(secret), "brains": allowed, "write": write}
        connection.execute(insert(tokens), {**row, "created_at": now})
    return secret


def revoke(database: Database, name: str) -> None:
    with database.transaction(write=True) as connection:
        if not connection.execute(delete(tokens).where(tokens.c.name == name)).rowcount:
            raise NotFoundError(f"There is no token named {name!r}. See `nowthen token list`.")


def find(database: Database, secret: str) -> Token | None:
    with database.transaction() as connection:
        row = connection.execute(_BY_DIGEST, {"digest": _digest(secret)}).first()
    return None if row is None else _token(row)


def listed(database: Database) -> list[Token]:
    with database.transaction() as connection:
        return [_token(row) for row in connection.execute(select(tokens).order_by(tokens.c.name))]


def exist(database: Database) -> bool:
    with database.transaction() as connection:
        return connection.scalar(_ANY) is not None
