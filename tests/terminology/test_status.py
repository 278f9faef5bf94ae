"""Model-written sentences. Each marked word is `word/status`; N is negated, and so on."""

import re
from functools import cache

import pytest

from notes2clusters.terminology import TermExtractor, annotate

POLISH = """
Neguje wymioty/N, nudności/N oraz biegunkę/N.
Duszność/N: brak
świąd/N (-), rumień/A (+)
Nie można wykluczyć złamania/U kości/U.
Podejrzenie zatorowości/U.
Niedokrwistość/A, niewydolność/A nerek/A.
Wątroba/A jest niepowiększona/N.
Skóra sucha/A, nietkliwa/N, bez wykwitów/N.
Obrzęków/N kończyn nie stwierdzono.
Bez duszności/N, jednak wymiotuje/A od rana.
Bez gorączki/N, kaszel/A suchy.
Nie wykryto H.pylori ani lamblii/N.
brak bolu/N brzucha
Brak łaknienia, wymiotuje/A.
U ojca nadciśnienie/F.
Ojciec zgłasza, że syn kaszle/A.
Stan po udarze/H mózgu.
Astma/H w wywiadzie.
Nie przyjmować aspiryny/N.
Odstawić ramipryl/N, włączyć losartan/A.
W rodzinie brak cukrzycy/N.
Posiew/N ujemny.
Bez poprawy po antybiotyku/A.
"""
ENGLISH = """
Denies nausea/N, vomiting/N or rash/N.
Urine was negative for blood/N.
cough/N: none
Cannot exclude fracture/U.
?appendicitis/U
No improvement in the cough/A.
No fever/N but has chills/A.
Mother had breast cancer/F.
Mother reports a rash/A.
No history of seizures/N.
History of gout/H.
Abdomen soft/A, nontender/N.
Stop taking ibuprofen/N.
Do not stop warfarin/A.
No clear evidence of pneumonia/N.
A needle was used to drain the abscess/A.
"""
MARK = re.compile(r"(\w+)/([ANUFH])\b")


@cache
def extractor(language):
    return TermExtractor(language).fit()


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        (language, line)
        for language, lines in (("pl", POLISH), ("en", ENGLISH))
        for line in lines.strip().splitlines()
    ],
)
def test_status(language, marked):
    text = MARK.sub(r"\1", marked)
    tokens = annotate(extractor(language), [text])[0]["tokens"]
    found = {text[token["start"] : token["end"]]: token["status"][0].upper() for token in tokens}
    assert [(word, found[word]) for word, _ in MARK.findall(marked)] == MARK.findall(marked)


def test_a_term_that_holds_its_own_cue_is_affirmed():
    (concept,) = annotate(extractor("pl"), ["Brak apetytu."])[0]["concepts"]
    assert concept["status"] == "affirmed"


def test_an_endless_sentence_is_read_to_its_end():
    concepts = annotate(extractor("en"), ["no fever and " * 20_000])[0]["concepts"]
    assert [concept["status"] for concept in concepts] == ["negated"] * 20_000
