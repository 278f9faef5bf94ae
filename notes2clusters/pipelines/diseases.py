"""Clusters of diseases, from patients' code sequences or from ready vectors (Beaney et al.)."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from notes2clusters import progress
from notes2clusters.clustering import MMCD, Ward, nvi
from notes2clusters.clustering.kmeans import kmeans
from notes2clusters.clustering.labels import canonical
from notes2clusters.embedding.codes import Mca
from notes2clusters.errors import UserError
from notes2clusters.exports import Source
from notes2clusters.neighbours import distinct_rows
from notes2clusters.parallel import workers
from notes2clusters.pipelines import provenance
from notes2clusters.pipelines.cohort import FEWEST_DISEASES, Cohort, build_cohort
from notes2clusters.pipelines.disease_vectors import choose_vectors, read_two_columns, read_vectors
from notes2clusters.pipelines.run_folder import RunFolder
from notes2clusters.profiles import diseases as profiles
from notes2clusters.profiles.code_names import CodeNames
from notes2clusters.report.pages import disease_page
from notes2clusters.report.site import Site, write_files
from notes2clusters.settings import DiseaseSettings
from notes2clusters.tables import write_table
from notes2clusters.validation import known_pairs


@dataclass(frozen=True)
class DiseaseResults:
    """`partitions` has the code, then its cluster at each robust scale, the finest first.

    `embeddings` lists the settings tried, the best first, and `comparison` measures each method
    at each scale. `metrics` is what `metrics.json` holds.
    """

    partitions: pd.DataFrame
    vectors: pd.DataFrame
    embeddings: pd.DataFrame
    comparison: pd.DataFrame
    metrics: dict[str, Any]


def diseases(
    events: Source | None = None,
    output: str | PathLike[str] | None = None,
    *,
    config: str | PathLike[str] | None = None,
    **settings: Any,
) -> DiseaseResults:
    """Cluster the diseases in `events`, or in the file `vectors`. With `output`, save the run."""
    resolved = DiseaseSettings.resolve(config, settings)
    if (events is None) == (resolved.vectors is None):
        raise UserError("Give either files of events, or --vectors FILE.")
    with workers(resolved.jobs, resolved.scheduler):
        if output is None:
            return _analyse(events, resolved, None)
        inputs = provenance.source_digests(resolved.vectors or [] if events is None else events)
        with RunFolder(Path(output), "diseases").writing() as folder:
            results = _analyse(events, resolved, folder.pending)
            outputs = dict.fromkeys(
                sorted(entry.name for entry in folder.pending.iterdir()), "diseases"
            )
            record = {"settings": resolved.stored(), "seed": resolved.seed, "inputs": inputs}
            folder.commit(
                record | {"versions": provenance.versions(), "stages": {}, "outputs": outputs}
            )
    return results


def _analyse(
    events: Source | None, settings: DiseaseSettings, folder: Path | None
) -> DiseaseResults:
    cohort = None if events is None else build_cohort(events, settings)
    ready = read_vectors(settings.vectors) if settings.vectors else pd.DataFrame()
    names = cohort.diseases if cohort else list(ready.index)
    pairs = None
    if settings.pairs:
        pairs = np.unique(
            np.sort(read_two_columns(settings.pairs, names, both_diseases=True).to_numpy()), axis=0
        )
    mca = Mca.of(cohort.counts.together, cohort.counts.patients) if cohort else None
    if cohort and mca:
        vectors, embeddings = choose_vectors(cohort, mca, pairs, settings)
    else:
        vectors = ready.to_numpy(float)
        scores = {} if pairs is None else known_pairs.pairs_in_top(vectors, pairs)
        embeddings = pd.DataFrame(
            [{"embedding": "ready", "settings": f"dimension {vectors.shape[1]}", **scores}]
        )
    if len(distinct_rows(vectors)[0]) < FEWEST_DISEASES:
        raise UserError(
            f"Fewer than {FEWEST_DISEASES} diseases have different vectors, so "
            "there is nothing to cluster. Check the input."
        )

    with progress.step("Markov scan"):
        shared = settings.model_dump(include={"cluster_range", "engine", "seed"})
        mmcd = MMCD(
            neighbours=settings.neighbours or min(10, len(names) // 3),
            scales=120,
            tries=200,
            **shared,
        ).fit(vectors)
    levels = [
        canonical(mmcd.scan_.partitions[scale][mmcd.distinct_of_]) for scale in mmcd.scan_.selected
    ]
    levels = sorted(
        {labels.max(): labels for labels in levels}.values(), key=lambda labels: -labels.max()
    )
    comparison = _comparison(
        levels, vectors, pairs, _groups(names, cohort, settings), cohort, settings.seed
    )
    metrics = {
        **json.loads(embeddings.iloc[0].to_json()),
        "diseases": len(names),
        "known_pairs": 0 if pairs is None else len(pairs),
        "clusterings": json.loads(comparison.to_json(orient="records")),
    } | (
        {"input": cohort.accounts, "order": cohort.order, "code_system": cohort.mapping.system}
        if cohort
        else {}
    )
    partitions = pd.DataFrame(
        {"code": names} | {str(labels.max() + 1): labels + 1 for labels in levels}
    )
    results = DiseaseResults(
        partitions,
        pd.DataFrame(vectors, pd.Index(names, name="code")),
        embeddings,
        comparison,
        metrics,
    )
    if folder:
        is_icd10 = (
            cohort is not None
            and cohort.mapping.system in ("icd10", "mixed")
            and not settings.codes
        )
        code_names = CodeNames(settings.language) if is_icd10 else None
        counts = cohort.counts if cohort else None
        tables = profiles.disease_tables(
            names, code_names, vectors, levels, counts, mca, settings.min_patients
        )
        tables |= profiles.method_tables(
            mmcd.scan_, levels, embeddings, comparison, cohort.accounts if cohort else {}
        )
        site = Site(settings.language, settings.min_patients, bool(cohort and cohort.is_synthetic))
        patients = counts.patients if counts else 0
        write_files(
            folder / "report",
            disease_page(site, tables, order=metrics.get("order", "ready"), patients=patients),
        )
        _write_tables(results, cohort, folder)
    return results


def _groups(names: list[str], cohort: Cohort | None, settings: DiseaseSettings) -> np.ndarray:
    """Each disease's group as a number, or -1: from the file, else from the code list or ICD."""
    if settings.groups:
        rows = read_two_columns(settings.groups, names, both_diseases=False).drop_duplicates(
            "disease"
        )
        groups = rows.set_index("disease")["other"].reindex(range(len(names)))
    else:
        groups = pd.Series(names).map(cohort.mapping.groups if cohort else {})
    return np.asarray(pd.factorize(groups)[0])


def _comparison(
    levels: list[np.ndarray],
    vectors: np.ndarray,
    pairs: np.ndarray | None,
    groups: np.ndarray,
    cohort: Cohort | None,
    seed: int,
) -> pd.DataFrame:
    """As in the paper, k-means and Ward work on the vectors as they are."""
    sampled = known_pairs.sampled_pairs(cohort.sample.unique(), seed) if cohort else None
    grouped, rows = groups >= 0, []
    for mmcd in levels:
        count = int(mmcd.max()) + 1
        methods = {
            "mmcd": mmcd,
            "kmeans": kmeans(vectors, count, None, seed, 100),
            "ward": Ward(count).fit_predict(vectors),
        }
        for method, labels in methods.items():
            row: dict[str, Any] = {"clusters": count, "method": method}
            if pairs is not None:
                row["odds_ratio"] = known_pairs.odds_ratio(labels, pairs)
            if sampled is not None:
                row["jaccard"], row["patients_assigned"] = known_pairs.patient_jaccard(
                    labels, sampled
                )
            if grouped.any():
                row["nvi_groups"] = nvi(labels[grouped], groups[grouped])
            rows.append(row)
    return pd.DataFrame(rows)


def _write_tables(results: DiseaseResults, cohort: Cohort | None, folder: Path) -> None:
    write_table(results.partitions, folder / "partitions.csv")
    write_table(results.vectors.reset_index(), folder / "vectors.csv")
    write_table(results.embeddings, folder / "embeddings.csv")
    (folder / "metrics.json").write_text(json.dumps(results.metrics, indent=2), encoding="utf-8")
    if cohort:
        write_table(cohort.unmapped, folder / "unmapped_codes.csv")
