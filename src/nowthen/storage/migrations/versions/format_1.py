"""Format 1."""

import importlib
import pkgutil

from alembic import context, op

from nowthen import storage
from nowthen.storage.schema import metadata

revision = "1"
down_revision = None


def upgrade() -> None:
    for module in pkgutil.iter_modules(storage.__path__):
        if module.name != "postgres":
            importlib.import_module(f"nowthen.storage.{module.name}")
    metadata.create_all(op.get_bind())
    context.config.attributes["backend"].create_search(op.get_bind())
