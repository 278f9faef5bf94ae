"""From the sections' text to their concepts (visits paper, section 3.1)."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator

from notes2clusters import progress
from notes2clusters.errors import UserError
from notes2clusters.exports import CLUSTERED_SECTIONS
from notes2clusters.lexicon.entries import Entry, bundled_entries, read_entries
from notes2clusters.tables import arrays
from notes2clusters.terminology import usage
from notes2clusters.terminology.finding import Found, find_terms
from notes2clusters.terminology.matching import CONTENT, MOST_WORDS, Trie
from notes2clusters.terminology.mining import mine
from notes2clusters.terminology.synonyms import defined_acronyms
from notes2clusters.terminology.term_table import TermTable
from notes2clusters.terminology.words import Scanner
from notes2clusters.text import Pos, TaggedText, Tagger, TrainedTagger
from notes2clusters.text.tokens import split_chunk
from notes2clusters.text.wordlists import word_classes

Sections = Mapping[str, pa.Array | Sequence[str]]


class TermExtractor(BaseEstimator):
    """Learn a corpus's terms, and find them with their statuses.

    All that is matched in interviews and examinations is learned from those two alone. The other
    sections are mined afterwards, and their terms are matched only there.

    Parameters
    ----------
    lexicons : users' term lists, registers or review sheets; they overrule the bundled lexicons
    spacy_model : a trained spaCy pipeline to tag with, in place of the built-in tagger
    mine : whether to mine terms, or use the lexicons alone

    Attributes
    ----------
    terms_ : DataFrame
        `term` (natural spelling), `key` (lemmas), `source`, `label`, `subtype`, `c_value`,
        `words`, `adjective`, `canonical` (the row that it is a synonym of, or its own), `count`
        (matches, also nested) and `personal` (it may hold a person's name, so no report shows it).
    coverage_ : DataFrame
        Each section's `tokens` and `characters`, and how many are in terms or numbers.
    rejected_ : list of the terms that users' lexicons reject
    """

    def __init__(
        self,
        language: str = "pl",
        *,
        lexicons: Sequence[Path | str] = (),
        spacy_model: str | None = None,
        mine: bool = True,
    ) -> None:
        self.language = language
        self.lexicons = lexicons
        self.spacy_model = spacy_model
        self.mine = mine

    def fit(self, sections: Sections | None = None, y: None = None) -> Self:
        """Learn from texts by section. Without any, the extractor knows the lexicons' terms."""
        self.fit_transform(sections or {})
        return self

    def fit_transform(self, sections: Sections) -> dict[str, Found]:
        """`fit`, and what is found in each section."""
        self.__dict__.pop("_tries", None)
        texts = {"interview": arrays.texts([]), **_as_arrays(sections)}
        first = [name for name in texts if name in CLUSTERED_SECTIONS]
        later = [name for name in texts if name not in CLUSTERED_SECTIONS]
        entries = [*bundled_entries(self.language), *read_entries(self.lexicons)]
        self.rejected_ = [entry.term for entry in entries if entry.rejected]
        protected = self._protected_words(entries)
        self.tagger_ = (
            TrainedTagger(self.spacy_model, protected)
            if self.spacy_model
            else Tagger(self.language, protected)
        )
        with progress.step("Lemmatising"):
            tagged = self.tagger_.fit_transform([texts[name] for name in first])
            tagged_later = self.tagger_.transform([texts[name] for name in later]) if later else []

        with progress.step("Mining terms"):
            table = TermTable(self.language)
            table.add_entries(entries, self._keys(entries))
            self._add_mined(table, tagged)
            self.n_clustered_terms_ = len(table.terms)
            self._add_mined(table, tagged_later)
            self._mark_drugs_and_names(table, [own for own in (tagged, tagged_later) if own])
            self.terms_ = table.frame()

        found = {
            name: find_terms(partitions, self.trie(name), self.language, label=f"Concepts: {name}")
            for name, partitions in zip(first + later, tagged + tagged_later, strict=True)
        }
        matched = [
            np.bincount(own.mentions.term, minlength=len(self.terms_)) for own in found.values()
        ]
        self.terms_["count"] = np.sum(matched, axis=0)
        self.coverage_ = pd.DataFrame(
            {"section": name, **own.coverage} for name, own in found.items()
        )
        return {name: found[name] for name in sections}

    def transform(self, sections: Sections) -> dict[str, Found]:
        """What is found in each section of new visits."""
        tagged = self.tagger_.transform(list(_as_arrays(sections).values()))
        return {
            name: find_terms(partitions, self.trie(name), self.language)
            for name, partitions in zip(sections, tagged, strict=True)
        }

    def trie(self, section: str) -> Trie:
        """The terms that are matched in a section."""
        size = self.n_clustered_terms_ if section in CLUSTERED_SECTIONS else len(self.terms_)
        if size not in self._tries:
            terms = self.terms_[:size]
            self._tries[size] = Trie.of(
                terms["key"].tolist(), (terms["source"] != "mined").to_numpy()
            )
        return self._tries[size]

    @cached_property
    def _tries(self) -> dict[int, Trie]:
        return {}

    def _protected_words(self, entries: Sequence[Entry]) -> list[str]:
        chunks = {
            chunk
            for entry in entries
            if not (entry.rejected or entry.private)
            for chunk in entry.term.split()
        }
        tokens = (token for chunk in chunks for token in split_chunk(chunk, self.language))
        return sorted({token.text for token in tokens if token.pos is None})

    def _keys(self, entries: Sequence[Entry]) -> dict[str, str]:
        """The lemmas of each term; empty for one that is too long or has no content word."""
        terms = list(
            dict.fromkeys(term for entry in entries for term in (entry.term, entry.synonym) if term)
        )
        keys = []
        for tagged in self.tagger_.transform([arrays.texts(terms)])[0]:
            words = Scanner.of(tagged.readings, self.language).scan(tagged)
            rows = words.reading
            lemmas = [tagged.readings.lemma[row] for row in rows.tolist()]
            content = np.append(0, np.cumsum(np.isin(tagged.readings.pos[rows], CONTENT)))
            keys += [
                " ".join(lemmas[start:end])
                if content[end] > content[start] and end - start <= MOST_WORDS
                else ""
                for start, end in pairwise(words.document_starts.tolist())
            ]
        return dict(zip(terms, keys, strict=True))

    def _add_mined(self, table: TermTable, sections: Sequence[Sequence[TaggedText]]) -> None:
        if self.mine and sections:
            readings = sections[0][0].readings
            rows = np.flatnonzero(np.isin(readings.pos, (Pos.ADJECTIVE, Pos.PARTICIPLE)))
            modifiers = frozenset(readings.lemma[row] for row in rows.tolist())
            acronyms = defined_acronyms([part for parts in sections for part in parts])
            table.add_mined(mine(sections, self.language), modifiers, acronyms)

    def _mark_drugs_and_names(
        self, table: TermTable, tagged_together: Sequence[Sequence[Sequence[TaggedText]]]
    ) -> None:
        counts = [usage.lemma_usage(list(chain.from_iterable(own))) for own in tagged_together]
        used = pd.concat(counts).groupby(level=0).sum()
        eponym_heads = word_classes(self.language)["eponym_head"]
        table.mark(usage.drug_lemmas(used), usage.personal_lemmas(used), eponym_heads)


def _as_arrays(sections: Sections) -> dict[str, pa.Array]:
    if not isinstance(sections, Mapping):
        raise UserError('Give texts by section, such as {"interview": texts}.')
    return {
        name: own if isinstance(own, pa.Array) else arrays.texts(own)
        for name, own in sections.items()
    }
