"""The word classes and abbreviations of `lexicons/<language>/`."""

from collections import defaultdict
from functools import cache

from notes2clusters.lexicon.bundled import bundled_rows


@cache
def word_classes(language: str) -> defaultdict[str, frozenset[str]]:
    """The words of each class in `words.csv`, and the class `first_name`."""
    classes = {
        row["class"]: frozenset(row["words"].split()) for row in bundled_rows(language, "words")
    }
    names = " ".join(row["names"] for row in bundled_rows(language, "first_names"))
    return defaultdict(frozenset, classes, first_name=frozenset(names.split()))


@cache
def abbreviations(language: str) -> dict[str, tuple[str, ...]]:
    """Each abbreviation's words. One without an expansion only keeps its dot from ending a sentence."""
    found = dict.fromkeys((word for word in word_classes(language)["dosing"] if "." in word), ())
    return found | {
        spelling: tuple(row["expansion"].split())
        for row in bundled_rows(language, "abbreviations")
        for spelling in row["abbreviation"].split("|")
    }
