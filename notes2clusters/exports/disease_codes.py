"""From the codes in events to diseases: by a code list, or by ICD's three-character categories."""

import bisect
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from notes2clusters.errors import UserError
from notes2clusters.exports.icd10 import parse_codes
from notes2clusters.exports.roles import Roles
from notes2clusters.tables import normalise_header, read_table

_ICD9 = re.compile(r"(?:\d{1,5}|V\d{2,4}|E[089]\d{2,3})|(?:\d{1,3}|V\d\d|E\d{3})\.\d{0,2}")
_DISEASE_HEADERS = """
    disease choroba condition ccscategorydescription categorydescription phenotype
    name nazwa category
""".split()
_GROUP_HEADERS = ["system", "group", "grupa", "chapter"]
# The first category of each chapter.
_ICD9_CHAPTERS = "001 140 240 280 290 320 390 460 520 580 630 680 710 740 760 780 800 E V".split()
_ICD10_CHAPTERS = """
    A00 C00 D50 E00 F00 G00 H00 H60 I00 J00 K00 L00 M00 N00 O00 P00 Q00 R00 S00 U00 V00 Z00
""".split()


@dataclass(frozen=True)
class CodeMapping:
    """Each cell's diseases, each disease's group, and the codes left out with their occurrences."""

    system: str
    diseases: dict[str, list[str]]
    groups: dict[str, str]
    unmapped: Counter[str]
    ambiguous: Counter[str]


def map_codes(cells: Mapping[str, int], system: str | None, code_list: Path | None) -> CodeMapping:
    """Map the distinct `cells` of the code columns, given with their counts."""
    system = system or _system(cells)
    codes = {cell: _codes(cell, system) for cell in cells}
    numeric = [code for found in codes.values() for code, own in found if own == "icd9"]
    # "389" is 038.9 only in a file of whole, undotted codes whose zeros a spreadsheet took.
    zeros_lost = any(len(code) > 3 for code in numeric) and not any(
        "." in code or code[0] == "0" for code in numeric
    )
    listed = _CodeList(code_list, system) if code_list else None
    mapping = CodeMapping(system, {}, listed.groups if listed else {}, Counter(), Counter())
    for cell, found in codes.items():
        mapping.diseases[cell] = []
        for code, own in found:
            key = _key(code, own)
            if own in ("", "ambiguous"):
                diseases = []
            elif listed:
                diseases = listed.diseases(key, is_icd=own != "other", zeros_lost=zeros_lost)
            else:
                diseases = [code if own == "other" else _category(key, own, mapping.groups)]
            mapping.diseases[cell] += diseases
            if not diseases:
                (mapping.ambiguous if own == "ambiguous" else mapping.unmapped)[code] += cells[cell]
    return mapping


def _system(cells: Mapping[str, int]) -> str:
    """One of "icd9", "icd10", "mixed" and "other", by the codes that fit only one."""
    votes: Counter[str] = Counter()
    for cell, count in cells.items():
        for _, own in _codes(cell, "mixed"):
            votes[own] += count
    if votes[""] > 0.2 * votes.total():
        return "other"
    if min(votes["icd9"], votes["icd10"]) > 0.002 * votes.total():
        return "mixed"
    return "icd9" if votes["icd9"] > votes["icd10"] else "icd10"


def _codes(cell: str, system: str) -> list[tuple[str, str]]:
    """Each code of a cell with its system: "" if it fits none, or "ambiguous"."""
    if system == "other":
        return [(code.strip(), system) for code in cell.split("|") if code.strip()]
    parts = [part.strip().upper() for part in re.split(r"[|;]|,(?!\d\b)", cell) if part.strip()]
    is_icd9 = [
        bool(_ICD9.fullmatch(part.replace(",", "."))) and system != "icd10" for part in parts
    ]
    if not any(is_icd9):
        found = [] if system == "icd9" else parse_codes(cell)
        return [(code, "icd10") for code in found] or [(part, "") for part in parts]

    def own(part: str, fits: bool) -> str:
        fits_icd10 = (
            system != "icd9" and bool(parse_codes(part)) and not re.match(r"E\d{3}\.", part)
        )
        return ("ambiguous" if fits_icd10 else "icd9") if fits else "icd10" * fits_icd10

    return [
        (part.replace(",", "."), own(part, fits)) for part, fits in zip(parts, is_icd9, strict=True)
    ]


def _key(code: str, system: str) -> str:
    """An ICD code without its dot, and with the zeros that its dot or shortness shows to be lost."""
    if system == "other":
        return code.casefold()
    category, _, detail = code.upper().strip("'*†+ ").partition(".")
    return category.zfill(3) + detail


def _category(key: str, system: str, groups: dict[str, str]) -> str:
    category = key[: 4 if system == "icd9" and key[0] == "E" else 3]
    starts = _ICD9_CHAPTERS if system == "icd9" else _ICD10_CHAPTERS
    # ICD-9 and ICD-10 stay apart: no mapping between them is exact.
    groups[category] = f"{system} chapter {bisect.bisect_right(starts, category)}"
    return category


class _CodeList:
    def __init__(self, path: Path, system: str) -> None:
        roles = Roles(["code"], {})
        table = read_table(
            path,
            known_headers=lambda header: (
                roles.knows(header) or normalise_header(header) in _DISEASE_HEADERS
            ),
        )
        frame = table.frame.rename(columns=normalise_header)
        disease, group = (
            next((name for name in names if name in frame), None)
            for names in (_DISEASE_HEADERS, _GROUP_HEADERS)
        )
        codes = map(normalise_header, roles.of(table).get("code", []))
        code = next((name for name in codes if name != disease), None)
        if not table.has_header and frame.shape[1] == 2:
            code, disease = frame.columns
        if code is None or disease is None:
            raise UserError(f"{path} is not a code list. Give it the columns code and disease.")
        frame = frame[(frame[code] != "") & (frame[disease] != "")]
        self.groups = dict(zip(frame[disease], frame[group], strict=True)) if group else {}
        self.by_key: dict[str, list[str]] = defaultdict(list)
        for own, name in dict.fromkeys(zip(frame[code], frame[disease], strict=True)):
            self.by_key[_key(own, system)].append(name)
        self.keys = sorted(self.by_key)

    def diseases(self, key: str, *, is_icd: bool, zeros_lost: bool) -> list[str]:
        """The code's own; else those of a code above it; else the commonest of the codes below."""
        tried = [key, *(zeros + key for zeros in ("0", "00") if zeros_lost)]
        tried += [key[:length] for length in range(len(key) - 1, 2, -1) if is_icd]
        for candidate in tried:
            if candidate in self.by_key:
                return list(dict.fromkeys(self.by_key[candidate]))
        below = self.keys[
            bisect.bisect_left(self.keys, key) : bisect.bisect_left(self.keys, f"{key}~")
        ]
        counts = Counter(name for own in below if is_icd for name in self.by_key[own])
        return [name for name, _ in counts.most_common(1)]
