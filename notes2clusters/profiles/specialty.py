"""Everything that one specialty's page shows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from notes2clusters.clustering import GroupClustering
from notes2clusters.profiles import associations, concepts, scales
from notes2clusters.profiles.associations import Association
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.code_names import CodeNames
from notes2clusters.profiles.privacy import POOLED, impersonal
from notes2clusters.profiles.records import Records
from notes2clusters.projection import tsne

MAP_POINTS = 3000
_COLOURED_VALUES = 9


@dataclass(frozen=True)
class ClusterTables:
    """What describes the clusters. A cluster of too few patients is in none of the tables."""

    clusters: Cleared
    concepts: Cleared
    diagnoses: Cleared
    doctors: Cleared
    recommendations: Cleared
    common_recommendations: Cleared
    recommendation_bases: Cleared
    pathways: Cleared


@dataclass(frozen=True)
class SpecialtyProfile:
    """`ClusterTables`, and the tables behind the figures and the method."""

    name: str
    method: str
    visits: int
    patients: int | None
    distinct: int
    representatives: int | None
    tables: ClusterTables
    points: Cleared
    by_diagnosis: Association | None
    by_doctor: Association | None
    methods: Cleared
    agreement: Cleared
    elbow: Cleared
    silhouettes: Cleared
    sensitivity: Cleared
    scan: Cleared
    flows: Cleared
    scale_counts: list[int]
    leading_level: int
    tree: Cleared
    cut_height: float


def cluster_tables(
    records: Records,
    group: GroupClustering,
    code_names: CodeNames,
    renamed: Mapping[tuple[int, str], str],
) -> ClusterTables:
    """`renamed` gives the analyst's name of a cluster, by its number and its suggested name or ""."""
    privacy, leading = records.privacy, group.leading
    labels = privacy.pool(group.labels)
    distinctive = concepts.distinctive_concepts(records, labels)
    diagnoses = associations.by_cluster(
        privacy.tally(records.codes, labels + 1), labels, records.code_names
    )
    named = pd.DataFrame(
        map(code_names, diagnoses["label"]), index=diagnoses.index, columns=["name_pl", "name_en"]
    )
    doctors = associations.by_cluster(
        privacy.count(records.doctors, labels + 1), labels, records.doctor_names
    )
    # Copies of one note are a template too, however short.
    copies = np.where(
        records.templates < 0, group.distinct_of + records.templates.max() + 1, records.templates
    )
    flags = associations.warnings(replace(records, templates=copies), labels, doctors)

    suggested, numbers = concepts.cluster_names(distinctive), np.arange(len(flags))
    names = [suggested.get(number, "") for number in numbers.tolist()]
    sizes = np.bincount(labels + 1)[1:]
    clusters = flags.assign(
        cluster=numbers,
        suggested=names,
        name=[
            renamed.get((at, name)) or renamed.get((at, ""), name) for at, name in enumerate(names)
        ],
        count=sizes,
        at_least=sizes < leading.sizes[numbers],
        share=sizes / len(labels),
        patients=privacy.support(labels, len(numbers)),
        stability=leading.cluster_stability[numbers],
        silhouette=leading.cluster_silhouettes[numbers],
    )
    advice = concepts.recommendations(records, labels)
    tables = (
        clusters,
        distinctive,
        diagnoses.join(named),
        doctors,
        *advice,
        associations.pathways(records, labels),
    )
    return ClusterTables(*map(privacy.clear, tables))


def specialty_profile(
    name: str, records: Records, group: GroupClustering, tables: ClusterTables, seed: int
) -> SpecialtyProfile:
    """Add the figures' tables to a specialty's `cluster_tables`."""
    privacy, at_scales = records.privacy, list(group.scale_labels.values())
    methods = [
        {
            "method": method,
            "clusters": own.n_clusters,
            "silhouette": own.silhouette,
            "verdict": own.verdict,
        }
        | {"stability": np.average(own.cluster_stability, weights=own.sizes)}
        for method, own in group.partitions.items()
    ]
    return SpecialtyProfile(
        name,
        group.method,
        len(group.labels),
        privacy.n_patients if records.has_patients else None,
        group.n_distinct,
        group.n_representatives,
        tables,
        _map_points(records, group, seed),
        associations.association(tables.diagnoses.frame, privacy),
        associations.association(tables.doctors.frame, privacy),
        impersonal(pd.DataFrame(methods), labels=("method", "verdict")),
        impersonal(group.agreement, labels=("first", "second")),
        impersonal(group.elbow, labels=("method",)),
        _silhouettes(group, tables.clusters["cluster"]),
        impersonal(group.sensitivity),
        scales.scan_table(group.scan, group.leading_scale),
        scales.flow_table(at_scales, privacy),
        [int(labels.max()) + 1 for labels in at_scales],
        list(group.scale_labels).index(group.leading_scale),
        _tree(group),
        group.dendrogram.cut_height,
    )


def _map_points(records: Records, group: GroupClustering, seed: int) -> Cleared:
    """A shuffled sample. Each colouring is pooled among the points, within the leading clusters."""
    rows = np.random.default_rng(seed).permutation(len(group.labels))[:MAP_POINTS]
    privacy, plane = records.privacy.take(rows), tsne(records.vectors[rows], seed, sample=1000)
    columns = {"x": plane[:, 0].round(2), "y": plane[:, 1].round(2)}
    partitions = {method: own.labels for method, own in group.partitions.items()}
    levels = {f"level_{level}": labels for level, labels in enumerate(group.scale_labels.values())}
    columns |= {name: privacy.pool(labels[rows]) for name, labels in (partitions | levels).items()}
    for name, values, names in (
        ("diagnosis", records.diagnosis, records.code_names),
        ("doctor", records.doctors, records.doctor_names),
    ):
        own = values[rows]
        commonest = np.argsort(-np.bincount(own[own >= 0]), kind="stable")[: 2 * _COLOURED_VALUES]
        pooled = privacy.pool(
            np.where(np.isin(own, commonest), own, POOLED), columns[group.method] + 1
        )
        columns[name] = np.array([*names, ""], object)[pooled]
    return privacy.clear(pd.DataFrame(columns).assign(patients=privacy.n_patients))


def _silhouettes(group: GroupClustering, shown: list[int]) -> Cleared:
    """Quantiles stand in for single visits."""
    leading, levels = group.leading, np.linspace(0.98, 0.02, 25)
    rows = [
        (cluster, value)
        for cluster in shown
        for value in np.quantile(
            leading.silhouette_values[leading.silhouette_labels == cluster], levels
        )
    ]
    return impersonal(pd.DataFrame(rows, columns=["cluster", "value"]))


def _tree(group: GroupClustering) -> Cleared:
    """One row for each bracket of the dendrogram, with its cluster, or -1 above the cut."""
    top = group.dendrogram
    drawn = hierarchy.dendrogram(top.linkage, no_plot=True)
    x, y = np.array(drawn["icoord"]), np.array(drawn["dcoord"])
    cluster = top.leaf_clusters[np.array(drawn["leaves"])[(x[:, 0] // 10).astype(int)]]
    corners = {
        "left": x[:, 0],
        "right": x[:, 3],
        "left_foot": y[:, 0],
        "right_foot": y[:, 3],
        "top": y[:, 1],
    }
    return impersonal(corners | {"cluster": np.where(y[:, 1] < top.cut_height, cluster, -1)})
