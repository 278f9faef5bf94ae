import importlib.util

import openpyxl
import pandas as pd
import pytest

from notes2clusters import UserError
from notes2clusters.lexicon.entries import bundled_entries
from notes2clusters.tables import write_table
from notes2clusters.terminology import TermExtractor, annotate, review_sheet

NOTES = [
    *["Szorstka łuska na łokciu."] * 4,
    *["Bez szorstkiej łuski."] * 2,
    "Łuska szorstka.",
    "Łuska szorstka, świąd.",
    *["Ból lewej łydki, objaw kropli rosy (OKR)."] * 3,
    *["OKR, drapanie."] * 2,
]


def fitted(notes=NOTES, language="pl", **options):
    return TermExtractor(language, **options).fit({"interview": notes})


def concepts(extractor, text):
    return [
        (found["concept"], found["label"]) for found in annotate(extractor, [text])[0]["concepts"]
    ]


def test_c_value_of_a_phrase_nested_once():
    terms = fitted(["zielona kartka"] * 6 + ["zielona kartka zeszytu"]).terms_.set_index("key")
    assert terms["c_value"]["zielony kartka"] == 6.0


def test_terms_are_nominative_and_take_their_heads_label():
    terms = fitted().terms_.set_index("term")
    assert terms["count"]["szorstka łuska"] == 6
    assert terms["label"]["ból lewej łydki"] == "symptom"


def test_word_orders_and_defined_acronyms_are_synonyms():
    extractor = fitted()
    assert concepts(extractor, "łuska szorstka") == concepts(extractor, "szorstkiej łuski")
    assert concepts(extractor, "OKR")[0][0] == "objaw kropli rosy"


@pytest.mark.parametrize(
    ("language", "first", "second", "are_one"),
    [
        ("en", "ileum", "ilium", False),
        ("en", "hypokalemia", "hyperkalemia", False),
        ("pl", "lek", "lęk", False),
        ("pl", "hipotonia", "hipertonia", False),
        ("en", "oedema", "edema", True),
        ("en", "guide wire", "guidewire", True),
    ],
)
def test_near_spellings(language, first, second, are_one):
    extractor = fitted([first] * 3 + [second] * 200, language)
    assert (concepts(extractor, first) == concepts(extractor, second)) == are_one


def test_a_match_records_the_terms_nested_in_it():
    extractor = TermExtractor("en")
    found = extractor.fit_transform({"interview": ["No chest pain, 5 days."]})["interview"]
    rows = zip(
        extractor.terms_["term"][found.mentions.term],
        found.mentions.nested,
        found.mentions.status,
        strict=True,
    )
    assert list(rows) == [("chest pain", False, 4), ("chest", True, 4), ("pain", True, 4)]
    assert (found.coverage["tokens"], found.coverage["covered_tokens"]) == (5, 3)


def test_a_phrase_of_the_recommendations_is_not_matched_in_interviews():
    extractor = TermExtractor("pl")
    found = extractor.fit_transform(
        {"interview": ["zielona kartka"], "recommendations": ["zielona kartka"] * 9}
    )
    assert (len(found["interview"].mentions.term), len(found["recommendations"].mentions.term)) == (
        0,
        27,
    )


def test_an_edited_workbook_comes_back_and_survives_a_rerun(tmp_path):
    write_table(review_sheet(fitted()), tmp_path / "terms.xlsx")
    book = openpyxl.load_workbook(tmp_path / "terms.xlsx")
    rows = {row[0].value: row for row in book.active.iter_rows()}
    rows["szorstka łuska"][1].value, rows["drapanie"][2].value, rows["łokieć"][3].value = (
        "Objaw",
        "świąd",
        "x",
    )
    book.save(tmp_path / "terms.xlsx")
    write_table(review_sheet(fitted(lexicons=[tmp_path / "terms.xlsx"])), tmp_path / "again.csv")
    for sheet in ("terms.xlsx", "again.csv"):
        found = concepts(fitted(lexicons=[tmp_path / sheet]), "Szorstką łuską, drapanie na łokciu")
        assert found == [("szorstka łuska", "symptom"), ("świąd", "symptom")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a1,symptom,,\nA1,disease,,", "row 2 and .*row 3 .*label"),
        ("a1,,b1,\nb1,,c1,\nc1,,a1,", "cycle.*row 2.*row 3.*row 4"),
        ("a1,,b1,\nb1,,,x", "row 2 is a synonym of .*row 3"),
        ("a1,symtom,,", "row 2.*Did you mean 'symptom'"),
    ],
)
def test_contradictions_name_their_rows(rows, message, tmp_path):
    (tmp_path / "terms.csv").write_text(f"term,label,synonym,reject\n{rows}\n")
    with pytest.raises(UserError, match=message):
        fitted(lexicons=[tmp_path / "terms.csv"])


def test_a_terminology_extract_or_register_can_replace_mining(tmp_path):
    (tmp_path / "extract.tsv").write_text(
        "term\tconcept id\nGummy ear (disorder)\t1\nsticky ear\t1\n"
    )
    pd.DataFrame({"name": ["Zorbex"] * 2, "strength": ["5 mg", "10 mg"]}).to_csv(
        tmp_path / "drugs.csv", index=False
    )
    extractor = fitted(["green card"] * 9, "en", lexicons=sorted(tmp_path.iterdir()), mine=False)
    assert concepts(extractor, "sticky ears, zorbex, green card") == [
        ("Gummy ear", "disease"),
        ("Zorbex", "medicament"),
    ]


@pytest.mark.parametrize(("language", "fewest"), [("pl", 2500), ("en", 1500)])
def test_bundled_lexicons_are_large_and_have_every_label(language, fewest):
    main = [entry for entry in bundled_entries(language) if not entry.synonym]
    assert len({entry.term for entry in main}) >= fewest
    assert len({entry.label for entry in main}) == 13


def test_the_spacy_component():
    import spacy

    pipeline = spacy.blank("pl")
    pipeline.add_pipe("notes2clusters")
    document = pipeline("Kaszel, bez bólu głowy.")
    spans = document.spans["concepts"]
    assert [(span.text, span.kb_id_, span.id_) for span in spans] == [
        ("Kaszel", "kaszel", "affirmed"),
        ("bólu głowy", "ból głowy", "negated"),
    ]


def test_any_spacy_pipeline_brings_its_language(tmp_path):
    import spacy

    pipeline = spacy.blank("de")
    ruler = pipeline.add_pipe("attribute_ruler")
    ruler.add([[{}]], {"POS": "NOUN"})
    ruler.add([[{"LOWER": "trockener"}]], {"POS": "ADJ", "LEMMA": "trocken"})
    pipeline.to_disk(tmp_path)
    terms = fitted(["trockener Husten"] * 5, "de", spacy_model=str(tmp_path)).terms_
    assert terms.set_index("key")["count"]["trocken husten"] == 5


@pytest.mark.skipif(not importlib.util.find_spec("en_core_web_sm"), reason="needs en_core_web_sm")
def test_a_trained_english_pipeline():
    extractor = fitted(
        ["She has a purple stain on her hands."] * 5, "en", spacy_model="en_core_web_sm"
    )
    found = annotate(extractor, ["No purple stains."])[0]["concepts"]
    assert [(own["concept"], own["status"]) for own in found] == [("purple stain", "negated")]
