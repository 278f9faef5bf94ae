"""Synonyms that the corpus shows: word order, spelling variants and defined acronyms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from notes2clusters.text import Boundary, Flag, Pos, TaggedText

# Rules of spelling, never a distance between words: ileum is one letter from ilium.
_VARIANTS = {
    "en": [
        (r"(?<=[a-z])ae(?=[a-z]{2})|^ae(?=t)|(?<=rrh)oe|(?<=pn)oe|\boe(?=[sd])|(?<=\bf)oe", "e"),
        (r"(?<=\w{3})our\b", "or"),
        (r"(?<=\w{3})is(?=ed?\b|ation|ing\b)", "iz"),
        (r"(?<=\w\w[tb])re\b", "er"),
    ],
    "pl": [
        ("x", "ks"),
        ("th", "t"),
        ("ph", "f"),
        ("v", "w"),
        (r"(?<=\w{3}[rtdzs])y(?=\w{2})", "i"),
    ],
}
_PATTERNS = {
    code: [(re.compile(old), new) for old, new in rules] for code, rules in _VARIANTS.items()
}
_AGREEING = 0.8


def variant_keys(key: str, modifiers: frozenset[str], language: str) -> tuple[str, str]:
    """Two keys that variants share: one ignores spelling and spaces, one the adjectives' places."""
    words = key.split(" ")
    for pattern, replacement in _PATTERNS.get(language, []):
        key = pattern.sub(replacement, key)
    joined = key.replace(" ", "") if min(map(len, words)) > 1 and len(key) > 6 else key
    nouns = [word for word in words if word not in modifiers]
    # With two nouns, an adjective that moves may change the one it describes.
    movable = len(nouns) == 1 or (len(nouns) == 2 and words[0] == nouns[0])
    if language == "en":  # "healing wound" is not "wound healing"
        movable = len(nouns) == 1 and not any(word.endswith("ing") for word in words)
    ordered = nouns + sorted(word for word in words if word in modifiers) if movable else words
    return f"spelling {joined}", f"order {' '.join(ordered)}"


def defined_acronyms(partitions: Sequence[TaggedText]) -> dict[str, str]:
    """The key of each acronym's long form, from texts like "atopowe zapalenie skóry (AZS)"."""
    readings = partitions[0].readings
    opening = np.array([form == "(" for form in readings.form], bool)
    is_acronym = readings.flags & Flag.ACRONYM > 0
    meanings: dict[str, Counter[str]] = defaultdict(Counter)
    for tagged in partitions:
        for place in np.flatnonzero(opening[tagged.tokens[:-1]] & is_acronym[tagged.tokens[1:]]):
            acronym = readings.lemma[tagged.tokens[place + 1]]
            meanings[acronym].update(_long_forms(tagged, int(place), acronym.lower()))
    return {
        acronym: counts.most_common(1)[0][0]
        for acronym, counts in meanings.items()
        if counts and counts.most_common(1)[0][1] >= _AGREEING * counts.total()
    }


def _long_forms(tagged: TaggedText, bracket: int, letters: str) -> Iterator[str]:
    """The words before a bracket, if their initials spell the acronym. "POChP" takes "ch" whole."""
    lemmas: list[str] = []
    for place in range(bracket - 1, max(bracket - 16, -1), -1):
        word = tagged.readings[tagged.tokens[place]]
        if word.form == "-":
            continue
        lemmas.insert(0, word.lemma)
        initial = "ch" if word.form.startswith("ch") and letters.endswith("ch") else word.form[0]
        if letters.endswith(initial):
            letters = letters.removesuffix(initial)
        elif word.pos not in (Pos.PREPOSITION, Pos.CONJUNCTION):
            return
        if not letters:
            yield " ".join(lemmas)
        if not letters or tagged.boundaries[place] & Boundary.SENTENCE:
            return
