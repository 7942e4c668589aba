"""PostgreSQL: a schema of its own, full-text search for the words, and pgvector for the vectors.

Nothing is set for longer than a transaction, so a pooler may hand each one another connection.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, create_engine
from sqlalchemy.exc import DBAPIError

from nowthen.claims import Vector
from nowthen.errors import StoreError
from nowthen.extras import needs
from nowthen.storage.backend import PATIENCE
from nowthen.storage.schema import vector_literal

with needs("postgres"):
    import psycopg
    from psycopg.conninfo import conninfo_to_dict

# nowthen's own parameters in a URL, with their defaults and forms. The rest are libpq's.
_OPTIONS = {
    "schema": ("nowthen", r"(?!pg_)[a-z_][a-z0-9_]{0,62}", "lower-case letters, digits and _"),
    "pool": ("10", r"[2-9]|[1-9][0-9]{1,2}", "a number of connections from 2 to 999"),
}
_DEFAULTS: dict[str, Any] = {
    "application_name": "nowthen",
    "connect_timeout": 10,
    "tcp_user_timeout": 60_000,
}
_BAD_URL = (
    "The store's URL cannot be read. It is postgresql://user:password@host:port/database, with "
    "any @, / or % in the password written as %40, %2F or %25, and only libpq's parameters, "
    "`schema` and `pool` after a ?."
)
LOCKS = 0x6E6F7774  # "nowt": sets our advisory locks apart from other applications'.
TERMS_IN_ROW = 2000  # A tsvector holds a megabyte at most.

_UNCHANGED = "Nothing was changed"
_ADVICE = {
    "25006": f"is read-only, as a standby is. {_UNCHANGED}; write to the primary.",
    "42501": f"refused: {{}}. {_UNCHANGED}; grant this role the right, or use another.",
    "53100": f"cannot grow: the disk is full. {_UNCHANGED}; free some space.",
    "54000": f"cannot index so long a name, scope or key. {_UNCHANGED}; shorten it.",
    "55P03": f"was locked by another program for {PATIENCE} seconds. {_UNCHANGED}.",
}
_PRODUCTS = np.dtype([("entry", ">i4"), ("dot", ">f4"), ("square", ">f4")])


class Postgres:
    scores_vectors = True

    def __init__(self, url: str) -> None:
        self._parameters, options = _parsed(url)
        self.schema = options["schema"]
        self.description = _described(self._parameters, self.schema)
        self.engine = create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            pool_size=int(options["pool"]),
            max_overflow=0,
            pool_timeout=PATIENCE,
            pool_use_lifo=True,
            hide_parameters=True,
            use_native_hstore=False,
        )

    def _connect(self) -> psycopg.Connection[Any]:
        # With autocommit the driver starts no transactions, so `begin` takes one round trip.
        parameters: dict[str, Any] = _DEFAULTS | self._parameters | {"client_encoding": "UTF8"}
        return psycopg.connect(autocommit=True, prepare_threshold=None, **parameters)

    def begin(self, connection: Connection, *, write: bool) -> None:
        # A writer holds a lock, and must see all that the lock's last holder committed.
        mode = "READ COMMITTED" if write else "REPEATABLE READ READ ONLY"
        settings = {"search_path": f'"{self.schema}"', "jit": "off"}
        if write:
            settings["lock_timeout"] = f"{PATIENCE * 1000}"
            # A writer whose machine has gone loses its lock before those who wait give up.
            settings["idle_in_transaction_session_timeout"] = f"{PATIENCE * 500}"
        statement = f"BEGIN ISOLATION LEVEL {mode}" + "".join(
            f"; SET LOCAL {name} = {value}" for name, value in settings.items()
        )
        try:
            connection.exec_driver_sql(statement)
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
            # The server closed this connection while it lay in the pool, as a restart does.
            connection.rollback()
            connection.exec_driver_sql(statement)

    def lock_store(self, connection: Connection) -> None:
        _lock(connection, self.schema)

    def prepare(self) -> None:
        with self.engine.connect() as connection:
            if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
                raise StoreError(
                    f"{self.description} is encoded in {encoding}, which cannot hold all text. "
                    "Use a database that was created with ENCODING 'UTF8'."
                )

    def create_types(self, connection: Connection) -> None:
        """pgvector may be in any schema, so the store's own gets names for what it uses."""
        home = self._pgvector(connection)
        # IF NOT EXISTS would need the right to create schemas even when there is none to create.
        exists = "SELECT 1 FROM pg_namespace WHERE nspname = %s"
        if not connection.exec_driver_sql(exists, (self.schema,)).first():
            connection.exec_driver_sql(f'CREATE SCHEMA "{self.schema}"')
        pure = "IMMUTABLE PARALLEL SAFE RETURN"
        connection.exec_driver_sql(
            f'SET LOCAL search_path = "{self.schema}";'
            f"CREATE DOMAIN embedding AS {home}.halfvec;"
            f"CREATE FUNCTION packed(a embedding) RETURNS bytea {pure} {home}.halfvec_send(a);"
            f"CREATE FUNCTION width(a embedding) RETURNS integer {pure} {home}.vector_dims(a);"
            "CREATE FUNCTION dot(a embedding, b embedding) RETURNS real "
            f"{pure} {home}.inner_product(a, b)"
        )

    def _pgvector(self, connection: Connection) -> str:
        """Installs the extension if it may, and gives its schema, quoted."""
        _lock(connection, "the extension")
        try:
            connection.exec_driver_sql(
                "SET LOCAL search_path TO DEFAULT; CREATE EXTENSION IF NOT EXISTS vector"
            )
        except DBAPIError as error:
            raise StoreError(
                f"{self.description} needs pgvector 0.8: {_reason(error)}. {_UNCHANGED}. Install "
                "it on the server, and have a superuser run CREATE EXTENSION vector."
            ) from error
        version, home = connection.exec_driver_sql(
            "SELECT extversion, extnamespace::regnamespace::text FROM pg_extension "
            "WHERE extname = 'vector'"
        ).one()
        if tuple(map(int, version.split(".")[:2])) < (0, 8):
            raise StoreError(
                f"{self.description} has pgvector {version}, and needs 0.8. {_UNCHANGED}. "
                "Upgrade it on the server, and run ALTER EXTENSION vector UPDATE."
            )
        return str(home)

    def create_search(self, connection: Connection) -> None:
        # With fastupdate, every look-up would read all brains' pending terms.
        connection.exec_driver_sql(
            "CREATE TABLE words (brain integer REFERENCES brains ON DELETE CASCADE, entry integer,"
            " part integer, terms tsvector NOT NULL, PRIMARY KEY (brain, entry, part));"
            "CREATE INDEX words_by_term ON words USING gin (terms) WITH (fastupdate = off)"
        )

    def add_terms(self, connection: Connection, brain: int, terms: dict[int, list[str]]) -> None:
        # Each brain has its own copy of a term, so that a look-up reads no other brain's list.
        rows = [
            (entry, part, " ".join(_lexeme(brain, t) for t in words[part : part + TERMS_IN_ROW]))
            for entry, words in terms.items()
            for part in range(0, max(len(words), 1), TERMS_IN_ROW)
        ]
        if rows:
            connection.exec_driver_sql(
                "INSERT INTO words SELECT %s, entry, part, terms::tsvector FROM "
                "unnest(%s::integer[], %s::integer[], %s::text[]) AS new (entry, part, terms)",
                (brain, *map(list, zip(*rows, strict=True))),
            )

    def remove_terms(
        self, connection: Connection, brain: int, entries: Sequence[int] | None
    ) -> None:
        if entries is None:
            connection.exec_driver_sql("DELETE FROM words WHERE brain = %s", (brain,))
        elif entries:
            connection.exec_driver_sql(
                "DELETE FROM words WHERE brain = %s AND entry = ANY(%s::integer[])",
                (brain, list(entries)),
            )

    def postings(self, connection: Connection, brain: int, term: str, start: int) -> list[int]:
        # Naming the brain lets a top-up read its last few rows, but would tempt the planner to
        # read all of them for a whole list.
        recent = "AND brain = %(brain)s AND entry >= %(start)s" if start else ""
        joined = connection.exec_driver_sql(
            "SELECT string_agg(int4send(entry), '' ORDER BY entry) FROM words "
            f"WHERE terms @@ %(term)s::tsquery {recent}",
            {"term": _lexeme(brain, term), "brain": brain, "start": start},
        ).scalar()
        found: list[int] = np.frombuffer(joined or b"", ">i4").tolist()
        return found

    def dot_products(self, connection: Connection, brain: int, vector: Vector) -> NDArray[Any]:
        # One string crosses the driver many times faster than a row for each entry.
        joined = connection.exec_driver_sql(
            "SELECT string_agg(int4send(number) || float4send(dot(vector, %s::embedding))"
            " || float4send(dot(vector, vector)), '') "
            "FROM entries WHERE brain = %s AND width(vector) = %s",
            (vector_literal(vector.tobytes()), brain, len(vector)),
        ).scalar()
        return np.frombuffer(joined or b"", _PRODUCTS)

    def owes_scrub(self, connection: Connection) -> bool:
        return False

    def scrub(self, patience: float) -> None:
        """Only the server's owner can clear its files: see docs/storage.md."""

    def explain(self, error: DBAPIError) -> str:
        if error.connection_invalidated:
            advice = (
                "closed the connection. A write that was under way was saved whole or not at all; "
                "try again, with an idempotency_key to be sure of saving it once."
            )
        elif error.statement is None and isinstance(error.orig, psycopg.OperationalError):
            advice = f"cannot be reached: {{}}. {_UNCHANGED}; check the URL and the server."
        else:
            code = getattr(error.orig, "sqlstate", None) or ""
            advice = _ADVICE.get(code, f"could not be used: {{}}. {_UNCHANGED}.")
        return f"{self.description} {advice.format(_reason(error))}"


def _parsed(url: str) -> tuple[dict[str, Any], dict[str, str]]:
    """libpq's parameters and ours. No error may quote the URL, since any part may be password."""
    address, query = re.split(r"\?(?![^/]*@)|$", url, maxsplit=1)
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    options = {name: default for name, (default, _, _) in _OPTIONS.items()}
    options |= {name: value for name, _, value in pairs if name in _OPTIONS}
    theirs = "&".join("".join(pair) for pair in pairs if pair[0] not in _OPTIONS)
    try:
        parameters = conninfo_to_dict(f"postgresql://{address.partition('://')[2]}?{theirs}")
    except (psycopg.Error, UnicodeError):
        raise StoreError(_BAD_URL) from None
    host, port, database = (str(parameters.get(name, "")) for name in ("host", "port", "dbname"))
    if "@" in host + database or not re.fullmatch("[0-9,]*", port):
        raise StoreError(_BAD_URL)
    for name, (_, form, wanted) in _OPTIONS.items():
        if not re.fullmatch(form, options[name]):
            raise StoreError(f"In the store's URL, `{name}` must be {wanted}.")
    return parameters, options


def _described(parameters: dict[str, Any], schema: str) -> str:
    forms = {"user": "{}@", "host": "{}", "port": ":{}", "dbname": "/{}"}
    address = "".join(forms[name].format(parameters[name]) for name in forms if name in parameters)
    return f"postgresql://{address}" + (f"?schema={schema}" if schema != "nowthen" else "")


def _lock(connection: Connection, name: str) -> None:
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({LOCKS}, hashtext(%s))", (name,))


def _lexeme(brain: int, term: str) -> str:
    """Quoted, and cast rather than parsed, so that PostgreSQL neither splits nor stems it."""
    return "'{}x{}'".format(brain, term.replace("\\", "\\\\").replace("'", "''"))


def _reason(error: DBAPIError) -> str:
    """Only the first line: the details can quote a row."""
    first = str(error.orig).partition("\n")[0]
    return first.rpartition("failed: ")[2].removeprefix("FATAL:").strip(" .")
