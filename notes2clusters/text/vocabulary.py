"""What a corpus shows about its words, and the candidate readings that follow from it."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self, cast

from sklearn.base import BaseEstimator

from notes2clusters.text import english, polish
from notes2clusters.text.language import Candidate, Language
from notes2clusters.text.spelling import Speller, is_established
from notes2clusters.text.tagged import Flag, Pos
from notes2clusters.text.wordlists import word_classes

LANGUAGES = {"pl": cast(Language, polish), "en": cast(Language, english)}

_LEXICON_COUNT = 10  # what a lexicon's word counts for, before the corpus is seen
_SEARCHED_WORDS = 2000  # the commonest unknown words are respelled through the dictionary too
_LEXICON_BONUS = 1.5
_REMEMBERED_WORDS = 2**16
_CONTENT = (Pos.NOUN, Pos.ADJECTIVE, Pos.PARTICIPLE, Pos.VERB, Pos.OTHER)


class Vocabulary(BaseEstimator):
    """Gives each word its candidate readings.

    Parameters
    ----------
    protected : the words of the lexicons, as written. They are never respelled or read as names.

    Attributes
    ----------
    sound_ : counts of the well-spelled forms
    repairs_ : for each other form of the corpus, the forms that it stands for; none if unknown
    evidence_ : each lemma's weight among the corpus's forms
    """

    def __init__(self, language: str = "pl", protected: Sequence[str] = ()) -> None:
        self.language = language
        self.protected = protected

    @property
    def _module(self) -> Language:
        return LANGUAGES[self.language]

    @cached_property
    def _lexicon(self) -> frozenset[str]:
        return frozenset(word.lower() for word in self.protected)

    @cached_property
    def _acronyms(self) -> frozenset[str]:
        return frozenset(word.lower() for word in self.protected if _is_acronym(word))

    @cached_property
    def _attested(self) -> frozenset[str]:
        """The forms that show how words outside the dictionary inflect."""
        return self._lexicon.union(form for form, into in self.repairs_.items() if not into)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.sound_, self._lexicon, self._module)

    @cached_property
    def _medical(self) -> frozenset[str]:
        return frozenset(word for word in self.protected if word.islower())

    @cached_property
    def _remembered(self) -> dict[str, list[tuple[str, Candidate]]]:
        return {}

    def fit(self, counts: Mapping[str, int]) -> Self:
        """Learn from the count of each written word."""
        for cached in ("_attested", "_speller", "_remembered"):
            self.__dict__.pop(cached, None)
        forms: Counter[str] = Counter(dict.fromkeys(sorted(self._lexicon), _LEXICON_COUNT))
        for word, count in counts.items():
            forms[word.lower()] += count
        self.sound_ = {form: count for form, count in forms.items() if self._is_sound(form)}
        doubtful = sorted(forms.keys() - self.sound_.keys(), key=lambda form: (-forms[form], form))
        self.repairs_ = {
            form: " ".join(self._repair(form, forms[form], search=rank < _SEARCHED_WORDS))
            for rank, form in enumerate(doubtful)
        }
        self.evidence_ = self._lemma_evidence()
        return self

    def is_medical(self, lemma: str) -> bool:
        """Whether a lexicon has the word in lower case. An eponym may also be somebody's name."""
        return lemma in self._medical

    def readings(self, written: str) -> list[tuple[str, Candidate]]:
        """Each possible form and reading of a word, the likeliest by its `prior` first."""
        if not (found := self._remembered.get(written)):
            found = sorted(self._readings(written), key=lambda one: -one[1].prior)
            if len(self._remembered) < _REMEMBERED_WORDS:
                self._remembered[written] = found
        return found

    def _readings(self, written: str) -> list[tuple[str, Candidate]]:
        form, is_short_acronym = written.lower(), len(written) < 3 and written.isupper()
        if form in word_classes(self.language)["unit"] and not is_short_acronym:
            return [(form, Candidate(form, Pos.UNIT.value))]
        known = self._module.look_up(form)
        if acronym := self._as_acronym(written, form, known):
            return [(form, acronym)]
        repairs = self._repairs(form)
        if written[0].isupper() and any(one.flags & Flag.PROPER for one in known):
            # "Glowa" may be "głowa", but "Nowak" is not a typo of anything.
            repairs = [into for into in repairs if into in self.sound_ and not into.isascii()]
        found = [(own, one) for own in repairs or [form] for one in self._candidates(own)]
        may_be_name = max(one.flags & Flag.NAME_LIKE for _, one in found)
        if may_be_name and not repairs and not is_established(form, self._module):
            may_be_name |= Flag.PROPER  # its other readings are obsolete words
        return [(own, self._weighed(one, written, may_be_name)) for own, one in found]

    def _repairs(self, form: str) -> list[str]:
        if form in self.repairs_:
            return self.repairs_[form].split()
        return [] if self._is_sound(form) else self._repair(form, 1, search=True)

    def _is_sound(self, form: str) -> bool:
        return form in self._lexicon or not form.isalpha() or is_established(form, self._module)

    def _repair(self, form: str, count: int, *, search: bool) -> list[str]:
        if any(one.lemma in self._lexicon for one in self._module.guess(form, self._lexicon)):
            return []
        if marked := self._speller.with_diacritics(form, search=False):
            return marked
        if not self._module.look_up(form) and (mended := self._speller.without_typo(form, count)):
            return [mended]
        return self._speller.with_diacritics(form, search=search)

    def _candidates(self, form: str) -> list[Candidate]:
        found = self._module.look_up(form)
        if not is_established(form, self._module):
            guessed = self._module.guess(form, self._attested)
            if not found or any(one.lemma in self._lexicon for one in guessed):
                found = tuple(one._replace(flags=one.flags | Flag.UNKNOWN) for one in guessed)
        return [
            one if one.lemma in self._lexicon else self._module.without_negation(form, one)
            for one in found
        ]

    def _as_acronym(self, written: str, form: str, known: Sequence[Candidate]) -> Candidate | None:
        if any(one.pos not in _CONTENT and one.prior >= 0 for one in known):
            return None
        is_word = any(one.pos != Pos.OTHER and not one.flags & Flag.PROPER for one in known)
        if self.language == "en":  # its dictionary lists acronyms in lower case too
            is_word = (
                is_word
                and len(form) > 2
                and bool(set(form) & set("aeiouy"))
                and any(one.lemma != form or one.pos != Pos.NOUN for one in known)
            )
        if form in self._acronyms and (_is_acronym(written) or not is_word):
            # Its capitals keep "AIDS" apart from "aids".
            return Candidate(form.upper() if is_word else form, Pos.NOUN.value, flags=Flag.ACRONYM)
        if _is_acronym(written) and len(form) <= 4 and not known and not self._repairs(form):
            return Candidate(form, Pos.NOUN.value, flags=Flag.ACRONYM | Flag.UNKNOWN)
        return None

    def _weighed(self, one: Candidate, written: str, flags: int) -> Candidate:
        prior, flags = one.prior, one.flags | flags
        # Function words are all frequent, so context alone decides between them.
        is_content = one.pos in _CONTENT or one.pos == Pos.ADVERB
        prior += math.log(0.5 + self.evidence_.get(one.lemma, 0.0)) if is_content else 2.0
        if self.is_medical(one.lemma):
            flags &= ~Flag.NAME_LIKE
        if one.lemma in self._lexicon:
            prior += _LEXICON_BONUS * (not flags & Flag.PROPER and one.pos != Pos.VERB)
        if flags & Flag.PROPER and not written[0].isupper():
            prior -= 8.0
        return one._replace(prior=prior, flags=flags)

    def _lemma_evidence(self) -> dict[str, float]:
        """Share each form among its lemmas, in proportion to what their other forms show.

        "Stopy" goes to "stopa" and not to "stop" where "stopę" and "stopą" are written too.
        """
        shared = []
        certain: dict[str, float] = defaultdict(float)
        for form, count in self.sound_.items():
            odds: dict[str, float] = {}
            for one in self._module.look_up(form):
                prior = one.prior - 4.0 * bool(one.flags & Flag.PROPER)
                odds[one.lemma] = max(odds.get(one.lemma, 0.0), math.exp(prior))
            if len(odds) == 1:
                certain[next(iter(odds))] += math.sqrt(count)
            elif odds:
                shared.append((math.sqrt(count), odds))
        evidence = dict(certain)
        for _ in range(3):
            updated = dict(certain)
            for weight, odds in shared:
                scores = {
                    lemma: odd * (0.5 + evidence.get(lemma, 0.0)) for lemma, odd in odds.items()
                }
                total = sum(scores.values())
                for lemma, score in scores.items():
                    updated[lemma] = updated.get(lemma, 0.0) + weight * score / total
            evidence = updated
        return {lemma: round(weight, 3) for lemma, weight in evidence.items() if weight >= 0.05}


def _is_acronym(word: str) -> bool:
    return len(word) < 8 and not word[1:].islower() and word != word.lower() and len(word) > 1
