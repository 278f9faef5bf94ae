"""Readings and spellings for the words that Morfeusz lacks."""

import itertools
import re
from collections.abc import Collection, Iterator

from notes2clusters.text.language import Candidate
from notes2clusters.text.polish.dictionary import look_up
from notes2clusters.text.tagged import Pos

_UNKNOWN_ADJECTIVE = re.compile(
    r"(.{3,}(?:ow|czn|ln|yjn|ijn|arn|tn|nn|ywn|ist|dn|żn|an|on))(ego|emu|ymi|ych|ym|ej|[aeyą])"
)
_NOUN_ENDING = re.compile(r"(.{3,}?)(ami|ach|owi|om|em|ów|[aeiyuęąo])?")

# Where Polish spelling allows each marked letter.
_MARKABLE = re.compile(
    r"[ae](?=[bcdgkpstzl]|$)|[cns](?![aeiouyz])|l(?!i)|o(?=[^aeiouy])|(?<![cs])z"
)
_MARKED = {"a": "ą", "e": "ę", "c": "ć", "n": "ń", "s": "ś", "l": "ł", "o": "ó", "z": "żź"}
_MOST_MARKS = 4


def guess(form: str, attested: Collection[str]) -> tuple[Candidate, ...]:
    """Inflect the word like a model word, chosen by its ending and its attested relatives."""
    if (adjective := _UNKNOWN_ADJECTIVE.fullmatch(form)) and _is_adjective(adjective[1], attested):
        return _like(f"now{adjective[2]}", "nowy", f"{adjective[1]}y")
    stem, ending = _split_noun(form, attested)
    hard_ending = "y" if ending == "i" else ending
    found: tuple[Candidate, ...] = ()
    if ending and _is_feminine(stem, attested):
        model, ending = ("alergi", ending) if stem[-1] in "ij" else ("witamin", hard_ending)
        found = _like(model + ending, f"{model}a", f"{stem}a")
    elif ending in ("u", "em", "ie", "owi", "ów", "ami", "ach", "om") or stem in attested:
        found = _like(f"syrop{'u' if ending == 'a' else hard_ending}", "syrop", stem)
    return found or (Candidate(form, Pos.NOUN.value),)


def _split_noun(form: str, attested: Collection[str]) -> tuple[str, str]:
    """The stem and the ending. The locative softens its stem: "preparacie" is of "preparat"."""
    if (
        form.endswith("ie")
        and len(form) > 5
        and not any(form[:-1] + end in attested for end in "aęi")
    ):
        return re.sub("dz$", "d", re.sub("c$", "t", form[:-2])), "ie"
    noun = _NOUN_ENDING.fullmatch(form)
    return (noun[1], noun[2] or "") if noun and len(form) > 4 else (form, "")


def _is_adjective(stem: str, attested: Collection[str]) -> bool:
    return not stem.endswith(("an", "on")) or any(
        stem + end in attested for end in ("ego", "ych", "ej", "e", "ym")
    )


def _is_feminine(stem: str, attested: Collection[str]) -> bool:
    if (
        stem + "u" in attested
        or stem + "em" in attested
        or (stem in attested and not stem.endswith(("yn", "in")))
    ):
        return False
    return stem.endswith(("yn", "in", "oz", "az", "i", "j")) or any(
        stem + end in attested for end in "aęą"
    )


def _like(model_form: str, model: str, lemma: str) -> tuple[Candidate, ...]:
    same = [one for one in look_up(model_form) if one.lemma == model and not one.flags]
    return tuple(
        one._replace(lemma=lemma, prior=0.0)
        for one in same
        if one.pos == (Pos.ADJECTIVE if model == "nowy" else Pos.NOUN)
    )


def respellings(form: str) -> Iterator[str]:
    """The fewest marks first."""
    places = [match.start() for match in _MARKABLE.finditer(form)][:8]
    for count in range(1, _MOST_MARKS + 1):
        for chosen in itertools.combinations(places, count):
            options = [
                _MARKED[letter] if at in chosen else letter for at, letter in enumerate(form)
            ]
            yield from map("".join, itertools.product(*options))
