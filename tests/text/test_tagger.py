import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from notes2clusters import UserError
from notes2clusters.exports import check_language
from notes2clusters.tables.arrays import texts
from notes2clusters.text import Boundary, Pos, Tagger, nominative_words


def tag(lines, language="pl", protected=()):
    return Tagger(language, protected).fit_transform([texts(lines)])[0][0]


def lemmas(tagged, document=0):
    return " ".join(word.lemma for word in tagged.document(document))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bez zapalenia lewej stopy", "bez zapalenie lewy stopa"),
        ("bol glowy i goraczka", "ból głowa i gorączka"),
        ("kl. p. b.z.", "klatka piersiowy bez zmiana"),
        ("leki p/bólowe", "lek przeciwbólowy"),
        ("kaszel;katar.ból", "kaszel ; katar . ból"),
        ("lęk i lek", "lęk i lek"),
        ("zolwimina zolwiminy zolwiminę", "zolwimina zolwimina zolwimina"),
    ],
)
def test_polish_lemmas(text, expected):
    assert lemmas(tag([text], protected=["stopa", "ból"])) == expected


def test_english_lemmas():
    assert (
        lemmas(tag(["Pt c/o swelling of both feet, denies headaches"], "en"))
        == "patient complain of swelling of both foot , deny headache"
    )


def test_numbers_units_and_dosing():
    kinds = [
        Pos(word.pos).name for word in tag(["RR120/80mmHg 2x1 1-0-1 37,5 85010112345"]).document(0)
    ]
    assert kinds == ["NOUN", "NUMBER", "UNIT", "DOSING", "DOSING", "NUMBER", "IDENTIFIER"]


def test_abbreviations_dots_end_no_sentence_but_lines_do():
    tagged = tag(["Kaszel od ok. 3 tyg. po wit. D. Katar\nBól,\nświąd"])
    assert [
        tagged.readings.form[tagged.tokens[at]]
        for at in np.flatnonzero(tagged.boundaries & Boundary.SENTENCE)
    ] == [
        "kaszel",
        "katar",
        "ból",
    ]


def test_typos_join_a_common_word_but_other_meanings_do_not():
    tagged = tag(["gorąckza hiperkalemia", *["gorączka hiperkalcemia"] * 200])
    assert lemmas(tagged) == "gorączka hiperkalemia"


def test_names_are_told_by_context():
    tagged = tag(
        ["Pani Gorączka i dr J. Nowak-Wiśniewska. Gorączka, choroba Hashimoto."],
        protected=["gorączka", "Hashimoto"],
    )
    named = [
        tagged.readings.written[row] for row in tagged.tokens[tagged.boundaries & Boundary.NAME > 0]
    ]
    assert named == ["Gorączka", "J", "Nowak", "Wiśniewska"]


@pytest.mark.parametrize(
    ("phrase", "nominative"),
    [
        ("lewej komory serca", "lewa komora serca"),
        ("węzłami chłonnymi", "węzły chłonne"),
        ("bólu lewego kolana", "ból lewego kolana"),
        ("wysokim ciśnieniem", "wysokie ciśnienie"),
        ("miednicy mniejszej", "miednica mniejsza"),
    ],
)
def test_nominative(phrase, nominative):
    assert (
        " ".join(nominative_words(tag([phrase], protected=["komora"]).document(0), "pl"))
        == nominative
    )


@pytest.mark.parametrize("language", ["pl", "en"])
@given(
    st.lists(
        st.text(max_size=30) | st.sampled_from(["kl. p. b.z.", "p/ból\n", "can't (-)"]),
        min_size=1,
        max_size=4,
    )
)
def test_offsets_of_any_text_stay_inside_it(language, lines):
    tagger = Tagger(language)
    tagger.fit_transform([texts(lines)])
    tagged = tagger.transform([texts(lines)], offsets=True)[0][0]
    lengths = np.repeat([len(line) for line in lines], np.diff(tagged.document_starts))
    start, end = tagged.offsets.T
    assert ((start >= 0) & (start < end) & (end <= lengths)).all()


def test_a_rule_of_signs_is_one_token():
    assert lemmas(tag(["=" * 100_000 + " ból"])) == "= ból"


def test_the_wrong_language_names_the_flag():
    with pytest.raises(UserError, match="--language en"):
        check_language([texts(["The patient has a cough and is not sleeping at night."] * 3)], "pl")
