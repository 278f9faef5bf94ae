"""Tell Polish from English, so that a forgotten --language is an error and not a poor result."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from notes2clusters.errors import UserError

_NAMES = {"pl": "Polish", "en": "English"}
# Function words and endings that the other language lacks. Diacritics may be missing.
_SIGNS = {
    "pl": re.compile(
        r"\b(?:w|z|ze|bez|nie|sie|na|po|przy|oraz|lub|jest|dla|brak|dni)\b(?![/.])"
        r"|[ąćęłńśźż]\w*|(?:cz|sz|rz)\w*|(?:ow[aey]|ego|ych|nej|[ae]nie|cj[aei])\b"
    ),
    "en": re.compile(
        r"\b(?:the|and|of|with|without|is|was|are|has|had|no|not|nil|for|in|at|he|she|pain)\b"
        r"|\w\w(?:ing|tion|ness|ous|ed|ght|ough)\b"
    ),
}
_SAMPLED_TEXTS = 300
_SAMPLED_CHARACTERS = 1_000


def detect_language(texts: Sequence[pa.Array]) -> str | None:
    """The language, "pl" or "en", that the texts are clearly in; otherwise None."""
    return _clear_language(_sample(texts))


def check_language(texts: Sequence[pa.Array], language: str) -> None:
    """Raise a `UserError` if the texts are clearly not in `language`."""
    if language not in _NAMES:
        return
    sample = _sample(texts)
    found = _clear_language(sample)
    if found not in (None, language):
        raise UserError(
            f"The notes are in {_NAMES[found]}, but the language is set to {_NAMES[language]}. "
            f"Add --language {found}."
        )


def _sample(texts: Sequence[pa.Array]) -> str:
    parts = []
    for array in texts:
        written = array.filter(pc.greater(pc.binary_length(array), 0))
        spread = written[:: len(written) // _SAMPLED_TEXTS + 1]
        parts += pc.utf8_slice_codeunits(spread, 0, _SAMPLED_CHARACTERS).to_pylist()
    return " ".join(parts).lower()


def _clear_language(sample: str) -> str | None:
    counts = {language: len(signs.findall(sample)) for language, signs in _SIGNS.items()}
    best = max(counts, key=counts.__getitem__)
    enough = counts[best] >= max(5, 0.08 * len(sample.split()))
    return best if enough and counts[best] >= 0.8 * sum(counts.values()) else None
