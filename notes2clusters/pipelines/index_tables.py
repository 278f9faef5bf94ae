"""The tables of the report's first page: the specialties, and where every row went."""

from typing import Any

import pandas as pd

from notes2clusters.clustering import Skipped
from notes2clusters.pipelines.results import Results
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.privacy import impersonal

_SHOWN = "name page verdict largest count patients clusters smallest biggest silhouette ari".split()
_SKIPPED = "name cause needed count patients".split()


def index_tables(results: Results, pages: dict[str, str]) -> dict[str, Any]:
    """What `index.html` is filled with. `pages` names the page of each specialty that has one."""
    rows, privacy = results.clustering.rows, results.records.privacy
    shown, skipped = _specialties(results, pages), _skipped(results)
    shows_patients = results.records.has_patients and privacy.n_patients >= privacy.minimum
    return {
        "specialties": shown,
        "skipped": skipped,
        "totals": {
            "visits": len(results.extracted.visits),
            "patients": privacy.n_patients if shows_patients else 0,
            "clustered": rows["visit"][rows["excluded"] == ""].nunique(),
            "hidden": len(results.clustering.groups) - len(shown) - len(skipped),
        },
        "method": results.settings.leading_method,
        "fates": _fates(results),
        "coverage": impersonal(results.extracted.extractor.coverage_, labels=("section",)),
    }


def _specialties(results: Results, pages: dict[str, str]) -> Cleared:
    privacy, overview = results.records.privacy, results.overview.set_index("specialty")
    rows = []
    for name, page in pages.items():
        group, clusters = results.groups[name], results.tables[name].clusters
        rows.append(
            {
                **overview.loc[name, ["silhouette", "ari"]],
                "name": name,
                "page": page,
                "verdict": group.verdict,
                "clusters": group.leading.n_clusters,
                "largest": clusters["name"][0],
                "count": len(group.labels),
                "patients": privacy.take(results.clustering.members(name)).n_patients,
                "smallest": min(clusters["count"]),
                "biggest": max(clusters["count"]),
            }
        )
    return privacy.clear(pd.DataFrame(rows, columns=_SHOWN))


def _skipped(results: Results) -> Cleared:
    clustering, privacy, rows = results.clustering, results.records.privacy, []
    for name, group in clustering.groups.items():
        if isinstance(group, Skipped):
            own = clustering.rows["visit"].to_numpy()[clustering.places[name]]
            rows.append((name, group.cause, group.needed, len(own), privacy.take(own).n_patients))
    return privacy.clear(pd.DataFrame(rows, columns=_SKIPPED))


def _fates(results: Results) -> Cleared:
    summary, entries = results.extracted.summary, results.clustering.rows
    counts = {
        "rows": summary.rows,
        "merged": summary.merged_rows,
        "repeated": len(entries) - len(results.extracted.visits),
        "entries": len(entries),
        **entries["excluded"].replace("", "clustered").value_counts(),
    }
    rows = [(fate, count) for fate, count in counts.items() if count]
    return impersonal(pd.DataFrame(rows, columns=["fate", "count"]), labels=("fate",))
