"""Find people's names by their context: a title, a first name, an initial."""

from collections.abc import Callable

import numpy as np

from notes2clusters.text.tagged import Boundary, Flag, Pos, Readings
from notes2clusters.text.wordlists import word_classes

_LONGEST_NAME = 4
_NAMEABLE = (Pos.NOUN, Pos.ADJECTIVE, Pos.PARTICIPLE, Pos.VERB, Pos.ADVERB)
_FOREIGN = Flag.UNKNOWN.value | Flag.PROPER.value
# What a reading can be to a name, as bits.
_TITLE, _ROLE, _FIRST, _CAPITAL, _ODD, _LINK, _INITIAL, _MEDICAL = (1 << bit for bit in range(8))


def name_signs(
    readings: Readings,
    language: str,
    is_protected: Callable[[str], bool],
    is_first_name: Callable[[str], bool],
) -> np.ndarray:
    """What each reading can be to a name."""
    classes = word_classes(language)
    titles, roles = classes["title"], classes["role"]
    signs = np.zeros(len(readings), np.uint8)
    columns = readings.written, readings.lemma, readings.pos.tolist(), readings.flags.tolist()
    for row, (written, lemma, pos, flags) in enumerate(zip(*columns, strict=True)):
        form = written.lower()
        if form in titles and (pos == Pos.OTHER or not is_protected(form)):
            signs[row] = _TITLE
        elif form in roles:
            signs[row] = _ROLE
        elif pos == Pos.PUNCTUATION:
            signs[row] = _LINK * (written in ".-:")
        elif len(written) == 1:
            signs[row] = _INITIAL * written.isupper()
        elif pos in _NAMEABLE:
            medical = is_protected(lemma)
            odd = bool(flags & _FOREIGN) and not medical
            first = written[0].isupper() and not medical and is_first_name(form)
            first = first and (odd or language != "pl")  # "Jagoda" and "Róża" are words too
            signs[row] = (
                _CAPITAL * written[0].isupper() + _ODD * odd + _FIRST * first + _MEDICAL * medical
            )
    return signs


def find_names(tokens: np.ndarray, boundaries: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """A mask of the tokens that are names."""
    own = signs[tokens]
    padded = np.append(own, np.zeros(2, np.uint8))
    breaks = np.append(boundaries, np.full(2, Boundary.LINE, np.uint8)) & Boundary.LINE.value > 0

    def following(places: np.ndarray, links: bool = True) -> np.ndarray:
        places = places + 1
        places = places + (padded[places] == _LINK) * links * ~breaks[places]
        return places[~breaks[places]]

    def having(places: np.ndarray, bits: int, without: int = 0) -> np.ndarray:
        return places[(padded[places] & bits > 0) & (padded[places] & without == 0)]

    marked = np.flatnonzero(own & (_TITLE | _ROLE | _FIRST | _INITIAL))
    after_role = having(following(having(marked, _ROLE), links=False), _CAPITAL, _MEDICAL)
    after_initial = having(following(having(marked, _INITIAL)), _CAPITAL)
    front = np.concatenate(
        [
            having(marked, _FIRST),
            having(following(having(marked, _TITLE)), _CAPITAL | _ODD | _INITIAL),
            having(after_role, _ODD),
            having(after_initial, _ODD),
        ]
    )
    found = [front]
    for _ in range(_LONGEST_NAME - 1):
        joined = following(having(front, _INITIAL))
        beside = following(front, links=False)
        hyphened = having(beside, _LINK)
        glued = (
            np.append(boundaries, np.zeros(2, np.uint8))[hyphened + 1] & Boundary.GLUED.value > 0
        )
        front = having(
            np.concatenate([joined, beside, hyphened[glued] + 1]), _CAPITAL | _INITIAL | _ODD
        )
        found.append(front)
    is_name = np.zeros(len(tokens), bool)
    is_name[np.concatenate(found)] = True
    return is_name
