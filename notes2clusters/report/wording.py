"""The report's words, read from `lexicons/<language>/report/*.toml`."""

import math
import string
import tomllib
from functools import cache
from typing import Any

from notes2clusters.lexicon.bundled import LEXICONS


class Wording(string.Formatter):
    """Call it with a key such as "card.size" and the values that the text mentions.

    In a text, `{n}` is a number in the language's style, `{n:%}` a percentage, `{n:.2f}` a
    decimal, and `{n:# visit|# visits}` the plural form that fits (three forms in Polish).
    """

    def __init__(self, language: str) -> None:
        self.language = language
        self._texts = _texts(language)
        self._marks = str.maketrans(
            {",": self._texts["number.thousands"], ".": self._texts["number.decimal"]}
        )

    def __call__(self, key: str, /, **values: Any) -> str:
        return self.vformat(self._texts[key], (), values) if values else self._texts[key]

    def get(self, key: str, default: str) -> str:
        """The text of a key that comes from data, such as a user's own label."""
        return self._texts.get(key, default)

    def name_of(self, row: Any) -> str:
        """A code's name in this language."""
        return str(getattr(row, f"name_{self.language}"))

    def number(self, value: float, decimals: int = 0) -> str:
        if not math.isfinite(value):
            return "–"
        return f"{value:z,.{decimals}f}".translate(self._marks).replace("-", "−")

    def percent(self, share: float, at_least: bool = False) -> str:
        """A whole percentage, which reads 0% or 100% only if it is."""
        if not math.isfinite(share):
            return "–"
        if 0 < share < 0.01:
            return "<1%"
        if at_least:
            return f"≥{math.floor(100 * share + 1e-9)}%"
        return ">99%" if 0.99 < share < 1 else f"{100 * share:.0f}%"

    def count(self, value: int, at_least: bool = False) -> str:
        return ("≥" if at_least else "") + self.number(value)

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, str):
            return value
        if "|" in format_spec:
            forms = format_spec.split("|")
            return forms[min(_plural(value), len(forms) - 1)].replace("#", self.number(value))
        if format_spec == "%":
            return self.percent(value)
        return self.number(value, int(format_spec.strip(".f") or 0))


def _plural(count: int) -> int:
    """Polish says 1 wizyta, 2-4 wizyty (but not 12-14), 5 wizyt. English joins the last two."""
    if count == 1:
        return 0
    return 1 if count % 10 in (2, 3, 4) and count % 100 not in (12, 13, 14) else 2


@cache
def _texts(language: str) -> dict[str, str]:
    texts = {}
    for path in sorted((LEXICONS / language / "report").glob("*.toml")):
        for section, entries in tomllib.loads(path.read_text(encoding="utf-8-sig")).items():
            texts.update({f"{section}.{key}": text for key, text in entries.items()})
    return texts
