"""Which column plays which role, by the headers in `lexicons/<language>/columns.csv`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from notes2clusters.errors import UserError
from notes2clusters.lexicon.bundled import LANGUAGES, bundled_rows
from notes2clusters.tables import Table, normalise_header

# Of several columns that fit one of these roles, only the best is used. Others are joined.
_SINGLE = {"visit_id", "patient_id", "doctor_id", "date", "age", "birth"}
_NUMBERING = re.compile(r"[\s_.(-]*\d{1,2}\)?$")
_LONGEST_SHOWN_HEADER = 40


@dataclass(frozen=True)
class Roles:
    """The `roles` that a command reads, and the headers that the user has `named` for some.

    An empty header switches its role off. `usual` headers, an earlier run's, count where present.
    """

    roles: Sequence[str]
    named: Mapping[str, Sequence[str]]
    usual: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for role in self.named:
            if role not in self.roles:
                raise UserError(
                    f"--column {role}=...: there is no role {role!r}. "
                    f"The roles are: {', '.join(self.roles)}."
                )

    def knows(self, header: str) -> bool:
        """Whether a cell is a header of some role."""
        named = {
            normalise_header(name)
            for names in (*self.named.values(), *self.usual.values())
            for name in names
            if name
        }
        return normalise_header(header) in named or any(
            _rank(header, role) is not None for role in self.roles
        )

    def of(self, table: Table) -> dict[str, list[str]]:
        """The columns of each role that the table has, in an order that ignores the file's."""
        present = {"", *map(normalise_header, table.columns)}
        named = {
            role: names
            for role, names in self.usual.items()
            if present.issuperset(map(normalise_header, names))
        }
        named |= self.named
        if any(named.get("text", ())):  # a column that the user names beats those that we recognise
            named = {"interview": [], "examination": [], "complaint": [], **named}
        found = {
            role: [column for name in names if name for column in _named(table, role, name)]
            for role, names in named.items()
        }
        taken = {column for columns in found.values() for column in columns}
        for role in self.roles:
            if role not in found:
                ranks = {name: _rank(name, role) for name in table.columns if name not in taken}
                fitting = sorted(
                    (rank, normalise_header(name), name)
                    for name, rank in ranks.items()
                    if rank is not None
                )
                found[role] = [name for _, _, name in fitting[: 1 if role in _SINGLE else None]]
                taken.update(found[role])
        return {role: found[role] for role in self.roles if found[role]}


def missing_column(table: Table, role: str, known: Roles) -> UserError:
    """The error for a table without a column that is needed."""
    return UserError(
        f"{table.name} has no {role} column. The headers found are: "
        f"{_listed_headers(table, known)}. Name the column with --column {role}=HEADER."
    )


def _listed_headers(table: Table, known: Roles) -> str:
    """The table's headers, for a message. A first row that looks like data is not quoted."""
    headers = list(table.columns)
    if not table.has_header:
        headers = [cells[0].as_py() for cells in table.columns.values() if len(cells)]
    is_data = any(
        len(header) > _LONGEST_SHOWN_HEADER
        or len(header.split()) > 4
        or re.search(r"\d{3}", header)
        for header in headers
    )
    if is_data and not any(map(known.knows, headers)):
        return "none; its first row looks like data"
    return ", ".join(repr(header[:_LONGEST_SHOWN_HEADER]) for header in headers)


def _named(table: Table, role: str, header: str) -> list[str]:
    wanted = normalise_header(header)
    if header in table.columns:
        return [header]
    if columns := [name for name in table.columns if normalise_header(name) == wanted]:
        return columns
    raise UserError(
        f"{table.name} has no column {header!r} for the role {role}. Correct --column. "
        f"Its headers are: {_listed_headers(table, Roles((), {}))}."
    )


def _rank(header: str, role: str) -> int | None:
    ranks = _usual_headers()[role]
    rank = ranks.get(normalise_header(header))
    if rank is None and role not in _SINGLE:  # "diag_2", "Wywiad (2)"
        return ranks.get(normalise_header(_NUMBERING.sub("", header)))
    return rank


@cache
def _usual_headers() -> dict[str, dict[str, int]]:
    """By role, each header's place in its list: the first are the surest."""
    headers: dict[str, dict[str, int]] = {}
    for language in LANGUAGES:
        for row in bundled_rows(language, "columns"):
            ranks = headers.setdefault(row["role"], {})
            for rank, header in enumerate(row["headers"].split("|")):
                ranks.setdefault(normalise_header(header), rank)
    return headers
