import zipfile

import pytest

import notes2clusters
from notes2clusters.report.wording import Wording, _texts

PLANTED = (
    "Pani Zofia Brzęczyszczykiewicz, tel. 601 234 567, PESEL 85010112345. Konsultowała dr Wróbel. "
    "Kowalski odebrał wynik. Skierował Xawerowicz, jan.nowak@example.invalid. pan malinowski obecny. "
    "SIKORA ANNA, ul. Słoneczna. "
    "Ból. Gorączka. Choroba Hashimoto."
)


@pytest.fixture(scope="module")
def report_text(export, tmp_path_factory):
    frame = export[export["specialty"] == "Ortopedia"].assign(Nazwisko="Ukrytowska")
    is_knee = frame["planted_condition"] == "gonartroza"
    frame.loc[is_knee, "interview"] = PLANTED + frame["interview"][is_knee]
    frame.loc[is_knee, "recommendations"] += " Kontrola u dr Wróbel, lek od Kowalskiego."
    one_patient = frame.index[:9]
    frame.loc[one_patient, ["patient_id", "icd10", "doctor_id"]] = ["P-one", "B20", "D-rare"]
    frame.loc[one_patient, "interview"] += " Gruźlica."
    report = notes2clusters.run(frame, tmp_path_factory.mktemp("safe") / "run").folder / "report"
    with zipfile.ZipFile(report / "tables.xlsx") as book:
        cells = book.read("xl/sharedStrings.xml").decode()
    return (
        cells + "".join(page.read_text(encoding="utf-8") for page in report.glob("*.html"))
    ).lower()


@pytest.mark.parametrize(
    "secret",
    [
        "zofia",
        "sikor",
        "słoneczn",
        "brzęczy",
        "234 567",
        "85010112345",
        "wróbel",
        "kowalsk",
        "xawerowicz",
        "nowak",
        "malinowsk",
        "ukrytowska",
        "synthetic-0",
        "p000",
        "d-rare",
        "d20",
        "d21",
        "gruźlica",
        "b20",
    ],
)
def test_the_report_holds_no_name_id_or_fact_of_one_patient(report_text, secret):
    assert secret not in report_text


@pytest.mark.parametrize("word", ["ból", "gorączka", "hashimoto", "dr 1"])
def test_clinical_words_that_are_also_surnames_survive(report_text, word):
    assert word in report_text


def test_both_languages_have_every_text_and_polish_plurals():
    assert _texts("pl").keys() == _texts("en").keys()
    assert [Wording("pl")("fact.visits", n=n) for n in (1, 3, 12, 22)] == [
        "wizyta",
        "wizyty",
        "wizyt",
        "wizyty",
    ]
