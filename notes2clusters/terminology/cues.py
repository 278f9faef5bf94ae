"""Find the cues of `lexicons/<language>/cues.csv` in tagged text."""

import itertools
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np

from notes2clusters.errors import UserError
from notes2clusters.jit import kernel
from notes2clusters.lexicon.bundled import bundled_rows
from notes2clusters.terminology.mentions import Status
from notes2clusters.text.tagged import CASES, Boundary, Flag, Readings, agreement_bits


class Scope(IntEnum):
    """Which words a cue speaks of. lexicons/README.md gives examples."""

    AFTER = 0  # the words after it, and the list that they begin
    OBJECT = 1  # the same, without prepositional phrases
    CLAUSE = 2  # all the words after it, up to a stop
    BEFORE = 3
    EITHER = 4  # after it if its object follows, else before it
    MARK = 5  # like EITHER, in a phrase without a verb
    NONE = 6  # a phrase that only looks like a cue
    PAUSE = 7  # suspends other cues up to the next item of a list
    STOP = 8  # ends other cues
    AFFIRM = 9  # also takes its whole item of a list away from them


@dataclass(frozen=True)
class Cues:
    """A language's cues, the longest first. Word number 0 stands for any word in no cue.

    Attributes
    ----------
    words : number of each form, and of each lemma followed by `*`
    patterns : int32 array of shape (n_cues, longest + 1), rows of `accepts`, padded with -1
    accepts : bool array of shape (n_slots, n_words)
    openers, opened : the cues that word `w` can open are `opened[openers[w]:openers[w + 1]]`
    properties : int64 array of shape (n_cues, 3): status, scope and the object's agreement bits
    """

    words: dict[str, int]
    patterns: np.ndarray
    accepts: np.ndarray
    openers: np.ndarray
    opened: np.ndarray
    properties: np.ndarray

    def keys(self, readings: Readings) -> np.ndarray:
        """The word numbers of each reading's form and lemma."""
        forms = [self.words.get(form, 0) for form in readings.form]
        lemmas = [self.words.get(f"{lemma}*", 0) for lemma in readings.lemma]
        keys = np.array([forms, lemmas], np.int32).T.copy()
        # The lemma of "niewykluczony" is "wykluczony", which means the opposite.
        keys[readings.flags & Flag.NEGATED > 0, 1] = 0
        return keys

    def find(self, tokens: np.ndarray, boundaries: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """Each token's cue, or -1. Longer cues win, and none crosses a sentence's end."""
        found = np.full(len(tokens), -1, np.int32)
        opens = boundaries & Boundary.SENTENCE > 0
        _match(tokens, opens, keys, self.patterns, self.accepts, self.openers, self.opened, found)
        return found


@cache
def bundled_cues(language: str) -> Cues:
    """Compile the language's cues; a language without the files has none."""
    sets = {row["name"]: row["words"].split() for row in bundled_rows(language, "cue_words")}
    cues = []
    for number, row in enumerate(bundled_rows(language, "cues"), start=2):
        try:
            status, scope = Status[row["status"].upper() or "AFFIRMED"], Scope[row["scope"].upper()]
            properties = status, scope, agreement_bits(row["case"].split() or CASES)
            cues += [(slots, properties) for slots in _patterns(row["cue"], sets)]
        except (KeyError, ValueError):
            raise UserError(
                f"lexicons/{language}/cues.csv, row {number}: unknown status, scope, case or "
                "<set>. lexicons/README.md lists the choices."
            ) from None
    cues.sort(key=lambda cue: -len(cue[0]))

    slots = {slot: at for at, slot in enumerate(dict.fromkeys(s for cue, _ in cues for s in cue))}
    words = {word: at for at, word in enumerate(sorted(set().union(*slots)), start=1)}
    accepts = np.zeros((len(slots), len(words) + 1), bool)
    for slot, at in slots.items():
        accepts[at, [words[word] for word in slot]] = True
    patterns = np.full((len(cues), 1 + max((len(cue) for cue, _ in cues), default=0)), -1, np.int32)
    for at, (cue, _) in enumerate(cues):
        patterns[at, : len(cue)] = [slots[slot] for slot in cue]
    opener, opened = np.nonzero(accepts[patterns[:, 0]].T)
    openers = np.searchsorted(opener, np.arange(len(words) + 2))
    table = np.array([properties for _, properties in cues], np.int64).reshape(-1, 3)
    return Cues(words, patterns, accepts, openers, opened.copy(), table)


def _patterns(cue: str, sets: dict[str, list[str]]) -> list[list[frozenset[str]]]:
    """Spell out a cue with and without each of its `[optional]` words."""
    choices = []
    for part in cue.lower().split():
        words = frozenset(
            word
            for choice in part.strip("[]").split("|")
            for word in (sets[choice[1:-1]] if choice.startswith("<") else [choice])
        )
        choices.append([[words], []] if part.startswith("[") else [[words]])
    spelled = ([slot for part in parts for slot in part] for parts in itertools.product(*choices))
    return [slots for slots in spelled if slots]


@kernel()
def _match(
    tokens: np.ndarray,
    opens_sentence: np.ndarray,
    keys: np.ndarray,
    patterns: np.ndarray,
    accepts: np.ndarray,
    openers: np.ndarray,
    opened: np.ndarray,
    found: np.ndarray,
) -> None:
    start = 0
    while start < len(tokens):
        best, best_length = len(patterns), 0
        for key in range(2):
            word = keys[tokens[start], key]
            for candidate in range(openers[word], openers[word + 1]):
                cue, length = opened[candidate], 1
                while patterns[cue, length] >= 0 and start + length < len(tokens):
                    slot, token = patterns[cue, length], tokens[start + length]
                    fits = accepts[slot, keys[token, 0]] or accepts[slot, keys[token, 1]]
                    if not fits or opens_sentence[start + length]:
                        break
                    length += 1
                if patterns[cue, length] < 0 and cue < best:
                    best, best_length = cue, length
                    break
        for at in range(start, start + best_length):
            found[at] = best
        start += max(best_length, 1)
