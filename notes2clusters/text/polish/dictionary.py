"""Morfeusz's readings as candidates."""

import re
import threading
from functools import cache, lru_cache
from typing import Any

from notes2clusters.errors import UserError
from notes2clusters.text.language import Candidate
from notes2clusters.text.tagged import (
    ANY_AGREEMENT,
    CASES,
    GENDERS,
    NUMBERS,
    Flag,
    Pos,
    agreement_bits,
)
from notes2clusters.text.wordlists import word_classes

# Morfeusz's word classes: our part of speech, and how likely the class is beside a rival.
_CLASSES = {
    "subst": (Pos.NOUN, 0.0),
    "depr": (Pos.NOUN, -6.0),
    "ger": (Pos.NOUN, -0.5),
    "adj": (Pos.ADJECTIVE, 0.0),
    "adja": (Pos.ADJECTIVE, -1.0),
    "ppas": (Pos.PARTICIPLE, 0.0),
    "pact": (Pos.PARTICIPLE, 0.0),
    **dict.fromkeys(["fin", "praet", "imps", "winien"], (Pos.VERB, 0.0)),
    "inf": (Pos.VERB, 0.5),
    "impt": (Pos.VERB, -3.5),
    "pcon": (Pos.VERB, -1.0),
    "pred": (Pos.VERB, 0.0),
    "bedzie": (Pos.AUXILIARY, 3.0),
    "adv": (Pos.ADVERB, 0.5),
    "prep": (Pos.PREPOSITION, 4.0),
    **dict.fromkeys(["conj", "comp"], (Pos.CONJUNCTION, 3.5)),
    "part": (Pos.PARTICLE, 3.0),
    **dict.fromkeys(["ppron12", "ppron3", "siebie"], (Pos.PRONOUN, 3.0)),
    "num": (Pos.NUMBER, 1.5),
    "romandig": (Pos.NUMBER, -1.0),
    "brev": (Pos.OTHER, -3.0),
    **dict.fromkeys(["interj", "frag", "adjp", "adjc", "pant"], (Pos.OTHER, -3.0)),
}
_RARE = re.compile(
    r"daw|przest|rzad|arch|gwar|reg|pot|wulg|pogard|żart|poet|książk|środ|indyw|niepopr"
)
_VIRILE_PLURAL = agreement_bits(["nom"], ["pl"], ["m1"])
_PERSONS = {"nazwisko", "imię", "człon_nazwiska", "patronimicum", "przydomek", "pseudonim"}
_ADJECTIVE_ENDING = re.compile(r"(?:ego|emu|ymi|ych|ym|ej|[aeyąi])$")
_ADJECTIVAL = re.compile(r"(?:n[aey]|[sc]k(?:a|ie?)|ow[aey]|[łr]e|ły|ąc[aey])$")

_lock = threading.Lock()  # Morfeusz is not thread-safe


@cache
def _morfeusz() -> Any:
    try:
        import morfeusz2
    except ImportError:
        raise UserError(
            "Polish needs the package morfeusz2, which has no build for this platform. Use an "
            "x86-64 machine, or a trained pipeline with --spacy-model."
        ) from None
    return morfeusz2.Morfeusz(praet="composite")


def paradigm(lemma: str) -> list[tuple[str, str]]:
    """Every form of a lemma, with its tag."""
    with _lock:
        return [(form, tag) for form, _, tag, _, _ in _morfeusz().generate(lemma)]


def _analyse(form: str) -> list[tuple[str, str, str, list[str], list[str]]]:
    """Readings of the word as a whole, in lower case and with a capital."""
    with _lock:
        graph = _morfeusz().analyse(form.capitalize())
    last = graph[-1][1] if graph else 0
    whole = [reading for start, end, reading in graph if start == 0 and end == last]
    # "czyżby" and "doń" come only in parts; the first carries the meaning.
    return whole or [
        reading for start, _, reading in graph if start == 0 and "ign" not in str(graph)
    ]


@cache
def tag_bits(tag: str) -> int:
    """The `agreement_bits` that a tag allows. The vocative is left out: notes address nobody."""
    values = set(re.split(r"[:.]", tag))
    if "voc" in values and not values.intersection(CASES):
        return 0
    return agreement_bits(
        *([v for v in kind if v in values] or kind for kind in (CASES, NUMBERS, GENDERS))
    )


@lru_cache(maxsize=2**18)
def look_up(form: str) -> tuple[Candidate, ...]:
    """One candidate for each lemma and part of speech."""
    found: dict[tuple[str, int, int], Candidate] = {}
    for _, lemma, tag, names, labels in _analyse(form):
        if (kind := tag.partition(":")[0]) not in _CLASSES:
            continue
        new = _candidate(form, lemma.partition(":")[0], kind, tag, names)
        if labels and all(map(_RARE.match, labels)):
            new = new._replace(prior=new.prior - 2.5)
        key = new.lemma, new.pos, new.flags
        if old := found.get(key):
            new = old._replace(
                agreement=old.agreement | new.agreement, prior=max(old.prior, new.prior)
            )
        found[key] = new
    is_adjective = any(one.pos == Pos.ADJECTIVE for one in found.values())

    def finished(one: Candidate) -> Candidate:
        # Many adjectives have a noun's entry too, which is the rarer reading.
        is_rarer = is_adjective and one.pos == Pos.NOUN and bool(_ADJECTIVAL.search(one.lemma))
        bits, prior = one.agreement or ANY_AGREEMENT, one.prior - 1.5 * is_rarer
        return Candidate(one.lemma, one.pos, bits, one.flags, prior)

    return tuple(map(finished, found.values()))


def _candidate(form: str, lemma: str, kind: str, tag: str, names: list[str]) -> Candidate:
    (pos, prior), bits, flags = _CLASSES[kind], tag_bits(tag), 0
    classes = word_classes("pl")
    if kind == "ger":
        lemma = re.sub(r"(?:(?<=i)(?:ami|ach|em|om|a|u)|ń)$", _gerund_ending, form)
        prior -= 1.5 * (":pl:" in tag)
    elif pos == Pos.PARTICIPLE:
        lemma = _ADJECTIVE_ENDING.sub("y", re.sub(r"eni$", "ony", form))
    elif kind in ("adja", "brev"):
        lemma = form
    elif lemma == "być":
        pos, prior = Pos.AUXILIARY, 3.0
    elif kind == "adj" and lemma in classes["determiner"]:
        pos, prior = Pos.DETERMINER, 2.6
    elif kind == "subst" and lemma in classes["pronoun"]:
        pos, prior = Pos.PRONOUN, 3.0
    elif lemma in ("ta", "tym"):
        prior = 0.0
    elif kind == "subst" and lemma[0].isupper():
        flags = Flag.PROPER | Flag.NAME_LIKE * bool(_PERSONS.intersection(names))
        flags |= Flag.ACRONYM * lemma.isupper()
    if kind == "subst":
        prior += 0.6 * (lemma.lower() == form) - 1.0 * tag.endswith(":pt")
        prior += 0.8 * (bool(flags) and ":m1" in tag)
    elif bits and not bits & ~_VIRILE_PLURAL:
        prior -= 2.0
    if kind == "subst" and bits.bit_count() >= len(CASES) * len(NUMBERS):
        prior -= 2.0  # a noun that does not inflect fits every context
    return Candidate(lemma.lower(), pos.value, bits, flags, prior - 6.0 * (not bits))


def _gerund_ending(match: re.Match[str]) -> str:
    return "nie" if match[0] == "ń" else "e"


def without_negation(form: str, candidate: Candidate) -> Candidate:
    """Read "niepowiększony" as "powiększony", negated. "Niewielki" stays whole."""
    if not candidate.lemma.startswith("nie") or candidate.pos not in (
        Pos.ADJECTIVE,
        Pos.PARTICIPLE,
    ):
        return candidate
    positive = candidate.lemma[3:]
    is_participle = any(one.pos == Pos.PARTICIPLE for one in look_up(positive))
    if is_participle or positive in word_classes("pl")["negatable"]:
        return candidate._replace(lemma=positive, flags=candidate.flags | Flag.NEGATED)
    return candidate


@lru_cache(maxsize=2**16)
def is_first_name(form: str) -> bool:
    return any("imię" in names for _, _, _, names, _ in _analyse(form))


def versions() -> dict[str, str]:
    return {"morfeusz_dictionary": _morfeusz().dict_id()}
