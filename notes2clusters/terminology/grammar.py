"""The noun-phrase grammar, and the trimming of phrases at their weakest link (TermoPL)."""

import numpy as np

from notes2clusters.jit import kernel
from notes2clusters.text import Flag, Pos, Readings
from notes2clusters.text.tagged import ANY_AGREEMENT, GENITIVE
from notes2clusters.text.wordlists import word_classes

LONGEST = 7
# What a word can be in a phrase. A bound noun needs a strong link; a letter cannot stand alone.
NOTHING, NOUN, MODIFIER, BOUND, LETTER = range(5)
# Columns of a phrase's row. A context is the neighbouring word in a longer phrase, or -1.
START, LENGTH, LEFT, RIGHT = range(4)
# How a language builds its phrases.
HEAD_LAST, HEAD_FIRST, ANY_ORDER = range(3)

_LONGEST_RUN = 16
_STRONG_LINK = 0.5
_WEAKEST_LINK = 0.15


def word_order(language: str) -> int:
    """English ends a phrase with its head; Polish opens with it and goes on in the genitive."""
    return {"en": HEAD_LAST, "pl": HEAD_FIRST}.get(language, ANY_ORDER)


def phrase_roles(readings: Readings, language: str) -> np.ndarray:
    """The part that each reading can play in a mined term."""
    classes = word_classes(language)
    bound = classes["bound"]
    vague = (classes["generic"] | classes["vague"]) - bound
    roles = np.zeros(len(readings), np.uint8)
    roles[readings.pos == Pos.NOUN] = NOUN
    roles[(readings.pos == Pos.ADJECTIVE) | (readings.pos == Pos.PARTICIPLE)] = MODIFIER
    acronym = (readings.flags & Flag.ACRONYM).tolist()
    for row in np.flatnonzero(roles).tolist():
        lemma = readings.lemma[row]
        if lemma in vague or len(lemma) > 40:
            roles[row] = NOTHING
        elif lemma in bound:
            roles[row] = BOUND
        elif len(lemma) < 3 and (len(lemma) == 1 or not acronym[row]):
            roles[row] = LETTER
    return roles


@kernel()
def find_phrases(
    word: np.ndarray,
    role: np.ndarray,
    agreement: np.ndarray,
    opens_sentence: np.ndarray,
    link: np.ndarray,
    order: int,
    phrases: np.ndarray,
    stack: np.ndarray,
) -> int:
    """Write the rows of all phrases, and return their number.

    Each run of nouns and modifiers is cut in two at its weakest `link` (the NPMI of a word with
    the one before it), again and again. The pieces that are grammatical are the phrases.
    """
    count, first = 0, 0
    while first < len(word):
        last = first + 1
        if role[first] != NOTHING:
            while last < min(len(word), first + _LONGEST_RUN):
                if role[last] == NOTHING or opens_sentence[last]:
                    break
                last += 1
            # A piece is its start and end, and those of the phrase that holds it.
            stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = first, last, last, first
            depth = 1
            while depth:
                depth -= 1
                start, end = stack[depth, 0], stack[depth, 1]
                outer_start, outer_end = stack[depth, 2], stack[depth, 3]
                cut = start + 1
                for at in range(start + 2, end):
                    if link[at] < link[cut]:
                        cut = at
                if end - start == 1:
                    is_phrase = role[start] <= MODIFIER
                else:
                    is_phrase = end - start <= LONGEST and link[cut] >= _WEAKEST_LINK
                    is_phrase = is_phrase and _is_phrase(start, end, role, agreement, link, order)
                if is_phrase:
                    phrases[count, START], phrases[count, LENGTH] = start, end - start
                    phrases[count, LEFT] = word[start - 1] if outer_start < start else -1
                    phrases[count, RIGHT] = word[end] if outer_end > end else -1
                    count += 1
                    outer_start, outer_end = min(outer_start, start), max(outer_end, end)
                for half in range(2 if end - start > 1 else 0):
                    stack[depth, 0], stack[depth, 1] = (cut, end) if half else (start, cut)
                    stack[depth, 2], stack[depth, 3] = outer_start, outer_end
                    depth += 1
        first = last
    return count


@kernel()
def _is_phrase(
    start: int, end: int, role: np.ndarray, agreement: np.ndarray, link: np.ndarray, order: int
) -> bool:
    if role[start] == BOUND and link[start + 1] < _STRONG_LINK:
        return False
    if role[end - 1] >= BOUND and link[end - 1] < _STRONG_LINK:
        return False
    if order == HEAD_LAST:
        return bool(role[end - 1] != MODIFIER)
    if role[start] == LETTER:
        return False
    # The bits left to the head, to the latest noun, and to adjectives that wait for a noun.
    head, latest, waiting, is_waiting = 0, 0, ANY_AGREEMENT, True
    for at in range(start, end):
        bits = agreement[at] if order == HEAD_FIRST else ANY_AGREEMENT
        if role[at] != MODIFIER:
            latest = bits & (waiting if is_waiting else GENITIVE)
            if not latest and role[at] != LETTER:
                return False
            head, waiting, is_waiting = head or latest, GENITIVE, False
        elif is_waiting or not bits & (latest | head):
            waiting, is_waiting = waiting & bits, True
        elif bits & latest:
            latest &= bits
    return not is_waiting
