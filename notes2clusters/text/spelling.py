"""Restore lost diacritics and mend typos, on the corpus's own evidence."""

import itertools
import re
from collections import defaultdict
from collections.abc import Mapping

from rapidfuzz.distance import OSA

from notes2clusters.text.language import Language
from notes2clusters.text.tagged import Flag

_FOLD = str.maketrans("ąćęłńóśźż", "acelnoszz")
_SHORTEST_TYPO = 6
_COMMONER = 5
_DOUBLED = re.compile(r"(.)(?=\1)")
_LEARNED_ENDING = re.compile(
    r"(?:emi|pati|path|tomi|tom|s[kc]opi?|uri|algi|plazj|plasi)[aeiy]$|itis$|o[sz](?:is|[aeyi])$"
)
# A letter or two apart, and opposite or unrelated in meaning.
_CONTRASTS = [
    re.compile(pattern)
    for pattern in (
        "^a[bd]",
        "^h[iy]p(?:o|er)",
        "^int(?:er|ra)",
        "^m[ai][ck]ro",
        "^e[nkcx][dtz]?o",
        "^il[ei]",
        "^ure?t(?:er|h?r)",
        "^m[iy]e?l?o|^m[iy][ck]o",
        "(?:ek|ec|os|o)tom",
        "(?:ph|f)a[gsz][ji]",
        "[oa][zs](?=[aeyęą]$)",
        "kalc?",
    )
]


def fold(word: str) -> str:
    """The word without Polish diacritics."""
    return word.translate(_FOLD)


def is_established(form: str, language: Language) -> bool:
    """Whether the dictionary has the form as an ordinary word: not only a name, or obsolete."""
    return any(not one.flags & Flag.PROPER and one.prior > -2 for one in language.look_up(form))


def differ_in_meaning(first: str, second: str) -> bool:
    """Whether two near-spellings differ in a part that carries meaning, as ileum and ilium do."""
    for contrast in _CONTRASTS:
        parts = contrast.search(first), contrast.search(second)
        if parts[0] and parts[1] and parts[0][0] != parts[1][0]:
            return True
    return False


class Speller:
    """Repairs words towards `sound`, the well-spelled words with their counts."""

    def __init__(
        self, sound: Mapping[str, int], lexicon: frozenset[str], language: Language
    ) -> None:
        self.sound, self.lexicon, self.language = sound, lexicon, language
        self.by_folded: dict[str, list[str]] = defaultdict(list)
        self.by_deletion: dict[str, list[str]] = defaultdict(list)
        for word, count in sound.items():
            if not word.isascii():
                self.by_folded[fold(word)].append(word)
            if len(word) >= _SHORTEST_TYPO and count >= 2 * _COMMONER:
                for shorter in _deletions(fold(word)):
                    self.by_deletion[shorter].append(word)

    def with_diacritics(self, form: str, *, search: bool) -> list[str]:
        """The words that `form` may stand for; with `search`, also those in the dictionary alone."""
        if known := self.by_folded.get(fold(form)):
            return sorted(known, key=lambda word: (-self.sound[word], word))
        if not search or len(form) < 3:
            return []
        found = (
            word for word in self.language.respellings(form) if is_established(word, self.language)
        )
        return list(itertools.islice(found, 1))

    def without_typo(self, form: str, count: int) -> str | None:
        """The far commoner word that is one slip away, if there is a clear one."""
        if len(form) < _SHORTEST_TYPO - 1:
            return None
        folded = fold(form)
        near = {word for key in _deletions(folded) for word in self.by_deletion.get(key, ())}
        fitting = [word for word in near if self._is_slip(folded, count, word)]
        return min(fitting, key=lambda word: (-self.sound[word], word), default=None)

    def _is_slip(self, typed: str, count: int, word: str) -> bool:
        """Swapped or doubled letters make no other word. Other edits may, so they need more."""
        meant = fold(word)
        if (
            meant[0] != typed[0]
            or OSA.distance(meant, typed) != 1
            or differ_in_meaning(meant, typed)
        ):
            return False
        if sorted(meant) == sorted(typed) or _DOUBLED.sub("", meant) == _DOUBLED.sub("", typed):
            return self.sound[word] >= _COMMONER * (count + 1)
        if len(typed) < _SHORTEST_TYPO or meant[-2:] != typed[-2:] or _LEARNED_ENDING.search(typed):
            return False
        return self.sound[word] >= (2 if word in self.lexicon else 6) * _COMMONER * (count + 1)


def _deletions(word: str) -> set[str]:
    return {word, *(word[:at] + word[at + 1 :] for at in range(1, len(word)))}
