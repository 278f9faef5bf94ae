"""Lexicon entries: the bundled terms, and users' lists, registers and review sheets."""

import difflib
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from notes2clusters.errors import UserError
from notes2clusters.lexicon.bundled import LEXICONS, bundled_rows
from notes2clusters.tables import Table, normalise_header, read_table

_HEADERS = {
    "term": "term termin fraza phrase str name nazwa nazwaproduktu nazwaproduktuleczniczego nazwahandlowa",
    "label": "label etykieta semantictag semantictype sty category kategoria",
    "subtype": "subtype podtyp",
    "synonym": "synonym synonim synonymof preferredterm",
    "synonyms": "synonyms synonimy",
    "concept": "conceptid cui sctid concept code kod",
    "reject": "reject rejected odrzuc",
    "private": "private",
    "strength": "strength moc substance substancelatin substancjaczynna nazwapowszechniestosowana",
}
_FIELDS = {header: field for field, headers in _HEADERS.items() for header in headers.split()}
_YES = {"x", "1", "y", "yes", "t", "tak", "true", "prawda", "reject", "odrzuc"}
_NO = {"", "0", "n", "no", "nie", "false", "falsz"}
_SEMANTIC_TAG = re.compile(r" \(([a-z /]+)\)$")


class Entry(NamedTuple):
    """A term of a lexicon.

    `synonym` is the term that it stands for: empty for none, and None where the file is silent.
    `place` names a user's file and row, and is empty for a bundled term.
    """

    term: str
    label: str = ""
    subtype: str = ""
    synonym: str | None = None
    rejected: bool = False
    private: bool = False
    place: str = ""


def spelling(term: str) -> str:
    """A term as it is looked up: lower case, with hyphens and underscores as single spaces."""
    return " ".join(term.lower().replace("-", " ").replace("_", " ").split())


@cache
def bundled_entries(language: str) -> list[Entry]:
    """The terms of `lexicons/<language>/terms/<label>.csv`, each followed by its synonyms."""
    entries = []
    for path in sorted((LEXICONS / language / "terms").glob("*.csv")):
        for row in bundled_rows(language, f"terms/{path.stem}"):
            entry = Entry(row["term"], path.stem, row["subtype"])
            synonyms = filter(None, row["synonyms"].split("|"))
            entries += [entry, *(entry._replace(term=one, synonym=entry.term) for one in synonyms)]
    return entries


def read_entries(paths: Sequence[Path | str]) -> list[Entry]:
    """Users' entries, one for each spelling. Rows that contradict each other are refused."""
    entries: dict[str, Entry] = {}
    for path in paths:
        table = read_table(path, known_headers=lambda header: normalise_header(header) in _FIELDS)
        for entry, is_strict in _entries(table):
            earlier = entries.setdefault(spelling(entry.term), entry)
            if is_strict and earlier is not entry:
                entries[spelling(entry.term)] = _merged(earlier, entry)
    for entry in entries.values():
        _follow_synonyms(entry, entries)
    return list(entries.values())


def _entries(table: Table) -> Iterator[tuple[Entry, bool]]:
    """Each entry, and whether a repeat must agree: a terminology may list a word twice."""
    columns: dict[str, list[str]] = {}
    ranked = sorted(table.columns, key=lambda name: normalise_header(name) != "term")
    for name in ranked:
        if field := _FIELDS.get(normalise_header(name)):
            columns.setdefault(field, table.columns[name].to_pylist())
    if not table.has_header and len(table.columns) <= 3:
        fields = [["term"], ["term", "label"], ["term", "concept", "label"]][len(table.columns) - 1]
        columns = {
            field: cells.to_pylist()
            for field, cells in zip(fields, table.columns.values(), strict=True)
        }
    if "term" not in columns:
        raise UserError(
            f"{table.name} has no column called term. Give a lexicon the column term and, if you "
            "wish, label, synonym, concept_id and reject."
        )
    preferred: dict[str, str] = {}
    for at, number in enumerate(table.rows):
        row = {field: cells[at] for field, cells in columns.items()}
        place = f"{table.name}, row {number}"
        term, label = " ".join(row["term"].split()), row.get("label", "")
        if not term:
            continue
        if (tag := _SEMANTIC_TAG.search(term)) and "concept" in row:
            term, label = term[: tag.start()], label or tag[1]
        synonym = row.get("synonym")
        if row.get("concept"):
            synonym = synonym or preferred.setdefault(row["concept"], term)
        label = label or "medicament" * ("strength" in row)
        is_rejection = normalise_header(label) in ("reject", "rejected", "odrzuc")
        entry = Entry(
            term,
            "" if is_rejection else _label(label, place),
            row.get("subtype", ""),
            "" if synonym and spelling(synonym) == spelling(term) else synonym,
            is_rejection or _ticked(row, "reject", place),
            _ticked(row, "private", place),
            place,
        )
        yield entry, "concept" not in row
        for other in filter(None, map(str.strip, re.split(r"[|;]", row.get("synonyms", "")))):
            yield entry._replace(term=other, synonym=term), True


def _ticked(row: dict[str, str], field: str, place: str) -> bool:
    mark = normalise_header(row.get(field, ""))
    if mark not in _YES | _NO:
        raise UserError(
            f"{place}: the column {field} is neither yes nor no. Type x, or leave it empty."
        )
    return mark in _YES


@cache
def _label_names() -> dict[str, str]:
    return {
        normalise_header(name): row["label"]
        for row in bundled_rows("", "labels")
        for name in (row["label"], *row["also"].split("|"))
    }


def _label(written: str, place: str) -> str:
    """One of our labels under any of its names, or the user's own unless it looks like a slip."""
    names, key = _label_names(), normalise_header(written)
    if not key or key in names or key.removesuffix("s") in names:
        return names.get(key) or names.get(key.removesuffix("s"), "")
    if close := difflib.get_close_matches(key, names, n=1, cutoff=0.85):
        raise UserError(
            f"{place}: there is no label {written!r}. Did you mean {names[close[0]]!r}?"
        )
    return written.lower()


def _merged(first: Entry, second: Entry) -> Entry:
    clashes = [
        field
        for field in ("label", "synonym")
        if getattr(first, field) and getattr(second, field)
        if spelling(getattr(first, field)) != spelling(getattr(second, field))
    ] + ["rejection"] * (first.rejected != second.rejected)
    if clashes:
        raise UserError(
            f"{first.place} and {second.place} have the same term but differ in its {clashes[0]}. "
            "Keep one of the two rows."
        )
    return Entry._make(one or other for one, other in zip(first, second, strict=True))


def _follow_synonyms(entry: Entry, entries: dict[str, Entry]) -> None:
    chain = [entry]
    while not entry.rejected and (target := entries.get(spelling(chain[-1].synonym or ""))):
        if target in chain:
            places = "; ".join(link.place for link in chain[chain.index(target) :])
            raise UserError(
                "These rows are synonyms of each other in a cycle: "
                f"{places}. Empty one of their synonym cells."
            )
        if target.rejected:
            raise UserError(
                f"{chain[-1].place} is a synonym of {target.place}, which is rejected. Reject both, "
                "or empty the synonym cell."
            )
        chain.append(target)
