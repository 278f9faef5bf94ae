"""The dictionary form of a noun phrase: "lewej komory serca" gives "lewa komora serca"."""

import re
from collections.abc import Sequence
from functools import lru_cache

from notes2clusters.text.polish.dictionary import paradigm, tag_bits
from notes2clusters.text.tagged import (
    ANY_AGREEMENT,
    GENDERS,
    GENITIVE,
    NOMINATIVE,
    NUMBERS,
    SINGULAR,
    Flag,
    Pos,
    Reading,
    agreement_bits,
)

_MODIFIERS = (Pos.ADJECTIVE, Pos.PARTICIPLE, Pos.DETERMINER)
_NOMINATIVES = [
    (
        agreement_bits(numbers=[number], genders=[gender]),
        agreement_bits(["nom"], [number], [gender]),
    )
    for number in NUMBERS
    for gender in GENDERS
]


def nominative_words(phrase: Sequence[Reading], language: str) -> list[str]:
    """The words of a phrase, with its head and the adjectives that agree in the nominative.

    A phrase keeps its number, or is singular if it may be; a single word becomes its lemma.
    """
    words = [
        _spelled(word, word.lemma if word.flags & Flag.NEGATED else word.form, not at)
        for at, word in enumerate(phrase)
    ]
    if len(phrase) == 1:
        return [_spelled(phrase[0], phrase[0].lemma)]
    head = next((at for at, word in enumerate(phrase) if word.pos == Pos.NOUN), None)
    if language != "pl" or head is None:
        return words
    bits, agreeing = phrase[head].agreement, [head]
    for side in (range(head - 1, -1, -1), range(head + 1, len(phrase))):
        for at in side:
            if phrase[at].pos not in _MODIFIERS or not phrase[at].agreement & bits:
                break
            if _modifies_next(phrase, at, bits) and at > head:
                break
            bits &= phrase[at].agreement
            agreeing.append(at)
    target = next(nominative for kind, nominative in _NOMINATIVES if kind & bits)
    already = bits & target
    for at in agreeing:
        word = phrase[at]
        if word.agreement != ANY_AGREEMENT and (not already or word.flags & Flag.NEGATED):
            form = word.form.removeprefix("nie") if word.flags & Flag.NEGATED else word.form
            words[at] = _spelled(word, _inflected(form, word.lemma, word.pos, target))
    return words


def _modifies_next(phrase: Sequence[Reading], at: int, head_bits: int) -> bool:
    """In "bólu lewego kolana" the adjective agrees with both nouns, and belongs to the second."""
    following = phrase[at + 1] if at + 1 < len(phrase) else None
    if following is None or following.pos != Pos.NOUN or following.agreement == ANY_AGREEMENT:
        return False
    shared = phrase[at].agreement & following.agreement & GENITIVE
    return bool(shared) and not phrase[at].agreement & head_bits & NOMINATIVE


def _spelled(word: Reading, text: str, opens: bool = True) -> str:
    if word.flags & Flag.ACRONYM or (not word.written[1:].islower() and not word.written.isalpha()):
        return word.written if word.written != word.written.lower() else word.written.upper()
    is_named = word.flags & Flag.PROPER or (word.flags & Flag.UNKNOWN and not opens)
    return text.capitalize() if is_named and word.written.istitle() else text


@lru_cache(maxsize=2**16)
def _inflected(form: str, lemma: str, pos: int, target: int) -> str:
    singular = bool(target & SINGULAR)
    if pos == Pos.NOUN:
        if singular:
            return lemma
        plurals = [
            own for own, tag in paradigm(lemma) if tag[:5] == "subst" and tag_bits(tag) & target
        ]
        return plurals[0] if plurals else lemma[:-1] + "a" if lemma.endswith("ie") else lemma
    # Built from the form, so that a comparative stays one.
    stem = _adjective_stem(form)
    soft = stem.endswith(("k", "g"))
    if target & agreement_bits(numbers=["sg"], genders=["f"]):
        return stem + "a"
    if target & agreement_bits(numbers=["sg"], genders=["m1", "m2", "m3"]):
        return stem if stem.endswith("i") else stem + ("i" if soft else "y")
    if target & agreement_bits(genders=["m1"]):
        virile = [
            own
            for own, tag in paradigm(lemma)
            if tag[:3] == "adj" and tag.endswith("pos") and tag_bits(tag) & target
        ]
        if virile:
            return virile[0]
    return stem + ("ie" if soft else "e")


def _adjective_stem(form: str) -> str:
    """An adjective without its ending: "lewego" gives "lew", "wysokiej" "wysok", "tanich" "tani"."""
    stem = re.sub(r"(?:ego|emu|ymi|ych|ym|ej|[aeyą]|(?<=i)(?:mi|ch|m))$", "", form)
    return re.sub(r"(?<=[kg])i$", "", stem)
