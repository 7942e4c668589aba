"""Imports what users already have: chat exports, documents, tables and other memories."""

from nowthen.importers.importing import import_files
from nowthen.importers.report import Report

__all__ = ["Report", "import_files"]
