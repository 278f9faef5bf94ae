"""Write a run's report, and the analyst's files beside it."""

from pathlib import Path
from typing import Any

import pandas as pd

from notes2clusters import progress
from notes2clusters.clustering import Skipped
from notes2clusters.parallel import thread_map
from notes2clusters.pipelines.results import Results
from notes2clusters.profiles import overview
from notes2clusters.profiles.analyst import analyst_tables
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.privacy import impersonal
from notes2clusters.profiles.specialty import specialty_profile
from notes2clusters.report import pages
from notes2clusters.report.site import Site, write_files
from notes2clusters.tables import write_table, write_workbook


def write_report(results: Results, folder: Path) -> None:
    """Write `folder/report`, which is safe to hand on, and `folder/analyst`, which is not.

    A run without clusters gets the analogy page alone.
    """
    assert results.validation is not None
    settings, records = results.settings, results.records
    site = Site(
        results.extracted.extractor.language, settings.min_patients, results.extracted.is_synthetic
    )
    terms = overview.supported_terms(records)
    profile = overview.analogy_profile(
        results.validation, results.embedding.embedder.sections_, terms, records, settings.seed
    )
    write_files(folder / "report", pages.analogy_page(site, profile))
    if results.clustered is None:
        write_files(folder / "report", pages.analogy_page(site, profile, "index"))
        return

    tables = results.tables
    names = pages.page_names(name for name, own in tables.items() if len(own.clusters))
    with progress.step("Report", len(tables)) as advance:

        def write_page(name: str) -> dict[str, pd.DataFrame]:
            own, group = records.take(results.clustering.members(name)), results.groups[name]
            if name in names:
                described = specialty_profile(name, own, group, tables[name], settings.seed)
                for file, content in pages.specialty_page(site, names[name], described).items():
                    (folder / "report" / file).write_bytes(content)
            advance()
            return analyst_tables(own, group.labels)

        lists = dict(zip(tables, thread_map(write_page, tables), strict=True))

    content = _index_content(results, names)
    content["phrases"], content["labels"] = overview.term_tables(terms, records)
    codes = overview.code_map(records, results.code_names, settings.seed)
    write_files(folder / "report", pages.index_page(site, codes, **content))
    sheets = {
        name: getattr(results, name)
        for name in ("profiles", "concepts", "diagnoses", "recommendations")
    }
    summary = (
        content["specialties"]
        .frame.drop(columns="page")
        .rename(columns={"name": "specialty", "count": "visits"})
    )
    write_workbook({"overview": summary, **sheets}, folder / "report" / "tables.xlsx")

    write_table(results.doctor_key, folder / "analyst" / "doctors.csv", bom=True)
    for kind in next(iter(lists.values()), {}):
        stacked = pd.concat({name: own[kind] for name, own in lists.items()}, names=["specialty"])
        write_table(stacked.reset_index("specialty"), folder / "analyst" / f"{kind}.csv", bom=True)


def _index_content(results: Results, names: dict[str, str]) -> dict[str, Any]:
    clustering, privacy, summary = (
        results.clustering,
        results.records.privacy,
        results.extracted.summary,
    )
    visit, listed = clustering.rows["visit"].to_numpy(), results.overview.set_index("specialty")
    shown, skipped = [], []
    for name, group in clustering.groups.items():
        if isinstance(group, Skipped):
            own = visit[clustering.places[name]]
            skipped.append(
                (name, group.cause, group.needed, len(own), privacy.take(own).n_patients)
            )
        elif name in names:
            clusters, row = results.tables[name].clusters, listed.loc[name]
            patients = privacy.take(clustering.members(name)).n_patients
            sizes = min(clusters["count"]), max(clusters["count"])
            counts = (
                len(group.labels),
                patients,
                row["clusters"],
                *sizes,
                row["silhouette"],
                row["ari"],
            )
            shown.append((name, names[name], group.verdict, clusters["name"][0], *counts))
    columns = "name page verdict largest count patients clusters smallest biggest silhouette ari"
    specialties = privacy.clear(pd.DataFrame(shown, columns=columns.split()))
    named_skips = privacy.clear(
        pd.DataFrame(skipped, columns=["name", "cause", "needed", "count", "patients"])
    )
    is_clustered = (clustering.rows["excluded"] == "").to_numpy()
    n_visits = len(results.extracted.visits)
    totals = {
        "visits": n_visits,
        "patients": privacy.n_patients
        if results.records.has_patients and privacy.n_patients >= privacy.minimum
        else 0,
        "clustered": len(pd.unique(visit[is_clustered])),
        "hidden": len(clustering.groups) - len(specialties) - len(named_skips),
    }
    fates = {
        "rows": summary.rows,
        "merged": summary.merged_rows,
        "repeated": len(visit) - n_visits,
        "entries": len(visit),
    }
    fates |= clustering.rows["excluded"].replace("", "clustered").value_counts().to_dict()
    return {
        "specialties": specialties,
        "skipped": named_skips,
        "totals": totals,
        "method": results.settings.leading_method,
        "fates": _fates(fates),
        "coverage": impersonal(results.extracted.extractor.coverage_, labels=("section",)),
    }


def _fates(counts: dict[str, int]) -> Cleared:
    rows = [(fate, count) for fate, count in counts.items() if count]
    return impersonal(pd.DataFrame(rows, columns=["fate", "count"]), labels=("fate",))
