"""Gather each section's text from the columns and headings of an export."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from notes2clusters.exports.headings import (
    CLUSTERED_SECTIONS,
    SECTIONS,
    may_have_headings,
    split_note,
)
from notes2clusters.exports.sources import RoleTable
from notes2clusters.parallel import distribute
from notes2clusters.tables import arrays

_TYPOGRAPHY = {"[‘’]": "'", "[“”„]": '"', "[‐‑–—−]": "-", "…": "..."}


def section_texts(source: RoleTable) -> dict[str, pa.Array]:
    """The text of each of `SECTIONS` in every row."""
    pieces = {name: [arrays.repeated("", len(source.table.rows))] for name in SECTIONS}
    for home, cells in _text_columns(source):
        parts = distribute(_split, arrays.partitions(cells), home)
        for name in SECTIONS:
            pieces[name].append(arrays.concatenate([part.pop(name) for part in parts]))
    return {name: arrays.join_columns(found) for name, found in pieces.items()}


def _text_columns(source: RoleTable) -> Iterator[tuple[str, pa.Array]]:
    """Each column of text, with the section of what stands under no heading in it."""
    # A complaint is only a part of the interview, so it does not displace the whole note.
    yield from (("interview", cells) for cells in source.columns("complaint"))
    yield from ((name, cells) for name in SECTIONS for cells in source.columns(name))
    if "text" in source.roles:
        note = source.joined("text", "\n")
        if filled := [
            arrays.filled(c) for name in CLUSTERED_SECTIONS for c in source.columns(name)
        ]:
            note = pc.if_else(np.any(filled, axis=0), pa.scalar("", arrays.TEXT), note)
        yield "interview", note


def _split(cells: pa.Array, home: str) -> dict[str, pa.Array]:
    cells, empty = _plain_punctuation(cells), arrays.repeated("", len(cells))
    texts = {name: cells if name == home else empty for name in SECTIONS}
    if (may_have := may_have_headings(cells)).any():
        notes = [split_note(note, home) for note in cells.filter(may_have).to_pylist()]
        for name in SECTIONS:
            found = arrays.texts(parts.get(name, "") for parts in notes)
            texts[name] = pc.replace_with_mask(texts[name], may_have, found)
    return texts


def _plain_punctuation(cells: pa.Array) -> pa.Array:
    """Undo an editor's curly quotes and dashes."""
    if arrays.matching(cells, "|".join(_TYPOGRAPHY)).any():
        for pattern, plain in _TYPOGRAPHY.items():
            cells = pc.replace_substring_regex(cells, pattern, plain)
    return cells
