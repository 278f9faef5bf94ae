"""Agreement of clusters with known labels, beside BERTopic; analogies; relatedness; `assign`."""

import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_mutual_info_score as ami

import notes2clusters
from benchmarks import corpora, harness
from notes2clusters.clustering import MMCD, KMeans, Ward
from notes2clusters.embedding import ConceptEmbedder, VisitEmbedder
from notes2clusters.lexicon.entries import spelling
from notes2clusters.neighbours import unit_rows
from notes2clusters.parallel import workers
from notes2clusters.pipelines import visits
from notes2clusters.profiles.recommendations import recommendation_sets
from notes2clusters.settings import Settings
from notes2clusters.terminology.mentions import N_STATUSES
from notes2clusters.validation import validate_embeddings

SEEDS = (0, 1, 2)
SWITCHES = ("nested", "pmi", "whole_visit", "boilerplate", "systems")
BERTOPIC = """
import sys, time, numpy as np, pandas as pd
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from umap import UMAP
file, column, model, output = sys.argv[1:]
frame, encoder = pd.read_csv(file), SentenceTransformer(model)
start, found, seconds = time.perf_counter(), [], 0
vectors = encoder.encode(frame[column].tolist())
for seed in range(3):
    topics = BERTopic(
        umap_model=UMAP(15, 5, min_dist=0.0, metric="cosine", random_state=seed),
        hdbscan_model=KMeans(frame["label"].nunique(), n_init=10, random_state=seed))
    found.append(topics.fit_transform(frame[column].tolist(), vectors)[0])
    seconds = seconds or time.perf_counter() - start
np.savez(output, topics=found, seconds=seconds)
"""
ENCODERS = {"pl": "paraphrase-multilingual-MiniLM-L12-v2", "en": "all-MiniLM-L6-v2"}


def agreement_column(data: Path, language: str, peer: Path | None) -> dict[str, float]:
    """Mean AMI over the seeds. Visits without a vector count as one more cluster."""
    file, column = corpora.SOURCES[language]
    answers, settings = pd.read_csv(data / file, dtype=str), Settings(language=language)
    extracted, seconds = harness.timed(lambda: visits.extract(data / file, settings))
    labels = answers.set_index("visit_id")["label"][extracted.visits["visit_id"]].to_numpy(str)
    count, scores = len(set(labels)), {}

    def score(name: str, vectors: np.ndarray, estimator: object) -> None:
        found, has_vector = np.full(len(labels), -1), vectors.any(axis=1)
        found[has_vector] = estimator.fit_predict(vectors[has_vector])
        scores.setdefault(name, []).append(ami(labels, found))

    for seed in SEEDS:
        embedders = {
            "default": VisitEmbedder(ConceptEmbedder()),
            "paper": VisitEmbedder.paper(),
            "without weighted": VisitEmbedder(ConceptEmbedder(), weighted=False),
            **{
                f"without {name}": VisitEmbedder(ConceptEmbedder(**{name: False}))
                for name in SWITCHES
            },
        }
        for name, embedder in embedders.items():
            embedder.set_params(concepts__seed=seed).fit(
                extracted.clustered_mentions, extracted.extractor.terms_
            )
            vectors = embedder.transform(extracted.clustered_mentions)[0]
            score(name, vectors, Ward(count) if name == "paper" else MMCD(count, seed=seed))
            if name in ("default", "paper"):
                score(f"{name}, k chosen", vectors, Ward() if name == "paper" else MMCD(seed=seed))
            if name == "default":
                score("default vectors, Ward", vectors, Ward(count))
                score("default vectors, k-means", vectors, KMeans(count, seed=seed))
    column_of = {name: float(np.mean(own)) for name, own in scores.items()}
    column_of["default: spread of the seeds"] = float(np.ptp(scores["default"]))
    own = settings.model_copy(update={"clusters": count})
    column_of["seconds, text to clusters"] = (
        seconds
        + harness.timed(lambda: visits.cluster(extracted, visits.embed(extracted, own), own))[1]
    )
    if peer:
        with tempfile.TemporaryDirectory() as folder:
            model = f"sentence-transformers/{ENCODERS[language]}"
            subprocess.run(
                [peer, "-c", BERTOPIC, data / file, column, model, f"{folder}/out"],
                check=True,
                capture_output=True,
            )
            theirs = np.load(f"{folder}/out.npz")
            column_of["BERTopic + k-means"] = float(
                np.mean([ami(answers["label"], own) for own in theirs["topics"]])
            )
            column_of["BERTopic, seconds"] = float(theirs["seconds"])
    return column_of


def template_rows() -> list[dict]:
    frame, rows = corpora.templated_visits(3000), []
    for preset in ("default", "paper"):
        found = (
            notes2clusters.run(frame, language="en", preset=preset, clusters=5)
            .clusters.dropna()
            .merge(frame)
        )
        rows.append(
            {"synthetic templates": preset}
            | {
                f"AMI with {name}": ami(found[name], found["cluster"].astype(int))
                for name in ("planted_condition", "doctor_id")
            }
        )
    return rows


def meaning_rows(data: Path) -> list[dict]:
    """UMNSRS is scored on the pairs that both presets have interview vectors for."""
    ratings = pd.read_csv(data / "english/umnsrs_relatedness.tsv", sep="\t", header=None)
    extracted = visits.extract(data / "english/mtsamples_export.csv", Settings(language="en"))
    terms, rows, cosines = extracted.extractor.terms_, [], {}
    concept = dict(zip(terms["term"].map(spelling), terms["canonical"] * N_STATUSES, strict=True))
    pairs = ratings[[0, 1]].map(lambda term: concept.get(spelling(term), 2**30)).to_numpy()
    for preset, embedder in {"default": VisitEmbedder(), "paper": VisitEmbedder.paper()}.items():
        embedder.fit(extracted.clustered_mentions, terms)
        own = embedder.sections_["interview"]
        units = np.vstack([unit_rows(own.vectors), np.full(own.vectors.shape[1], np.nan)])[
            own.rows(pairs)
        ]
        cosines[preset] = (units[:, 0] * units[:, 1]).sum(axis=1)
        for mean in validate_embeddings(
            embedder, extracted.clustered_mentions, terms, "en"
        ).headline.itertuples():
            rows.append(
                {"preset": preset, "section": mean.section, "questions": mean.questions}
                | {
                    name: getattr(mean, name)
                    for name in ("accuracy_1", "accuracy_3", "accuracy_5", "chance_5")
                }
            )
    shared = np.isfinite(list(cosines.values())).all(axis=0)
    return rows + [
        {
            "preset": preset,
            "section": "UMNSRS",
            "questions": int(shared.sum()),
            "Spearman": float(spearmanr(own[shared], ratings[2][shared])[0]),
        }
        for preset, own in cosines.items()
    ]


def assign_row(data: Path) -> dict:
    """Fit on four fifths of MTSamples, as one group, and place the rest."""
    frame = pd.read_csv(data / "english/mtsamples_export.csv", dtype=str)[["visit_id", "text"]]
    held = frame.sample(frac=0.2, random_state=0)
    whole = notes2clusters.run(frame, language="en", clusters=12)
    fitted = notes2clusters.run(frame.drop(held.index), language="en", clusters=12)
    placed = fitted.assign(held).set_index("visit_id")
    refit = whole.clusters.set_index("visit_id")["cluster"]
    both = pd.concat([placed["cluster"], refit], axis=1).dropna().astype(int)
    kept = (
        pd.concat([fitted.clusters.set_index("visit_id")["cluster"], refit], axis=1)
        .dropna()
        .astype(int)
    )
    sets, names = (
        recommendation_sets(whole.records)[:, ::N_STATUSES].tolil().rows,
        whole.records.terms["term"],
    )
    advised = {
        visit: set(names[own]) for visit, own in zip(whole.records.ids, sets, strict=True) if own
    }
    usual = {
        term
        for term, _ in Counter(
            term for visit, own in advised.items() if visit not in placed.index for term in own
        ).most_common(3)
    }
    asked = [visit for visit in placed.index if visit in advised]
    ours = {visit: set(placed["likely_recommendations"][visit].split(" | ")) for visit in asked}
    return {
        "held out": len(held),
        "placed": float(placed["cluster"].notna().mean()),
        "AMI with a refit on all": ami(*both.to_numpy().T),
        "the same for fitted visits": ami(*kept.to_numpy().T),
        "with recommendations": len(asked),
        "hit among 3 suggested": float(
            np.mean([bool(ours[visit] & advised[visit]) for visit in asked])
        ),
        "hit among the 3 commonest": float(
            np.mean([bool(usual & advised[visit]) for visit in asked])
        ),
    }


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--peer-python", type=Path, help="a Python with bertopic")
    arguments = parser.parse_args()
    harness.print_table(template_rows())
    columns = {
        own: agreement_column(arguments.data, own, arguments.peer_python) for own in corpora.SOURCES
    }
    harness.print_table(
        [
            {"AMI": name} | {own: column[name] for own, column in columns.items()}
            for name in columns["pl"]
        ]
    )
    harness.print_table(meaning_rows(arguments.data))
    harness.print_table([assign_row(arguments.data)])


if __name__ == "__main__":
    with workers():
        main()
