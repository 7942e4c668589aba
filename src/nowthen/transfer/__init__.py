"""Export, back up and check a store. `nowthen.importers.import_files` restores an export."""

from nowthen.transfer.backing_up import backup
from nowthen.transfer.checking import Check, check
from nowthen.transfer.exporting import Export, export

__all__ = ["Check", "Export", "backup", "check", "export"]
