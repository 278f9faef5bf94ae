"""What the cards of a specialty's clusters show."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from notes2clusters.clustering import GroupClustering
from notes2clusters.profiles import associations, concepts
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.code_names import CodeNames
from notes2clusters.profiles.recommendations import recommendations
from notes2clusters.profiles.records import Records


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
    doctors = associations.by_cluster(
        privacy.count(records.doctors, labels + 1), labels, records.doctor_names
    )
    # Copies of one note are a template too, however short.
    copies = np.where(
        records.templates < 0, group.distinct_of + records.templates.max() + 1, records.templates
    )
    flags = _warnings(replace(records, templates=copies), labels, doctors)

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
    advice, common_advice, advised = recommendations(records, labels)
    return ClusterTables(
        clusters=privacy.clear(clusters),
        concepts=privacy.clear(distinctive),
        diagnoses=privacy.clear(code_names.beside(diagnoses)),
        doctors=privacy.clear(doctors),
        recommendations=privacy.clear(advice),
        common_recommendations=privacy.clear(common_advice),
        recommendation_bases=privacy.clear(advised),
        pathways=privacy.clear(associations.pathways(records, labels)),
    )


def _warnings(records: Records, labels: np.ndarray, doctors: pd.DataFrame) -> pd.DataFrame:
    """For each cluster, whether it is mostly `one_doctor`, `one_template` or `one_patient`."""
    sizes = np.bincount(labels + 1)[1:]

    def top_share(values: np.ndarray) -> np.ndarray:
        pairs = pd.DataFrame({"cluster": labels, "value": values})[values >= 0].value_counts()
        return np.asarray(
            pairs.groupby("cluster").max().reindex(range(len(sizes)), fill_value=0)
            / np.maximum(sizes, 1)
        )

    # In a specialty with one doctor, every cluster is that doctor's and nothing is amiss.
    main = doctors[(doctors["share"] >= 0.6) & (doctors["share"] >= doctors["baseline"] + 0.2)]
    return pd.DataFrame(
        {
            "one_doctor": np.isin(range(len(sizes)), main["cluster"]),
            "one_template": top_share(records.templates) >= 0.5,
            "one_patient": top_share(records.privacy.patients) >= 0.5,
        }
    )
