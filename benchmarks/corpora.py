"""Synthetic exports: large ones spliced from real text, and one with heavy templates."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from notes2clusters.demo import synthetic_export
from notes2clusters.lexicon.entries import bundled_entries

SOURCES = {
    "pl": ("polish/lek_questions.csv", "interview"),
    "en": ("english/mtsamples_labelled.csv", "text"),
}
SECTION_SENTENCES = {"interview": 5, "examination": 3, "recommendations": 2}
RUN_WORDS = 5
SPECIALTIES = 10
TYPO_SHARE = 0.004
TEXTS = ("spliced", "notes", "demo")
HEADINGS = {"pl": ("Wywiad", "Badanie", "Zalecenia"), "en": ("History", "Examination", "Plan")}


def visits(data: Path, language: str, n_visits: int, seed: int, text: str) -> pd.DataFrame:
    """Visits in one of `TEXTS`. "Notes" are spliced too, but in one column, with lines and headings."""
    if text == "demo":
        return synthetic_export(n_visits, language, seed)
    frame = spliced_visits(data, language, n_visits, seed)
    if text == "notes":
        frame["text"] = ""
        for section, heading in zip(SECTION_SENTENCES, HEADINGS[language], strict=True):
            lines = frame[section].str.replace(". ", ".\r\n", n=2)
            frame["text"] += f"{heading}: " + lines + ".\r\n"
    return frame


def write_export(
    data: Path, language: str, n_visits: int, path: Path, text: str = "spliced"
) -> None:
    """In parts, since a child process reports its parent's memory as its own peak if that is higher."""
    for start in range(0, n_visits, 50_000):
        part = visits(data, language, min(50_000, n_visits - start), start, text)
        part = part.drop(columns=list(SECTION_SENTENCES) if text == "notes" else [])
        ids = {name: part[name] + f"-{start}" for name in ("visit_id", "patient_id")}
        part.assign(**ids).to_csv(path, index=False, mode="a" if start else "w", header=not start)


def spliced_visits(data: Path, language: str, n_visits: int, seed: int = 0) -> pd.DataFrame:
    """Visits of 100 words in ten specialties.

    A sentence joins two runs of five words from random places. Three runs in four come from
    texts with the visit's own label, which gives the clustering something to find. Typos keep
    the vocabulary growing with the number of visits, as it does in a real export.
    """
    file, column = SOURCES[language]
    source = pd.read_csv(data / file).sort_values("label", kind="stable")
    texts = source[column].str.replace(":", " ").str.split()
    words = [word for text in texts for word in text]
    ends = texts.str.len().groupby(source["label"]).sum().cumsum().to_numpy()
    starts = np.concatenate([[0], ends[:-1]])

    random = np.random.default_rng(seed)
    typos = [_mistyped(words[at], random) for at in random.integers(len(words), size=n_visits)]
    vocabulary = pa.array(words + typos, pa.large_string())
    label = random.integers(len(ends), size=n_visits)

    def joined(items: pa.Array, size: int, separator: str) -> pa.Array:
        lists = pa.LargeListArray.from_arrays(np.arange(0, len(items) + 1, size), items)
        return pc.binary_join(lists, pa.scalar(separator, pa.large_string()))

    def section(sentences: int) -> pd.Series:
        topic = np.repeat(label, 2 * sentences)
        strays = random.random(len(topic)) < 0.25
        topic[strays] = random.integers(len(ends), size=strays.sum())
        first = random.integers(starts[topic], ends[topic] - RUN_WORDS)
        places = (first[:, None] + np.arange(RUN_WORDS)).ravel()
        slips = random.random(len(places)) < TYPO_SHARE
        places[slips] = random.integers(len(words), len(vocabulary), size=slips.sum())
        lines = joined(vocabulary.take(places), 2 * RUN_WORDS, " ")
        return joined(lines, sentences, ". ").to_pandas()

    specialty = random.integers(SPECIALTIES, size=n_visits)
    days = pd.to_timedelta(random.integers(730, size=n_visits), "D")
    return pd.DataFrame(
        {
            "visit_id": [f"SYNTHETIC-{number}" for number in range(n_visits)],
            "patient_id": random.integers(max(1, n_visits // 3), size=n_visits).astype(str),
            "doctor_id": (specialty * 100 + random.integers(12, size=n_visits)).astype(str),
            "specialty": [f"specialty {number + 1}" for number in specialty],
            "date": (pd.Timestamp("2024-01-01") + days).strftime("%Y-%m-%d"),
            "icd10": [f"J{code:02}" for code in label * 3 + random.integers(5, size=n_visits)],
            **{name: section(sentences) for name, sentences in SECTION_SENTENCES.items()},
        }
    )


def templated_visits(n_visits: int, seed: int = 0) -> pd.DataFrame:
    """The English demo's family medicine, where every doctor pastes 20 terms into each section."""
    frame = synthetic_export(n_visits, "en", seed).query("specialty == 'Family medicine'")
    random = np.random.default_rng(seed)
    for section, label in (("interview", "symptom"), ("examination", "anatomy")):
        terms = [entry.term for entry in bundled_entries("en") if entry.label == label]
        own = {
            doctor: ", ".join(random.choice(terms, 20))
            for doctor in sorted(set(frame["doctor_id"]))
        }
        frame[section] = frame["doctor_id"].map(own) + ".\n" + frame[section]
    return frame


def _mistyped(word: str, random: np.random.Generator) -> str:
    at = random.integers(len(word))
    return word[:at] + chr(random.integers(ord("a"), ord("z") + 1)) + word[at + 1 :]
