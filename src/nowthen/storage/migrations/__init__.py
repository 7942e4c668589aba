"""Alembic migrations, one for each format. Imported only to create or upgrade a store."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection

from nowthen.storage.backend import Backend


def upgrade(connection: Connection, backend: Backend) -> None:
    """Runs in the caller's transaction, so a migration and its record commit together."""
    config = Config(attributes={"connection": connection, "backend": backend})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, "head")
