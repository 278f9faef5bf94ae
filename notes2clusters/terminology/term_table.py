"""Join lexicons and mined phrases into one table of terms, with labels and synonyms."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from notes2clusters.lexicon.bundled import bundled_rows
from notes2clusters.lexicon.entries import Entry, spelling
from notes2clusters.terminology.synonyms import variant_keys

_VAGUE_SUBTYPES = ("", "general")


@dataclass
class _Term:
    term: str
    key: str
    source: str  # "bundled", "user" or "mined"
    label: str = ""
    subtype: str = ""
    c_value: float = 0.0
    personal: bool = False
    adjective: bool = False
    stands_for: int | None = None
    decided: bool = False  # a user has said what it is a synonym of, or that it is none


class TermTable:
    """Grows by rows only, so that terms mined later change none of the earlier ones."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.terms: list[_Term] = []
        self.rows: dict[str, int] = {}
        self._spelled: dict[str, int] = {}
        self._variants: dict[str, int] = {}
        self._rejected: set[str] = set()
        self._endings = [
            (row["label"], tuple(row["endings"].split()))
            for row in bundled_rows(language, "endings")
        ]

    def add_entries(self, entries: Sequence[Entry], keys: Mapping[str, str]) -> None:
        """Add lexicon entries, given the key of each of their terms. Later ones overrule."""
        for entry in entries:
            if entry.rejected:
                self._rejected |= {keys[entry.term], spelling(entry.term)}
        kept = [
            entry
            for entry in entries
            if keys[entry.term] and keys[entry.term] not in self._rejected
        ]
        for entry in kept:
            source = "user" if entry.place else "bundled"
            term = self.terms[self._row(entry.term, keys[entry.term], source)]
            if entry.place:
                term.source, term.personal = "user", entry.private
                term.label, term.subtype = entry.label or term.label, entry.subtype or term.subtype
            elif not term.label:
                term.label, term.subtype = entry.label, entry.subtype
        for entry in sorted(kept, key=lambda entry: bool(entry.place)):
            if entry.place and entry.synonym is not None:
                term = self.terms[self.rows[keys[entry.term]]]
                term.stands_for, term.decided = None, True
        # The user's links come first, so that they may turn a bundled one around.
        for entry in sorted(kept, key=lambda entry: not entry.place):
            row, key = self.rows[keys[entry.term]], keys.get(entry.synonym or "")
            if key and key not in self._rejected and (entry.place or not self.terms[row].decided):
                self._link(row, self._row(entry.synonym or "", key, "user"))

    def add_mined(
        self, mined: pd.DataFrame, modifiers: frozenset[str], acronyms: Mapping[str, str]
    ) -> None:
        """Add phrases, the best first. Each takes its label from its head."""
        first_new, heads = len(self.terms), {}
        phrases = (mined[name].tolist() for name in ("term", "key", "head", "c_value"))
        for term, key, head, value in zip(*phrases, strict=True):
            if key in self._rejected or spelling(term) in self._rejected:
                continue
            listed = self._spelled.get(spelling(term))
            row = self._row(term, key, "mined")
            self.terms[row].c_value = self.terms[row].c_value or value
            self.terms[row].adjective |= key in modifiers and not key.endswith("ing")
            heads[row] = head
            if row >= first_new and listed is not None:  # one spelling, lemmatised in two ways
                self._link(row, listed)
        # Lexicons' terms come first and phrases by C-value, so a variant joins the better known.
        for row in range(first_new if self._variants else 0, len(self.terms)):
            for variant in variant_keys(self.terms[row].key, modifiers, self.language):
                if (usual := self._variants.setdefault(variant, row)) != row and row >= first_new:
                    self._link(row, usual)
        for acronym, long_form in acronyms.items():
            if self.rows.get(acronym, -1) >= first_new and long_form in self.rows:
                self._link(self.rows[acronym], self.rows[long_form])
        for row in sorted(heads, key=lambda row: self.terms[row].key.count(" ")):
            if row >= first_new or not first_new or not self.terms[row].label:
                self._inherit(self.terms[row], heads[row], keep_subtype=row < first_new)

    def mark(self, drugs: set[str], personal: set[str], eponym_heads: Iterable[str]) -> None:
        """Label the mined words that are `drugs`, and mark the mined terms with `personal` words."""
        heads = set(eponym_heads)
        listed = (term for term in self.terms if term.source != "mined" and not term.personal)
        personal = personal.difference(word for term in listed for word in term.key.split(" "))
        for term in self.terms:
            words = term.key.split(" ")
            if not term.label and drugs.intersection(words):
                term.label = "medicament"
            if term.source == "mined":
                is_eponym = len(words) == 2 and bool(heads.intersection(words))
                term.personal = not is_eponym and not personal.isdisjoint(words)

    def frame(self) -> pd.DataFrame:
        """The table. A synonym has the label and subtype of its `canonical` row, if that has any."""
        canonical = np.array([self._root(row) for row in range(len(self.terms))], np.int32)
        columns = ["term", "key", "source", "label", "subtype", "c_value", "personal", "adjective"]
        table = pd.DataFrame(
            [[getattr(term, name) for name in columns] for term in self.terms], columns=columns
        )
        for name in ("label", "subtype"):
            own = table[name].to_numpy(object)
            table[name] = pd.array(np.where(own[canonical] != "", own[canonical], own), dtype="str")
        words = [term.key.count(" ") + 1 for term in self.terms]
        return table.assign(canonical=canonical, words=words).astype(
            {"personal": bool, "adjective": bool, "c_value": float}
        )

    def _row(self, term: str, key: str, source: str) -> int:
        if key not in self.rows:
            self.rows[key] = len(self.terms)
            self._spelled.setdefault(spelling(term), len(self.terms))
            self.terms.append(_Term(term, key, source))
        return self.rows[key]

    def _root(self, row: int) -> int:
        while (target := self.terms[row].stands_for) is not None:
            row = target
        return row

    def _link(self, row: int, target: int) -> None:
        if self.terms[row].stands_for is None and self._root(target) != row:
            self.terms[row].stands_for = target

    def _inherit(self, term: _Term, head: int, *, keep_subtype: bool) -> None:
        words = term.key.split(" ")
        spans = [
            (start, start + size)
            for size in range(len(words) - 1, 0, -1)
            for start in range(len(words) - size + 1)
        ]
        inner = [
            (start <= head < end, self.terms[self._root(row)])
            for start, end in spans
            if (row := self.rows.get(" ".join(words[start:end]))) is not None
        ]
        labels = [part.label for has_head, part in inner if has_head and part.label]
        labels += [
            label
            for label, endings in self._endings
            if words[head].endswith(endings) and len(words[head]) > 6
        ]
        term.label = term.label or next(iter(labels), "")
        if not keep_subtype:
            term.subtype = next(
                (part.subtype for _, part in inner if part.subtype not in _VAGUE_SUBTYPES), ""
            )
