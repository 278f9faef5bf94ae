"""ICD-10 codes as people type them: `j069`, `J06.9 opis`, `F00*`, `I10, E11`."""

import re
from functools import cache

_CODE = re.compile(
    r"(?<![^\W_])([A-Za-z]) ?(\d\d)"
    r"(?:\.?(\d[\dXx]{0,2}[\dA-Da-dSs]?)|,(\d)|\.([Xx]\d?))?(?![^\W_])"
)
_ENDS_IN_WORD = re.compile(r"[^\W\d_]{2} +$")


def parse_codes(cell: str) -> list[str]:
    """The distinct codes in a cell, in upper case and with their dot."""
    codes: list[str] = []
    in_prose: list[str] = []
    for match in _CODE.finditer(cell):
        detail = (match[3] or match[4] or "").upper()
        code = f"{match[1].upper()}{match[2]}" + (f".{detail}" if detail else "")
        # "Niedobór witaminy B12" and "od 10 do 20" hold no code, unless the cell has no other.
        after_word = _ENDS_IN_WORD.search(cell, max(0, match.start() - 6), match.start())
        before = cell[max(0, match.start() - 3) : match.start()].strip()[-1:]
        if " " in match[0] and before not in ("", ",", ";", "|"):
            continue
        (in_prose if after_word and not detail else codes).append(code)
    return list(dict.fromkeys(codes or [code for code in in_prose if code != "B12"]))


@cache
def english_name(code: str) -> str:
    """The WHO's name of a code or of the nearest code above it; empty if there is none."""
    import simple_icd_10

    for length in (5, 3):
        if simple_icd_10.is_valid_item(code[:length]):
            return str(simple_icd_10.get_description(code[:length]))
    return ""
