"""The tables behind the figures and the method on a specialty's page."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from notes2clusters.clustering import GroupClustering
from notes2clusters.profiles import associations, scales
from notes2clusters.profiles.associations import Association
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.clusters import ClusterTables
from notes2clusters.profiles.privacy import POOLED, impersonal
from notes2clusters.profiles.records import Records
from notes2clusters.projection import tsne

MAP_POINTS = 3000
_COLOURED_VALUES = 9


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
            "stability": np.average(own.cluster_stability, weights=own.sizes),
        }
        for method, own in group.partitions.items()
    ]
    return SpecialtyProfile(
        name=name,
        method=group.method,
        visits=len(group.labels),
        patients=privacy.n_patients if records.has_patients else None,
        distinct=group.n_distinct,
        representatives=group.n_representatives,
        tables=tables,
        points=_map_points(records, group, seed),
        by_diagnosis=associations.association(tables.diagnoses.frame, privacy),
        by_doctor=associations.association(tables.doctors.frame, privacy),
        methods=impersonal(pd.DataFrame(methods), labels=("method", "verdict")),
        agreement=impersonal(group.agreement, labels=("first", "second")),
        elbow=impersonal(group.elbow, labels=("method",)),
        silhouettes=_silhouettes(group, tables.clusters["cluster"]),
        sensitivity=impersonal(group.sensitivity),
        scan=scales.scan_table(group.scan, group.leading_scale),
        flows=scales.flow_table(at_scales, privacy),
        scale_counts=[int(labels.max()) + 1 for labels in at_scales],
        leading_level=list(group.scale_labels).index(group.leading_scale),
        tree=_tree(group),
        cut_height=group.dendrogram.cut_height,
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
