"""Limits on a table, far above real use. Below them, time and memory grow linearly."""

from notes2clusters.errors import UserError

MAX_CELL_CHARACTERS = 1_000_000
MAX_ROW_BYTES = 16 * 2**20
MAX_COLUMNS = 5_000
MAX_SHEET_CELLS = 100_000_000
MAX_FILE_BYTES = 4 * 2**30
# Notes pack about fivefold. The ratio lets an absurd archive be refused before it fills memory.
MAX_PACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 256 * 2**20


def unpacked_limit(packed: int) -> int:
    """How many bytes a file of `packed` bytes may unpack to."""
    return min(MAX_FILE_BYTES, max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * packed))


def check_size(name: str, unpacked: int, packed: int) -> None:
    """Refuse a file that holds, or unpacks to, too many bytes."""
    limit = unpacked_limit(packed)
    if unpacked > limit:
        raise UserError(
            f"{name}: its unpacked size is over the limit of {limit // 2**20:,} MB. "
            "Split the export into several plain CSV files and name them all."
        )


def check_width(place: str, columns: int) -> None:
    """Refuse a row of too many cells."""
    if columns > MAX_COLUMNS:
        raise UserError(
            f"{place}: more than the limit of {MAX_COLUMNS:,} columns. "
            "Export only the columns that are needed, one record a row."
        )
