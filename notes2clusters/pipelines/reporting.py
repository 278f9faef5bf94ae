"""Write a run's report, and the analyst's files beside it."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from notes2clusters.clustering import GroupClustering
from notes2clusters.parallel import distribute, one_thread_if
from notes2clusters.pipelines.index_tables import index_tables
from notes2clusters.pipelines.records import doctor_key
from notes2clusters.pipelines.results import Results
from notes2clusters.profiles import overview
from notes2clusters.profiles.analogies import analogy_profile
from notes2clusters.profiles.analyst import analyst_tables
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.clusters import ClusterTables
from notes2clusters.profiles.records import Records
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
    language, report = results.extracted.extractor.language, folder / "report"
    site = Site(language, settings.min_patients, results.extracted.is_synthetic)
    terms = overview.supported_terms(records)
    profile = analogy_profile(
        results.validation, results.embedding.embedder.sections_, terms, records, settings.seed
    )
    write_files(report, pages.analogy_page(site, profile))
    if results.clustered is None:
        write_files(report, pages.analogy_page(site, profile, "index"))
        return

    names = pages.page_names(name for name, own in results.tables.items() if len(own.clusters))
    specialties = [
        _Specialty(name, names.get(name), *results.specialty(name), tables)
        for name, tables in results.tables.items()
    ]
    written = distribute(_specialty_files, specialties, site, settings.seed, label="Report")
    index = index_tables(results, names)
    index["phrases"], index["labels"] = overview.term_tables(terms, records)
    codes = overview.code_map(records, results.code_names, settings.seed)
    files = {name: content for own, _ in written for name, content in own.items()}
    write_files(report, files | pages.index_page(site, codes, **index))
    _write_workbook(results, index["specialties"], report / "tables.xlsx")
    lists = {name: own for name, (_, own) in zip(results.tables, written, strict=True)}
    _write_lists(lists, doctor_key(results.extracted), folder / "analyst")


class _Specialty(NamedTuple):
    """One with too few patients to show any cluster has no `page`."""

    name: str
    page: str | None
    records: Records
    group: GroupClustering
    tables: ClusterTables


def _specialty_files(
    specialty: _Specialty, site: Site, seed: int
) -> tuple[dict[str, bytes], dict[str, pd.DataFrame]]:
    """Its page in each language, and its part of the analyst's lists."""
    name, page, records, group, tables = specialty
    files = {}
    with one_thread_if(records.are_few):
        if page:
            profile = specialty_profile(name, records, group, tables, seed)
            files = pages.specialty_page(site, page, profile)
        return files, analyst_tables(records, group.labels)


def _write_workbook(results: Results, specialties: Cleared, path: Path) -> None:
    headers = {"name": "specialty", "count": "visits"}
    sheets = {"overview": specialties.frame.drop(columns="page").rename(columns=headers)}
    for name in ("profiles", "concepts", "diagnoses", "recommendations"):
        sheets[name] = getattr(results, name)
    write_workbook(sheets, path)


def _write_lists(
    lists: dict[str, dict[str, pd.DataFrame]], doctors: pd.DataFrame, folder: Path
) -> None:
    write_table(doctors, folder / "doctors.csv", bom=True)
    for kind in next(iter(lists.values()), {}):
        stacked = pd.concat({name: own[kind] for name, own in lists.items()}, names=["specialty"])
        write_table(stacked.reset_index("specialty"), folder / f"{kind}.csv", bom=True)
