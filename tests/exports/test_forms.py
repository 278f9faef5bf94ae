"""An export as people really save it gives the same visits as a clean one."""

import csv
import gzip
import io
import unicodedata

import pandas as pd
import pytest
import xlwt

from notes2clusters.exports import read_visits

HEADER = [
    "visit_id",
    "patient_id",
    "specialty",
    "date",
    "icd10",
    "interview",
    "examination",
    "recommendations",
]
ROWS = [
    [
        "007",
        "01",
        "Interna",
        "2024-03-25",
        "J06.9",
        "Ból gardła, gorączka; świąd.\nŹle śpi.",
        "Gardło zaczerwienione",
        "Płyny",
    ],
    [
        "008",
        "02",
        "Interna",
        "2024-04-02",
        "I10|E11",
        'Zawroty głowy, "mroczki", ściskanie',
        "",
        "Ćwiczenia, mąka żytnia",
    ],
    [
        "010",
        "01",
        "Chirurgia",
        "2024-12-01",
        "F00",
        "Ślad po ukąszeniu, łydka swędzi",
        "Śluzówki różowe, źrenice równe",
        "",
    ],
]


def delimited(rows=ROWS, header=HEADER, delimiter=",", end="\n", before=""):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows([header, *rows])
    return before + text.getvalue()


def understood(source):
    export = read_visits(source)
    visits = export.visits.drop(columns=["source_file", "source_row"]).to_dict("list")
    sections = {name: cells.to_pylist() for name, cells in export.sections.items()}
    return visits, sections, export.specialties.to_dict("list"), export.codes.to_dict("list")


def changed(column, change):
    at = HEADER.index(column)
    return delimited([[*row[:at], change(row[at]), *row[at + 1 :]] for row in ROWS]).encode()


FRAME = pd.DataFrame(ROWS, columns=HEADER)
POLISH = [
    "WizytaIdImport",
    " ID pacjenta",
    "SPECJALNOSC",
    "DataWystawienia",
    "RozpoznanieGlowneICD10",
    "wywiad",
    "BadaniePrzedmiotowe",
    "Zalecenia:",
]
CODES = {
    "J06.9": "j069 ostre zakażenie",
    "I10|E11": "I10, E11 niedobór witaminy B12",
    "F00": "F00*",
}
FORMS = {
    **{f"delimiter {mark!r}": delimited(delimiter=mark).encode() for mark in ";\t|"},
    **{name: delimited().encode(name) for name in ("utf-8-sig", "utf-16", "cp1250", "iso8859-2")},
    "crlf": delimited().replace("\n", "\r\n").encode(),
    "cr": delimited().replace("\n", "\r").encode(),
    "sep line": delimited(delimiter=";", before="sep=;\n").encode(),
    "title rows": delimited(before="Eksport wizyt\nOkres: 2024,,\n\n").encode(),
    "empty rows": delimited([ROWS[0], [], [""] * 8, *ROWS[1:]]).encode(),
    "empty columns": delimited([["", *row, ""] for row in ROWS], ["", *HEADER, ""]).encode(),
    "trailing separators": delimited([[*row, ""] for row in ROWS]).encode(),
    "polish headers": delimited(header=POLISH).encode(),
    "column order": delimited([row[::-1] for row in ROWS], HEADER[::-1]).encode(),
    "row order": delimited(ROWS[::-1]).encode(),
    "unknown column": delimited([[*row, "Nowak"] for row in ROWS], [*HEADER, "Nazwisko"]).encode(),
    "gzip": gzip.compress(delimited().encode()),
    "json": FRAME.to_json(orient="records").encode(),
    "json lines": FRAME.to_json(orient="records", lines=True).encode(),
    "parquet": FRAME.assign(date=pd.to_datetime(FRAME["date"])).to_parquet(),
    "decomposed": unicodedata.normalize("NFD", delimited()).encode(),
    "odd spaces": changed(
        "interview", lambda cell: cell.replace(" ", "\xa0").replace("a", "a\u200b")
    ),
    "html": changed(
        "interview",
        lambda cell: f"<p><b>{cell}</b></p>".replace("\n", "<br>").replace("ó", "&oacute;"),
    ),
    "_x000D_": changed("interview", lambda cell: cell.replace("\n", "_x000D_\n")),
    "curly quotes": changed("interview", lambda cell: cell.replace(' "', " „").replace('",', "”,")),
    "placeholders": changed("examination", lambda cell: cell or "-"),
    "codes": changed("icd10", CODES.get),
    "specialty case": delimited(
        [ROWS[0], [*ROWS[1][:2], " INTERNA", *ROWS[1][3:]], ROWS[2]]
    ).encode(),
    "row for a diagnosis": delimited(
        [ROWS[0], *([*ROWS[1][:4], code, *ROWS[1][5:]] for code in ("I10", "E11")), ROWS[2]]
    ).encode(),
    **{
        f"date {form}": changed("date", lambda cell, form=form: pd.Timestamp(cell).strftime(form))
        for form in (
            "%d.%m.%Y",
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d-%m-%y",
            "%Y%m%d",
            "%d %B %Y",
            "%b %d, %Y",
            "%d.%m.%Y r.",
            "%Y-%m-%dT00:00:00",
        )
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_reads_like_the_clean_table(form, tmp_path):
    (tmp_path / "export").write_bytes(FORMS[form])
    assert understood(tmp_path / "export") == understood(FRAME)


def test_the_clean_table_is_understood():
    export = read_visits(FRAME)
    ids = export.visits["visit_id"]
    assert sorted(ids) == ["007", "008", "010"]
    assert export.codes["code"][ids[export.codes["visit"]].to_numpy() == "008"].tolist() == [
        "I10",
        "E11",
    ]
    assert export.visits.set_index("visit_id")["date"]["008"] == pd.Timestamp("2024-04-02")
    assert export.visits["patient"].nunique() == 2


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "xls"])
def test_the_table_may_be_on_any_sheet(suffix, tmp_path):
    path = tmp_path / f"export.{suffix}"
    if suffix == "xls":
        book = xlwt.Workbook()
        book.add_sheet("Uwagi").write(0, 0, "Poufne")
        sheet = book.add_sheet("Wizyty")
        for at, row in enumerate([HEADER, *ROWS]):
            for column, cell in enumerate(row):
                sheet.write(at + 2, column, cell)
        book.save(path)
    else:
        with pd.ExcelWriter(path) as book:
            pd.DataFrame({"Poufne": ["tak"]}).to_excel(book, sheet_name="Uwagi", index=False)
            FRAME.to_excel(book, sheet_name="Wizyty", index=False, startrow=2)
    assert understood(path) == understood(FRAME)


def test_monthly_files_by_name_or_by_folder(tmp_path):
    (tmp_path / "03.csv").write_text(delimited(ROWS[:1]), encoding="utf-8")
    (tmp_path / "04.csv").write_text(delimited(ROWS[1:], POLISH, ";"), encoding="cp1250")
    assert understood(tmp_path) == understood(sorted(tmp_path.iterdir())) == understood(FRAME)


def test_a_folder_of_notes(tmp_path):
    (tmp_path / "a1.txt").write_text("Wywiad: kaszel, katar\nZalecenia: syrop", encoding="utf-8")
    visits, sections, specialties, _ = understood(tmp_path)
    assert (visits["visit_id"], specialties["specialty"]) == (["a1"], ["all"])
    assert (sections["interview"], sections["recommendations"]) == (["kaszel, katar"], ["syrop"])


def test_made_ids_follow_content_and_keep_equal_rows_apart():
    frame = pd.DataFrame({"text": ["kaszel", "katar", "kaszel"]})
    ids = sorted(read_visits(frame).visits["visit_id"])
    assert len(set(ids)) == 3
    assert ids == sorted(read_visits(frame[::-1]).visits["visit_id"])


def test_sections_win_over_the_whole_note_unless_they_are_empty():
    frame = pd.DataFrame({"wywiad": ["kaszel", ""], "text": ["inny opis", "katar"]})
    assert sorted(read_visits(frame).sections["interview"].to_pylist()) == ["kaszel", "katar"]
