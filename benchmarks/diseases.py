"""The disease paper's published figures; skip-gram beside gensim; millions of synthetic patients."""

import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.metrics import roc_auc_score

import notes2clusters
from benchmarks import harness
from benchmarks.clustering import PUBLISHED
from notes2clusters.clustering import Ward, nvi
from notes2clusters.clustering.kmeans import kmeans
from notes2clusters.embedding.codes import skipgram
from notes2clusters.embedding.sequences import Sequences
from notes2clusters.exports.disease_lists import read_known_pairs
from notes2clusters.neighbours import unit_rows
from notes2clusters.parallel import available_cores, workers
from notes2clusters.pipelines.cohort import build_cohort
from notes2clusters.settings import DiseaseSettings
from notes2clusters.validation.known_pairs import odds_ratio, pairs_in_top

DISEASES = 212


def published_rows(folder: Path) -> list[dict]:
    rows = []
    for name, counts in PUBLISHED.items():
        files = {
            "pairs": folder / "DISEASE_ASSOCIATION_PAIRS.csv",
            "groups": folder / "disease_systems.csv",
        }
        ours = notes2clusters.diseases(vectors=folder / f"{name}.csv", **files)
        codes, vectors = ours.vectors.index, ours.vectors.to_numpy()
        theirs = pd.read_csv(folder / f"{name}_MMCD_CLUSTERS.csv", index_col=0).loc[codes]
        systems = pd.read_csv(files["groups"], index_col=0).loc[codes, "system"].to_numpy(str)
        pairs = read_known_pairs(files["pairs"], codes)
        for count in counts:
            labels, found = theirs[count].to_numpy(), ours.partitions.iloc[:, 1:]
            closest = min(found, key=lambda column: nvi(found[column].to_numpy(), labels))
            rivals = (
                kmeans(vectors, int(count), None, 0, 100),
                Ward(int(count)).fit_predict(vectors),
            )
            rows.append(
                {
                    "vectors": name,
                    "top 10": f"{ours.metrics['pairs_in_top_10']:.4f}",
                    "published": count,
                    "NVI with systems": nvi(labels, systems),
                }
                | {
                    "odds ratio": odds_ratio(labels, pairs),
                    "k-means": odds_ratio(rivals[0], pairs),
                    "Ward": odds_ratio(rivals[1], pairs),
                }
                | {
                    "our closest": closest,
                    "its NVI": nvi(found[closest].to_numpy(), labels),
                    "its odds ratio": odds_ratio(found[closest].to_numpy(), pairs),
                }
            )
    return rows


def planted(n_patients: int, seed: int) -> Sequences:
    """About 13 codes each, from two of 16 systems. Disease 2i often brings disease 2i + 1."""
    random = np.random.default_rng(seed)
    lengths = 2 + random.geometric(1 / 11, n_patients)
    patient = np.repeat(np.arange(n_patients), lengths)
    system = random.integers(16, size=(n_patients, 2))[
        patient, random.integers(2, size=len(patient))
    ]
    pair = (system + 16 * (random.geometric(0.45, len(patient)) - 1)) % (DISEASES // 2)
    pair = np.where(
        random.random(len(patient)) < 0.3, random.integers(DISEASES // 2, size=len(pair)), pair
    )
    follows = np.flatnonzero((random.random(len(pair) - 1) < 0.03) & (patient[1:] == patient[:-1]))
    pair[follows + 1] = pair[follows]
    return Sequences(
        (2 * pair + random.integers(2, size=len(pair))).astype(np.int32),
        np.append(0, np.cumsum(lengths)),
    )


def by_us(sequences: Sequences, size: int, seed: int = 0) -> np.ndarray:
    return skipgram(
        sequences.pair_counts(size), np.bincount(sequences.codes, minlength=size), seed=seed
    )


def by_gensim(sequences: Sequences, size: int, seed: int = 0) -> tuple[np.ndarray, float]:
    from gensim.models import Word2Vec

    words = np.array([str(code) for code in range(size)], object)[sequences.codes].tolist()
    sentences = [words[start:end] for start, end in pairwise(sequences.starts.tolist())]
    options = {"vector_size": 30, "window": 5, "negative": 5, "sample": 0, "min_count": 1, "sg": 1}
    model, seconds = harness.timed(
        lambda: Word2Vec(sentences, workers=available_cores(), seed=seed, **options)
    )
    vectors = np.zeros((size, 30))
    vectors[np.array(model.wv.index_to_key, int)] = model.wv.vectors
    return vectors, seconds


def held_out_rows(data: Path) -> list[dict]:
    """Fit on half of the patients. The pairs to find go together in the other half."""
    cohort = build_cohort(data / "codes/diabetes130.csv", DiseaseSettings())
    size, is_first = len(cohort.diseases), np.arange(len(cohort.sample.starts) - 1) % 2 == 0
    train, test = cohort.sample.of_patients(is_first), cohort.sample.of_patients(~is_first).unique()
    has = np.zeros((len(test.starts) - 1, size), np.float32)
    has[test.patients, test.codes] = 1
    together = has.T @ has
    expected = np.outer(np.diag(together), np.diag(together)) / len(has)
    first, second = np.triu_indices(size, 1)
    is_linked = ((together >= 5) & (together >= 3 * expected))[first, second]
    is_common = (np.minimum.outer(np.diag(together), np.diag(together)) >= 20)[first, second]
    rows = []
    for name, fit in {"ours": by_us, "gensim": lambda *given: by_gensim(*given)[0]}.items():
        scores = []
        for seed in range(3):
            units = unit_rows(fit(train, size, seed))
            area = roc_auc_score(is_linked[is_common], (units @ units.T)[first, second][is_common])
            scores.append(
                (
                    area,
                    pairs_in_top(units, np.column_stack([first, second])[is_linked])[
                        "pairs_in_top_10"
                    ],
                )
            )
        area, top = np.mean(scores, axis=0)
        rows.append({"diabetes130": name, "held-out AUC": area, "held-out pairs in top 10": top})
    return rows


def speed_rows(n_patients: int) -> list[dict]:
    sequences, pairs = planted(n_patients, 0), np.arange(DISEASES).reshape(-1, 2)
    fits = {
        "ours": harness.timed(lambda: by_us(sequences, DISEASES)),
        "gensim": by_gensim(sequences, DISEASES),
    }
    return [
        {"synthetic": name, "seconds": seconds, "times ours": seconds / fits["ours"][1]}
        | pairs_in_top(vectors, pairs)
        for name, (vectors, seconds) in fits.items()
    ]


def scale_row(n_patients: int) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        path, rows = Path(folder) / "events.parquet", 0
        schema = pa.schema({"patient_id": pa.int64(), "date": pa.date32(), "code": pa.string()})
        names = pa.array([f"disease {code}" for code in range(DISEASES)])
        with pq.ParquetWriter(path, schema) as writer:
            for start in range(0, n_patients, 250_000):
                own = planted(250_000, start)
                days = (
                    12_000 + 20 * (np.arange(len(own.codes)) - own.starts[own.patients])
                ).astype("datetime64[D]")
                writer.write_table(
                    pa.table(
                        [own.patients + np.int64(start), days, names.take(own.codes)], schema=schema
                    )
                )
                rows += len(own.codes)
        seconds, memory = harness.measured_command(["diseases", path, "-o", Path(folder) / "run"])
    return {
        "synthetic patients": f"{n_patients:,}",
        "events": f"{rows:,}",
        "seconds": seconds,
        "GB": memory,
    }


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--patients", type=int, default=10_000_000, help="for the streamed run")
    arguments = parser.parse_args()
    harness.print_table([scale_row(arguments.patients)])
    harness.print_table(published_rows(arguments.data / "beaney2024"))
    harness.print_table(held_out_rows(arguments.data))
    harness.print_table(speed_rows(1_000_000))


if __name__ == "__main__":
    with workers():
        main()
