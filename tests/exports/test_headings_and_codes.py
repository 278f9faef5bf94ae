import re
from itertools import pairwise

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from notes2clusters.exports import read_visits
from notes2clusters.exports.disease_codes import map_codes
from notes2clusters.exports.headings import section_spans, split_note
from notes2clusters.exports.icd10 import parse_codes

PIECES = [
    "Wywiad:",
    "Zal.",
    "PLAN",
    "S:",
    "O: ",
    "\n",
    "\n\n",
    ". ",
    "J06",
    ".9",
    " - ",
    "W badaniu ",
    ",",
]
NOTES = st.lists(st.text(max_size=6) | st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Badanie podmiotowe: a\nBadanie przedmiotowe: b", "a|b||"),
        (
            "kaszel. Badanie: gardło. Rozpoznanie: angina zalecenia: syrop",
            "kaszel.|gardło.|angina|syrop",
        ),
        ("WYWIAD\n\nkaszel\nBadanie:\nZal. syrop", "kaszel|||syrop"),
        ("kaszel. W badaniu gardło", "kaszel.|gardło||"),
        ("Badanie: a\nZalecenia:\nLeki: x\nBadanie: USG", "|a||Leki: x\nBadanie: USG"),
        ("S: cough\nO: clear\nA: cold\nP: rest", "cough|clear|cold|rest"),
        ("Exam: well\nP: 72", "|well\nP: 72||"),
        ("POSTOPERATIVE DIAGNOSES: hernia\n\nPROCEDURE IN DETAIL: cut", "|cut|hernia|"),
        ("Exam: a\nFamily history: asthma", "Family history: asthma|a||"),
    ],
)
def test_sections(note, expected):
    found = split_note(note)
    assert (
        "|".join(
            found.get(name, "")
            for name in ("interview", "examination", "diagnosis", "recommendations")
        )
        == expected
    )


def test_headings_count_in_section_columns_but_advice_never_leaves_its_own():
    frame = pd.DataFrame({"wywiad": ["kaszel\nZalecenia: syrop"], "zalecenia": ["Badanie: USG"]})
    sections = {name: cells[0].as_py() for name, cells in read_visits(frame).sections.items()}
    assert sections == {
        "interview": "kaszel",
        "examination": "",
        "diagnosis": "",
        "recommendations": "syrop\nBadanie: USG",
    }


@given(NOTES)
def test_sections_are_ordered_stretches_of_any_text(note):
    edges = [edge for _, start, end in section_spans(note) for edge in (start, end)]
    assert (edges[0], edges[-1]) == (0, len(note))
    assert all(first <= second for first, second in pairwise(edges))


@given(NOTES)
def test_any_text_gives_only_well_formed_codes(cell):
    assert all(re.fullmatch(r"[A-Z]\d\d(\.\w{1,4})?", code) for code in parse_codes(cell))


@pytest.mark.parametrize(
    ("cell", "codes"),
    [
        ("j069", "J06.9"),
        ("J 06,9", "J06.9"),
        ("A17†;F00*", "A17 F00"),
        ("I10,E11", "I10 E11"),
        ("Nadciśnienie I10", "I10"),
        ("od 10 do 20", ""),
        ("COVID-19", ""),
    ],
)
def test_icd10(cell, codes):
    assert parse_codes(cell) == codes.split()


def test_icd9_matches_a_list_however_it_is_written(tmp_path):
    (tmp_path / "list.csv").write_text(
        "code,disease\n0389,sepsis\n25000,diabetes\n25001,diabetes\n25002,poor control\n25002,diabetes\n"
    )
    dotted = map_codes(
        dict.fromkeys(["38.9", "250", "250.02", "999.9"], 1), None, tmp_path / "list.csv"
    )
    assert list(dotted.diseases.values()) == [
        ["sepsis"],
        ["diabetes"],
        ["poor control", "diabetes"],
        [],
    ]
    assert dotted.unmapped == {"999.9": 1}
    assert map_codes({"389": 1, "25000": 1}, None, tmp_path / "list.csv").diseases["389"] == [
        "sepsis"
    ]


def test_a_mix_of_systems_reports_its_ambiguous_codes():
    mapping = map_codes(dict.fromkeys(["4019", "I10", "E119", "V4581", "E8497"], 9), None, None)
    assert list(mapping.diseases.values()) == [["401"], ["I10"], ["E11"], [], []]
    assert set(mapping.ambiguous) == {"V4581", "E8497"}
    assert map_codes({"4019": 9, "V4581": 1}, None, None).diseases["V4581"] == ["V45"]
