"""Writes one synthetic note from the phrases of `<language>.toml`."""

import random
import tomllib
from pathlib import Path
from typing import Any

from notes2clusters.lexicon.entries import bundled_entries
from notes2clusters.text.spelling import fold

_SYLLABLES = "ba ce do fa ge ki lo me nu pra ro sa te vi zo tri".split()


class NoteWriter:
    """`specialties` maps each to its conditions; `templates` are what some doctors paste."""

    def __init__(self, language: str, dice: random.Random) -> None:
        material = tomllib.loads(
            (Path(__file__).parent / f"{language}.toml").read_text(encoding="utf-8")
        )
        self.dice, self.frames = dice, material["frames"]
        self.templates: list[str] = self.frames["templates"]
        self.specialties: dict[str, dict[str, dict[str, Any]]] = material["specialties"]
        self.diseases = [
            entry.term for entry in bundled_entries(language) if entry.label == "disease"
        ]
        dice.shuffle(self.diseases)

    def interview(self, condition: dict[str, Any], other: dict[str, Any]) -> str:
        """Some of the condition's symptoms; at times one of `other`, denials and asides."""
        first, *rest = self._some(condition["says"], 2, 4)
        rest += self._some(other["says"], 1, 1) if self.dice.random() < 0.15 else []
        listed = ", ".join(symptom.partition("/")[0] for symptom in rest)
        sentences = [
            self._say("present", first),
            self._say("further", list=listed, List=_capital(listed)),
        ]
        denied = self.dice.choice(self.frames["general"] + other["says"].split("; "))
        if self.dice.random() < 0.7 and denied not in (first, *rest):
            sentences.append(self._say("denied", denied))
        if self.dice.random() < 0.4:
            sentences.append(
                self._say("aside", term=self.diseases[self._rank() % len(self.diseases)])
            )
        if self.dice.random() < 0.3:
            sentences.append(self._say("drug", drug=_invented_drug(self._rank())))
        return " ".join(sentences)

    def examination(self, condition: dict[str, Any]) -> str:
        findings = _capital(", ".join(self._some(condition["finds"], 1, 3))) + "."
        usual = [
            self._say(frame) for frame in ("unremarkable", "measured") if self.dice.random() < 0.5
        ]
        return " ".join([*usual, findings])

    def recommendations(self, condition: dict[str, Any]) -> str:
        lines = [_capital(advice) for advice in self._some(condition["advises"], 1, 3)]
        return "\n".join([*lines, self._say("advised")])

    def mistyped(self, text: str, *, without_diacritics: bool) -> str:
        """Now and then, two letters swapped."""
        at = self.dice.randrange(len(text) + 1)
        if self.dice.random() < 0.15 and text[at - 2 : at + 3].isalpha() and at > 2:
            text = text[:at] + text[at : at + 2][::-1] + text[at + 2 :]
        return fold(text) if without_diacritics else text

    def _some(self, items: str, fewest: int, most: int) -> list[str]:
        return self.dice.sample(items.split("; "), self.dice.randint(fewest, most))

    def _rank(self) -> int:
        """A long tail, so that the vocabulary keeps growing."""
        return int(20 * (self.dice.paretovariate(0.7) - 1))

    def _say(self, frame: str, symptom: str = "", **values: str) -> str:
        nominative, _, genitive = symptom.partition("/")
        forms = {
            "nom": nominative,
            "gen": genitive,
            "Nom": _capital(nominative),
            "Gen": _capital(genitive),
        }
        number = self.dice.randrange(1000)
        numbers = {"days": 2 + number % 8, "weeks": 2 + number % 5, "dose": 5 * (1 + number % 20)}
        pressure = {"high": 110 + number % 30, "low": 65 + number % 23}
        return str(
            self.dice.choice(self.frames[frame]).format(**forms, **numbers, **pressure, **values)
        )


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _invented_drug(rank: int) -> str:
    rank += len(_SYLLABLES) ** 2
    stem = ""
    while rank and len(stem) < 14:
        rank, digit = divmod(rank, len(_SYLLABLES))
        stem += _SYLLABLES[digit]
    return f"{stem}lin"
