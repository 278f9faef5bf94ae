"""Where the bundled lexicons are."""

import csv
from pathlib import Path

LANGUAGES = ("pl", "en")

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the lexicons inside the package; a checkout keeps them beside it.
LEXICONS = (
    _PACKAGE / "lexicons" if (_PACKAGE / "lexicons").is_dir() else _PACKAGE.parent / "lexicons"
)


def bundled_rows(language: str, name: str) -> list[dict[str, str]]:
    """The rows of `lexicons/<language>/<name>.csv`; none if the language has no such file."""
    path = LEXICONS / language / f"{name}.csv"
    if not path.is_file():
        return []
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, restval=""))
