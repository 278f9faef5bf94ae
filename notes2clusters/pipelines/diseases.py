"""Clusters of diseases, from patients' code sequences or from ready vectors (Beaney et al.)."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from notes2clusters.errors import UserError
from notes2clusters.exports import Source
from notes2clusters.exports.disease_lists import read_known_pairs, read_vectors
from notes2clusters.parallel import workers
from notes2clusters.pipelines import provenance
from notes2clusters.pipelines.cohort import Cohort, build_cohort
from notes2clusters.pipelines.disease_clusters import DiseaseClusters, cluster_diseases
from notes2clusters.pipelines.disease_vectors import choose_vectors
from notes2clusters.pipelines.run_folder import RunFolder
from notes2clusters.profiles import diseases as profiles
from notes2clusters.profiles.code_names import CodeNames
from notes2clusters.report.pages import disease_page
from notes2clusters.report.site import Site, write_files
from notes2clusters.settings import DiseaseSettings, Location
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
    output: Location | None = None,
    *,
    config: Location | None = None,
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
    vectors, embeddings, pairs = _vectors(cohort, settings)
    clusters = cluster_diseases(vectors, pairs, cohort, settings)
    metrics = json.loads(embeddings.iloc[0].to_json()) | {
        "diseases": len(vectors),
        "known_pairs": 0 if pairs is None else len(pairs),
        "clusterings": json.loads(clusters.comparison.to_json(orient="records")),
    }
    if cohort:
        metrics |= {
            "input": cohort.accounts,
            "order": cohort.order,
            "code_system": cohort.mapping.system,
        }
    levels = {str(labels.max() + 1): labels + 1 for labels in clusters.levels}
    partitions = pd.DataFrame({"code": vectors.index, **levels})
    results = DiseaseResults(partitions, vectors, embeddings, clusters.comparison, metrics)
    if folder:
        _write_report(results, clusters, cohort, settings, folder / "report")
        _write_tables(results, cohort, folder)
    return results


def _vectors(
    cohort: Cohort | None, settings: DiseaseSettings
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray | None]:
    """The vectors by disease, the table of the embeddings tried, and the known pairs."""
    ready = read_vectors(settings.vectors) if settings.vectors else pd.DataFrame()
    names = cohort.diseases if cohort else list(ready.index)
    pairs = read_known_pairs(settings.pairs, names) if settings.pairs else None
    if cohort:
        vectors, embeddings = choose_vectors(cohort, pairs, settings)
    else:
        vectors = ready.to_numpy(float)
        scores = {} if pairs is None else known_pairs.pairs_in_top(vectors, pairs)
        embeddings = pd.DataFrame(
            [{"embedding": "ready", "settings": f"dimension {vectors.shape[1]}", **scores}]
        )
    return pd.DataFrame(vectors, pd.Index(names, name="code")), embeddings, pairs


def _write_report(
    results: DiseaseResults,
    clusters: DiseaseClusters,
    cohort: Cohort | None,
    settings: DiseaseSettings,
    folder: Path,
) -> None:
    is_icd10 = cohort and cohort.mapping.system in ("icd10", "mixed") and not settings.codes
    code_names = CodeNames(settings.language) if is_icd10 else None
    counts, mca = (cohort.counts, cohort.mca) if cohort else (None, None)
    tables = profiles.disease_tables(
        results.vectors, code_names, clusters.levels, counts, mca, settings.min_patients
    )
    accounts = cohort.accounts if cohort else {}
    tables |= profiles.method_tables(
        clusters.scan, clusters.levels, results.embeddings, results.comparison, accounts
    )
    site = Site(settings.language, settings.min_patients, bool(cohort and cohort.is_synthetic))
    order, patients = (cohort.order, cohort.counts.patients) if cohort else ("ready", 0)
    write_files(folder, disease_page(site, tables, order=order, patients=patients))


def _write_tables(results: DiseaseResults, cohort: Cohort | None, folder: Path) -> None:
    write_table(results.partitions, folder / "partitions.csv")
    write_table(results.vectors.reset_index(), folder / "vectors.csv")
    write_table(results.embeddings, folder / "embeddings.csv")
    (folder / "metrics.json").write_text(json.dumps(results.metrics, indent=2), encoding="utf-8")
    if cohort:
        write_table(cohort.unmapped, folder / "unmapped_codes.csv")
