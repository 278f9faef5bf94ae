"""English without a trained model: word lists, simplemma's inflections and endings."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache, lru_cache
from importlib.metadata import version

from notes2clusters.text import language
from notes2clusters.text.language import Candidate
from notes2clusters.text.tagged import PLURAL, SINGULAR, Flag, Pos
from notes2clusters.text.wordlists import word_classes

_ADJECTIVE = re.compile(
    r".{2,}(?:al|ic|ous|ive|[ai]ble|ful|less|ary|ory|[lnm]ar|ish|ior|iac|oid|ile|[ae]nt|ine(?<=rine)|form)"
)
_NOT_ADJECTIVE = re.compile(r".*ment")
_NOT_PLURAL = ("ss", "us", "is", "as", "ics", "etes", "pes", "ites")
_NOMINAL = [Pos.NOUN, Pos.ADJECTIVE, Pos.PARTICIPLE]
CONTEXT = language.context_scores(
    [
        (language.ALWAYS, [Pos.PRONOUN], [Pos.VERB], 5.0),
        (language.ALWAYS, [Pos.AUXILIARY], [Pos.VERB], 1.0),
        (language.ALWAYS, [Pos.PARTICLE, Pos.ADVERB], [Pos.VERB], 1.5),
        (language.ALWAYS, [Pos.VERB], [Pos.DETERMINER, Pos.PRONOUN], 3.0),
        (language.ALWAYS, [Pos.VERB], [Pos.NUMBER, Pos.ADVERB, Pos.PREPOSITION], 0.5),
        (language.ALWAYS, [Pos.NOUN], [Pos.ADJECTIVE], -1.0),
        (language.ALWAYS, [Pos.DETERMINER, Pos.ADJECTIVE], [Pos.VERB], -4.0),
        (language.ALWAYS, [Pos.DETERMINER, Pos.ADJECTIVE, Pos.PREPOSITION], _NOMINAL, 1.0),
        (language.ALWAYS, [Pos.ADJECTIVE, Pos.PARTICIPLE], [Pos.NOUN], 0.5),
        (language.ALWAYS, [Pos.NOUN], [Pos.PARTICIPLE], -1.0),
    ]
)


@cache
def _lemmas() -> Mapping[str, str]:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("en")


@lru_cache(maxsize=2**18)
def look_up(form: str) -> tuple[Candidate, ...]:
    """Readings of a word of the lists or of simplemma's dictionary."""
    classes = word_classes("en")
    listed = language.closed_class(classes, form)
    lemma = _lemmas().get(form)
    if listed is not None:
        own = Candidate(form, listed.value, SINGULAR | PLURAL * (listed != Pos.NOUN))
        if listed == Pos.AUXILIARY:
            return (own._replace(lemma=(lemma or form).lower()),)
        return (own,)
    if lemma is None:
        proper = form.capitalize() in _lemmas() or form in classes["first_name"]
        return (Candidate(form, Pos.NOUN.value, SINGULAR, Flag.PROPER),) if proper else ()
    may_be_name = Flag.NAME_LIKE * (form.capitalize() in _lemmas())
    return tuple(
        one._replace(flags=one.flags | may_be_name) for one in _by_ending(form, lemma.lower())
    )


def guess(form: str, attested: Collection[str]) -> tuple[Candidate, ...]:
    """A plural is known by its attested singular."""
    is_plural = form.endswith("s") and form[:-1] in attested
    return _by_ending(form, form[:-1] if is_plural else form)


def _by_ending(form: str, lemma: str) -> tuple[Candidate, ...]:
    classes = word_classes("en")
    only_verb = lemma in classes["verb"]
    verb = Candidate(lemma, Pos.VERB.value, prior=0.0 if only_verb else -2.5)
    if form in classes["irregular"]:
        return (verb,)
    if form.endswith("ed") and len(form) > 4:
        return Candidate(form, Pos.PARTICIPLE.value), verb._replace(
            prior=-0.3 if only_verb else -0.8
        )
    if form.endswith("ing") and len(form) > 5:
        noun = Candidate(form, Pos.NOUN.value, SINGULAR, prior=-2.5 * only_verb)
        return noun, verb._replace(prior=0.0 if only_verb else -1.2)
    if only_verb:
        return (verb,)
    if form.endswith("ly") and not form.endswith("megaly"):
        return (Candidate(form, Pos.ADVERB.value),)
    if lemma in classes["adjective"] and form.endswith(("er", "est", "worse")):
        return (Candidate(form, Pos.ADJECTIVE.value),)
    if _ADJECTIVE.fullmatch(form) and not _NOT_ADJECTIVE.fullmatch(form):
        return (Candidate(form, Pos.ADJECTIVE.value),)
    # The dictionary also lists rare inflections: "wound" of "wind", "pancreas" of "pancrea".
    is_plural = (
        lemma != form
        and len(form) > 3
        and not form.endswith(_NOT_PLURAL)
        and (form.endswith(("s", "ae", "i", "men", "ren")) or form in ("feet", "teeth"))
    )
    noun = Candidate(
        lemma if is_plural else form, Pos.NOUN.value, PLURAL if is_plural else SINGULAR
    )
    has_past = _lemmas().get(f"{lemma.removesuffix('e')}ed") == lemma
    return (noun, verb) if has_past else (noun,)


def without_negation(form: str, candidate: Candidate) -> Candidate:
    """Read "nontender" as "tender", negated. "Afebrile" and "nonischemic" are terms of their own."""
    if form.startswith("non") and form[3:] in word_classes("en")["negatable"]:
        return Candidate(form[3:], Pos.ADJECTIVE.value, flags=Flag.NEGATED)
    return candidate


def respellings(form: str) -> Iterator[str]:
    return iter(())


def is_first_name(form: str) -> bool:
    return form in word_classes("en")["first_name"]


def versions() -> dict[str, str]:
    return {"simplemma": version("simplemma")}
