"""Find people's names by their context: a title, a role, a first name, an initial."""

import numpy as np

from notes2clusters.text.tagged import Boundary, Flag, Pos, Readings
from notes2clusters.text.vocabulary import LANGUAGES, Vocabulary
from notes2clusters.text.wordlists import word_classes

_LONGEST_NAME = 4
_NAMEABLE = (Pos.NOUN, Pos.ADJECTIVE, Pos.PARTICIPLE, Pos.VERB, Pos.ADVERB)
_FOREIGN = Flag.UNKNOWN | Flag.PROPER
# What a reading can be to a name, as bits. An odd word is no ordinary word; a surname may be one.
_TITLE, _ROLE, _FIRST, _INITIAL, _LINK, _CAPITAL, _ODD, _SURNAME, _MEDICAL = (
    1 << bit for bit in range(9)
)


def name_signs(readings: Readings, vocabulary: Vocabulary) -> np.ndarray:
    """What each reading can be to a name."""
    language, is_medical = vocabulary.language, vocabulary.is_medical
    classes = word_classes(language)
    titles, roles = classes["title"], classes["role"]
    signs = []
    columns = readings.written, readings.lemma, readings.pos.tolist(), readings.flags.tolist()
    for written, lemma, pos, flags in zip(*columns, strict=True):
        form, capital = written.lower(), written[0].isupper()
        if form in titles and (pos == Pos.OTHER or not is_medical(form)):
            sign = _TITLE
        elif form in roles:
            sign = _ROLE
        elif len(written) == 1:
            sign = _LINK * (written in ".-:") + _INITIAL * capital
        elif pos not in _NAMEABLE:
            sign = 0
        elif is_medical(lemma) or flags & Flag.ACRONYM:
            sign = _MEDICAL + _CAPITAL * capital
        else:
            odd = bool(flags & _FOREIGN)
            # "Jagoda" and "Róża" are words too.
            may_be_first = (odd or language != "pl") and (capital or flags & Flag.PROPER)
            first = may_be_first and LANGUAGES[language].is_first_name(form)
            surname = odd or bool(flags & Flag.NAME_LIKE)
            sign = _CAPITAL * capital + _ODD * odd + _SURNAME * surname + _FIRST * bool(first)
        signs.append(sign)
    return np.array(signs, np.uint16)


def find_names(tokens: np.ndarray, boundaries: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """A mask of the tokens that are names."""
    own = np.append(signs[tokens], np.zeros(2, np.uint16))
    edges = np.append(boundaries, np.full(2, Boundary.LINE, np.uint8))
    breaks = edges & Boundary.LINE > 0

    def following(places: np.ndarray, over_link: bool = True) -> np.ndarray:
        places = places + 1
        places = places + (own[places] == _LINK) * over_link * ~breaks[places]
        return np.asarray(places[~breaks[places]])

    def having(places: np.ndarray, *wanted: int) -> np.ndarray:
        """Those with a bit of each of `wanted`."""
        return np.asarray(places[np.all([own[places] & bits > 0 for bits in wanted], axis=0)])

    marked = np.flatnonzero(own & (_TITLE | _ROLE | _FIRST | _INITIAL))
    firsts, initials = having(marked, _FIRST), having(marked, _INITIAL)
    initials = initials[(own[initials - 1] & _MEDICAL == 0) | breaks[initials]]  # "witamina D."
    after_initial = following(initials)
    after_initial = after_initial[own[after_initial - 1] == _LINK]
    front = np.concatenate(
        [
            firsts,
            having(firsts[~breaks[firsts]] - 1, _CAPITAL, _SURNAME),
            having(following(having(marked, _TITLE)), _CAPITAL | _SURNAME | _INITIAL),
            having(following(having(marked, _ROLE), over_link=False), _CAPITAL, _SURNAME),
            having(after_initial[own[after_initial] & _MEDICAL == 0], _CAPITAL),
        ]
    )
    is_name = np.zeros(len(tokens), bool)
    for _ in range(_LONGEST_NAME):
        is_name[front] = True
        beside = following(front, over_link=False)
        hyphened = having(beside, _LINK) + 1
        hyphened = hyphened[
            edges[hyphened] & (Boundary.GLUED | Boundary.SENTENCE) == Boundary.GLUED
        ]
        further = np.concatenate([following(having(front, _INITIAL)), beside, hyphened])
        front = having(further, _CAPITAL | _INITIAL | _SURNAME)
    return is_name
