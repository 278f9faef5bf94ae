"""The file in which the analyst renames clusters."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from notes2clusters.errors import UserError
from notes2clusters.exports.specialties import specialty_key
from notes2clusters.profiles.clusters import ClusterTables
from notes2clusters.tables import Table, normalise_header, read_table, write_table

FILE = "cluster_names.csv"
_HEADERS = ("specialty", "cluster", "suggested", "name")


def read_names(
    given: Path | None, folder: Path | None, specialties: Iterable[str]
) -> dict[str, dict[tuple[int, str], str]]:
    """By specialty, the new name for a 0-based cluster with a certain suggested name, or any.

    After clustering anew, a number may mean another cluster; its suggested name shows that.
    """
    names: dict[str, dict[tuple[int, str], str]] = {name: {} for name in specialties}
    by_key = {specialty_key(name): own for name, own in names.items()}
    path = given or (folder / FILE if folder else None)
    if path is None or not path.exists():
        return names
    table = _read(path)
    frame = table.frame.rename(columns=normalise_header)
    if not {"specialty", "cluster", "name"} <= set(frame):
        raise UserError(
            f"{path} needs the columns specialty, cluster and name. Restore them, or delete the file."
        )
    for number, row in zip(
        table.rows, frame.reindex(columns=_HEADERS, fill_value="").itertuples(), strict=True
    ):
        if row.name and not row.cluster.isdecimal():
            raise UserError(
                f"{path}, row {number}: the cluster is not a number. Give its number from the report."
            )
        if row.name:
            own = by_key.get(specialty_key(row.specialty), {})
            own[int(row.cluster) - 1, row.suggested] = row.name
    return names


def write_names(tables: Mapping[str, ClusterTables], folder: Path, pending: Path) -> None:
    """Offer a fresh file, unless the analyst has typed into the one in `folder`."""
    if (folder / FILE).exists():
        cells = _read(folder / FILE).frame
        if tuple(cells) != _HEADERS or (cells["name"] != "").any():
            return
    rows = [
        (name, row.cluster + 1, row.suggested, "")
        for name, own in tables.items()
        for row in own.clusters
    ]
    write_table(pd.DataFrame(rows, columns=_HEADERS), pending / FILE, bom=True)


def _read(path: Path) -> Table:
    return read_table(path, known_headers=lambda header: normalise_header(header) in _HEADERS)
