"""The one reader and writer of users' tables."""

from notes2clusters.tables.headers import normalise_header
from notes2clusters.tables.reading import read_table, read_tables
from notes2clusters.tables.table import Table
from notes2clusters.tables.typed import from_frame
from notes2clusters.tables.writing import write_table, write_workbook

__all__ = [
    "Table",
    "from_frame",
    "normalise_header",
    "read_table",
    "read_tables",
    "write_table",
    "write_workbook",
]
