"""Quality of lemmas, negation, terms, nominative forms and section splitting; speed of extraction."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import corpora, harness, peers
from notes2clusters.exports.headings import find_headings, split_note
from notes2clusters.parallel import workers
from notes2clusters.tables import arrays
from notes2clusters.terminology import TermExtractor, annotate, review_sheet
from notes2clusters.text import Tagger, nominative_words


def treebank(path: Path) -> list[tuple[str, list[tuple[int, int, str]]]]:
    """Each sentence, with the offsets and lemma of its `subst` and `adj` tokens."""
    sentences = []
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        text, gold, end = re.search(r"^# text = (.*)$", block, re.MULTILINE)[1], [], 0
        for fields in (line.split("\t") for line in block.splitlines() if line[0] != "#"):
            if fields[0].isdigit() and (start := text.find(fields[1], end)) >= 0:
                end = start + len(fields[1])
                if fields[4].split(":")[0] in ("subst", "adj"):
                    gold.append((start, end, fields[2].lower()))
        sentences.append((text, gold))
    return sentences


def lemma_errors(data: Path) -> tuple[list[tuple[str, str, str]], int]:
    sentences = treebank(data / "polish/pl_pdb-ud-dev.conllu")
    texts = [text for text, _ in sentences]
    found = annotate(TermExtractor("pl").fit({"interview": texts}), texts)
    errors = []
    for (text, gold), own in zip(sentences, found, strict=True):
        lemmas = {(token["start"], token["end"]): token["lemma"].lower() for token in own["tokens"]}
        errors += [
            (text[a:b], lemma, lemmas.get((a, b), ""))
            for a, b, lemma in gold
            if lemmas.get((a, b)) != lemma
        ]
    return errors, sum(len(gold) for _, gold in sentences)


def negation(data: Path) -> pd.DataFrame:
    """NegEx's sentences. A condition is called negated if most of its tokens are."""
    cases = pd.read_csv(data / "english/negex.csv")
    found = annotate(TermExtractor("en").fit(), cases["sentence"].tolist())
    shares = [
        np.mean(
            [
                t["status"] == "negated"
                for t in own["tokens"]
                if t["start"] < end and t["end"] > start
            ]
        )
        for own, start, end in zip(found, cases["start"], cases["end"], strict=True)
    ]
    return cases.assign(ours=np.array(shares) >= 0.5)


def top_terms(data: Path) -> pd.DataFrame:
    texts = pd.read_csv(data / "english/acter_texts.csv")["text"].tolist()
    gold = set(pd.read_csv(data / "english/acter_terms.tsv", sep="\t", header=None, quoting=3)[0])
    sheet = review_sheet(TermExtractor("en").fit({"interview": texts}))
    best = sheet[sheet["term"].str.contains(" ")].head(500)
    return best.assign(correct=best["term"].str.lower().isin(gold))


def nominative_accuracy(data: Path) -> float:
    """Phrases are tagged alone, without their sentences or gold tags; case is ignored."""
    phrases = pd.read_csv(data / "polish/kpwr_phrase_lemmas.csv").query("split == 'test'")
    tagged = Tagger("pl").fit_transform([arrays.texts(phrases["phrase"])])[0][0]
    ours = [
        "".join(nominative_words(tagged.document(at), "pl")).lower() for at in range(len(phrases))
    ]
    return float(np.mean(phrases["gold_lemma"].str.lower().str.replace(" ", "") == np.array(ours)))


def section_rows(data: Path) -> list[dict]:
    notes = pd.read_csv(data / "english/aci_bench.csv").fillna("")
    right = total = leaked = withheld = 0
    for note in notes.itertuples():
        split = {name: Counter(text.split()) for name, text in split_note(note.note).items()}
        gold = {
            ("interview",): note.subjective,
            ("examination",): f"{note.objective_exam}\n{note.objective_results}",
            ("diagnosis", "recommendations"): note.assessment_and_plan,
        }
        for sections, text in gold.items():
            words = Counter(
                word for line in text.splitlines() if not line.isupper() for word in line.split()
            )
            ours = sum((split.get(name, Counter()) for name in sections), Counter())
            right, total = right + (words & ours).total(), total + words.total()
            if len(sections) == 2:
                leaked, withheld = leaked + (words - ours).total(), withheld + words.total()
    texts = pd.read_csv(data / "english/mtsamples_export.csv").merge(
        pd.read_csv(data / "english/mtsamples_headings.csv")
    )
    ours = bold = hits = 0
    for text, spans in zip(texts["text"], texts["bold_spans"].map(json.loads), strict=True):
        found = [heading for heading in find_headings(text) if heading.section] if spans else []
        hits += sum(
            any(a < heading.end and heading.start < b for a, b in spans) for heading in found
        )
        ours, bold = ours + len(found), bold + len(spans)
    return [
        {"measure": "ACI-Bench: words in their section", "ours": right / total},
        {
            "measure": "ACI-Bench: words of assessment and plan found elsewhere or dropped",
            "ours": leaked / withheld,
        },
        {"measure": "MTSamples: our headings that are bold", "ours": hits / ours},
        {"measure": "MTSamples: bold spans that are our headings", "ours": hits / bold},
    ]


def speed_rows(data: Path) -> list[dict]:
    visits = corpora.spliced_visits(data, "pl", 100_000, seed=1)
    sections = {name: arrays.texts(visits[name]) for name in corpora.SECTION_SENTENCES}
    words = sum(visits[name].str.count(" ").sum() + len(visits) for name in sections)
    _, seconds = harness.timed(lambda: TermExtractor("pl").fit_transform(sections))
    peer = peers.lemmatiser_words_per_second(visits["interview"].tolist())
    return [
        {
            "words": f"{words:,}",
            "ours, a second": words / seconds,
            "peer": peer,
            "ratio": words / seconds / peer,
        }
    ]


def main() -> None:
    data = harness.parser(__doc__).parse_args().data
    TermExtractor("en").fit({"interview": ["No chest pain."]})  # compiles
    harness.print_table(speed_rows(data))  # first, so that no Polish word is cached yet
    errors, tokens = lemma_errors(data)
    cases = negation(data)
    f1 = (
        2
        * (cases["ours"] & cases["negated"]).sum()
        / (cases["ours"].sum() + cases["negated"].sum())
    )
    harness.print_table(
        [
            {"measure": "PDB dev: lemmas of subst and adj", "ours": 1 - len(errors) / tokens},
            {"measure": "NegEx: negation F1", "ours": float(f1)},
            {
                "measure": "ACTER: precision of 500 multi-word terms",
                "ours": float(top_terms(data)["correct"].sum() / 500),
            },
            {"measure": "KPWr test: nominative forms", "ours": nominative_accuracy(data)},
            *section_rows(data),
        ]
    )


if __name__ == "__main__":
    with workers():
        main()
