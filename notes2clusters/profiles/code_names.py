"""Names of diagnosis codes: the user's, else the bundled ones, else the WHO's English ones."""

from pathlib import Path

import pandas as pd

from notes2clusters.errors import UserError
from notes2clusters.exports.icd10 import english_name
from notes2clusters.lexicon.bundled import bundled_rows
from notes2clusters.tables import normalise_header, read_table

_CODE, _NAME = ("code", "kod", "icd10"), ("name", "nazwa", "description", "opis")


class CodeNames:
    """Gives an ICD-10 code its name in the notes' language, and in English."""

    def __init__(self, language: str, path: Path | None = None) -> None:
        self._own = {row["code"]: row["name"] for row in bundled_rows("pl", "icd10")}
        self._users = _read(path) if path else {}
        self._language = language

    def __call__(self, code: str) -> dict[str, str]:
        """The columns `name_pl` and `name_en`."""
        english = english_name(code)
        names = {"name_pl": self._own.get(code, english), "name_en": english}
        if code in self._users:
            names["name_pl" if self._language == "pl" else "name_en"] = self._users[code]
        return names

    def beside(self, table: pd.DataFrame) -> pd.DataFrame:
        """`table` with the names of the codes in its column `label`."""
        columns = ["name_pl", "name_en"]
        return table.join(pd.DataFrame(map(self, table["label"]), table.index, columns))


def _read(path: Path) -> dict[str, str]:
    table = read_table(path, known_headers=lambda header: normalise_header(header) in _CODE + _NAME)
    frame = table.frame.rename(columns=normalise_header)
    codes, names = ([frame[name] for name in wanted if name in frame] for wanted in (_CODE, _NAME))
    if not table.has_header and frame.shape[1] == 2:
        codes, names = [frame.iloc[:, 0]], [frame.iloc[:, 1]]
    if not codes or not names:
        raise UserError(f"{path} is not a list of names. Give it the columns code and name.")
    return dict(zip(codes[0].str.upper().str.strip("*†+ "), names[0], strict=True))
