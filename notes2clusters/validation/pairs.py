"""Related terms for the analogy and synonym tasks (visits paper, section 4.1)."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from notes2clusters.errors import UserError
from notes2clusters.lexicon.bundled import bundled_rows
from notes2clusters.lexicon.entries import spelling
from notes2clusters.tables import normalise_header, read_table

SYNONYM = "synonym"
MODIFIER = "modifier"
UNNAMED = "own_pairs"
PAPER_CATEGORIES = (
    "pain",
    "left",
    "right",
    "specialty_adjective",
    "specialty_consultation",
    "specialty_body_part",
    "man_woman",
    SYNONYM,
)

# The lemmas that turn a body part or a specialty into the second term of a pair.
_MARKERS = {
    "pl": {
        "ból": "pain",
        "lewy": "left",
        "prawy": "right",
        "konsultacja": "specialty_consultation",
    },
    "en": {
        "pain": "pain",
        "left": "left",
        "right": "right",
        "consultation": "specialty_consultation",
    },
}
_MODIFIERS = 10
_HEADERS = ("category", "first", "second")

_Pair = tuple[str, str, int, int]


def collect_pairs(
    terms: pd.DataFrame, language: str, pairs_file: Path | str | None = None
) -> pd.DataFrame:
    """Pairs from the user's file, the bundled list and the corpus's own terms.

    `first` and `second` are rows of `terms`, or -1 for a term that it lacks. Analogy questions
    are asked within one `category` and `relation`. `source` is "file", "lexicon" or "mined".
    """
    rows = dict(zip(terms["key"][::-1], range(len(terms))[::-1], strict=True))
    rows |= dict(zip(map(spelling, terms["term"][::-1]), range(len(terms))[::-1], strict=True))
    bundled = [tuple(row[name] for name in _HEADERS) for row in bundled_rows(language, "analogies")]
    listed = {"file": read_pairs(pairs_file) if pairs_file else [], "lexicon": bundled}
    found = [
        (category, "", rows.get(spelling(first), -1), rows.get(spelling(second), -1), source)
        for source, pairs in listed.items()
        for category, first, second in pairs
    ]
    found += [(*pair, "mined") for pair in (*_phrase_pairs(terms, language), *_variants(terms))]
    table = pd.DataFrame(found, columns=["category", "relation", "first", "second", "source"])
    return table.astype({"first": np.int32, "second": np.int32})


def read_pairs(path: Path | str) -> list[tuple[str, ...]]:
    """The `category, first, second` rows of a user's table; category and header are optional."""
    table = read_table(path, known_headers=lambda header: normalise_header(header) in _HEADERS)
    frame = table.frame.rename(columns=normalise_header)
    if not {"first", "second"} <= set(frame.columns):
        if frame.shape[1] not in (2, 3):
            raise UserError(
                f"{path} has {frame.shape[1]} columns, so it is not a list of pairs. Give it the "
                "columns category, first and second; the category may be left out."
            )
        frame.columns = pd.Index(_HEADERS[-frame.shape[1] :])
    frame = frame.reindex(columns=_HEADERS, fill_value="")
    halves = np.flatnonzero((frame["first"] == "") | (frame["second"] == ""))
    if len(halves):
        raise UserError(
            f"{path}, row {table.rows[halves[0]]}: a pair needs two terms. Fill in the missing "
            "one or delete the row."
        )
    names = {spelling(name): name for name in PAPER_CATEGORIES}
    return [
        (names.get(spelling(category), category or UNNAMED), first, second)
        for category, first, second in frame.itertuples(index=False)
    ]


def _written(terms: pd.DataFrame) -> dict[str, int]:
    """The rows of the terms that occur in the corpus and may be shown, by their lemmas."""
    rows = np.flatnonzero((terms["count"] > 0) & ~terms["personal"])
    return dict(zip(terms["key"].iloc[rows], rows.tolist(), strict=True))


def _phrase_pairs(terms: pd.DataFrame, language: str) -> Iterator[_Pair]:
    """Pair a term with each phrase that adds one word to it: hand, left hand.

    Besides the paper's categories, the words that extend the most terms each make a relation,
    so that a corpus in any language or field gets a test.
    """
    written, labels = _written(terms), terms["label"].to_numpy()
    extended = defaultdict(list)
    for key, phrase in written.items():
        words = key.split()
        for word, rest in ((words[0], words[1:]), (words[-1], words[:-1])) if words else ():
            if (base := written.get(" ".join(rest))) is not None:
                extended[word].append((base, phrase))
    for word, category in _MARKERS.get(language, {}).items():
        label = "specialty" if category == "specialty_consultation" else "anatomy"
        for base, phrase in extended.pop(word, []):
            if labels[base] == label:
                yield category, "", base, phrase
    productive = sorted(extended, key=lambda word: (-len(extended[word]), word))[:_MODIFIERS]
    for number, word in enumerate(productive):
        for base, phrase in extended[word]:
            yield MODIFIER, str(number), base, phrase


def _variants(terms: pd.DataFrame) -> Iterator[_Pair]:
    """Pair each written variant with the most frequent one: of its synonyms, or its word orders."""
    canonical, counts = terms["canonical"].to_numpy(), terms["count"].to_numpy()
    groups = defaultdict(list)
    for key, row in _written(terms).items():
        groups[canonical[row]].append(row)
        groups[tuple(sorted(key.split()))].append(row)
    for rows in groups.values():
        if len(rows) > 1:
            main, *others = sorted(rows, key=lambda row: -counts[row])
            for other in others:
                yield SYNONYM, "", main, other
