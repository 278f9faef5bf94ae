import gzip

import pytest

from notes2clusters import UserError
from notes2clusters.exports import read_visits
from notes2clusters.tables import limits

REFUSED = {
    "ragged": ("id,text,date\n1,tajne,2024-01-01\n2,tajne,słowa,2024-01-02\n", "row 3: 4 cells"),
    "stray quote": ('id,text\n1,"tajne\n2,katar\n3,kaszel\n', "row 2: a stray quote"),
    "two stray quotes": (
        'id,text\n1,"tajne\n2,katar\n3,kaszel"\n',
        "row 2: a stray quote swallows",
    ),
    "one id, two texts": (
        "id,text\n1,tajne\n2,katar\n1,kaszel\n",
        "row 2 and row 4 have the same visit id",
    ),
    "no text column": ("id,Uwagi\n1,tajne\n", "'id', 'Uwagi'.*--column text="),
    "no header": ("1,tajne słowa w długiej notatce pacjenta\n", "looks like data"),
    "no rows": ("id,text\n", "no visits"),
    "day or month": ("text,date\ntajne,03/04/2024\n", "row 2.*--date-order"),
    "mixed orders": (
        "text,date\ntajne,13/04/2024\na,04/13/2024\nb,03/04/2024\n",
        "row 4.*--date-order",
    ),
    "not a date": ("text,date\na,2024-01-01\nb,tajne\n", "row 3.*not a date"),
    "long note": ("id,text\n1," + "tajne " * 200_000, "row 2.*limit"),
    "wide row": ("text" + ",x" * 6000 + "\ntajne", "limit of 5,000 columns"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_its_place_and_cause_but_no_text(case, tmp_path):
    text, message = REFUSED[case]
    (tmp_path / "export.csv").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=message) as refusal:
        read_visits(tmp_path / "export.csv")
    assert "export.csv" in str(refusal.value)
    assert "tajne" not in str(refusal.value)


def test_a_file_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1000)
    (tmp_path / "export.gz").write_bytes(gzip.compress(b"text\n" + b"a\n" * 5_000_000))
    with pytest.raises(UserError, match="unpacked size"):
        read_visits(tmp_path / "export.gz")


def test_a_mistyped_role_or_header_is_named(tmp_path):
    (tmp_path / "export.csv").write_text("text\nkaszel\n")
    with pytest.raises(UserError, match="no role 'speciality'"):
        read_visits(tmp_path / "export.csv", {"speciality": ["text"]})
    with pytest.raises(UserError, match="no column 'Opis'"):
        read_visits(tmp_path / "export.csv", {"text": ["Opis"]})
