"""How each lemma is used, which tells a person's name from a drug's and from a plain word."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from notes2clusters.parallel import thread_map
from notes2clusters.text import Boundary, Flag, Pos, TaggedText

_DOSE_UNITS = {"mg", "mcg", "µg", "μg", "ug", "g", "ml", "j", "iu"}
_SURNAME = re.compile(r"(?:[sc]k[ia]|dzk[ia]|wicz|czyk|czak)$")


def lemma_usage(partitions: Sequence[TaggedText]) -> pd.DataFrame:
    """For each lemma, how many of its tokens there are in `total`, and of each telling kind."""
    readings = partitions[0].readings
    is_unit = (readings.pos == Pos.UNIT) & np.array(
        [form in _DOSE_UNITS for form in readings.form], bool
    )
    is_dosing = readings.pos == Pos.DOSING

    def count(tagged: TaggedText) -> np.ndarray:
        tokens, boundaries = tagged.tokens, tagged.boundaries
        strengths = np.flatnonzero(is_unit[tokens[2:]])
        strengths = strengths[readings.pos[tokens[strengths + 1]] == Pos.NUMBER]
        kinds = [
            tokens,
            tokens[boundaries & Boundary.SENTENCE > 0],
            tokens[boundaries & Boundary.NAME > 0],
            np.append(tokens[strengths], tokens[:-1][is_dosing[tokens[1:]]]),
        ]
        return np.array([np.bincount(kind, minlength=len(readings)) for kind in kinds], np.int32)

    total, opening, named, dosed = np.sum(thread_map(count, partitions), axis=0)
    lower = np.array([word[:1].islower() for word in readings.written], bool)
    titled = np.array([word.istitle() and word.isalpha() for word in readings.written], bool)

    def flagged(flag: int) -> np.ndarray:
        return total * (readings.flags & flag > 0)

    columns = {
        "total": total,
        "named": named,
        "dosed": dosed,
        "lower": total * lower,
        "capital_inside": (total - opening) * titled,
        "unknown": flagged(Flag.UNKNOWN),
        "proper": flagged(Flag.PROPER),
        "name_like": flagged(Flag.NAME_LIKE),
        "acronym": flagged(Flag.ACRONYM),
    }
    used = total > 0
    return pd.DataFrame(columns)[used].groupby(np.array(readings.lemma, object)[used]).sum()


def drug_lemmas(usage: pd.DataFrame) -> set[str]:
    """Words outside the dictionary that a dose usually follows."""
    foreign = (usage["unknown"] + usage["proper"] > 0) & (usage["acronym"] + usage["named"] == 0)
    return set(usage.index[foreign & (usage["dosed"] >= 0.3 * usage["total"])])


def personal_lemmas(usage: pd.DataFrame) -> set[str]:
    """Words that may be a person's name, for all that the text shows."""
    odd = usage["unknown"] + usage["proper"] + usage["name_like"] > 0
    capitalised = (usage["lower"] < 0.1 * usage["total"]) & (usage["acronym"] == 0)
    surname = odd & np.array([bool(_SURNAME.search(lemma)) for lemma in usage.index], bool)
    personal = (
        (capitalised & (odd | (usage["capital_inside"] > 0)))
        | (usage["proper"] > 0.5 * usage["total"]) & (usage["acronym"] == 0)
        | (usage["named"] > 0.2 * usage["total"])
        | surname
    )
    return set(usage.index[personal]) - drug_lemmas(usage)
