"""Each page of a report: its template and its figures."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from notes2clusters.profiles.analogies import AnalogyProfile
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.specialty import SpecialtyProfile
from notes2clusters.report import curves, maps, scale_figures
from notes2clusters.report.correspondence_plot import correspondence_figure
from notes2clusters.report.figure import Figure, shortened
from notes2clusters.report.site import Site
from notes2clusters.report.visit_map import visit_map
from notes2clusters.report.wording import Wording


def page_names(specialties: Iterable[str]) -> dict[str, str]:
    """A distinct file name for each specialty, of letters, digits and hyphens alone."""
    names: dict[str, str] = {}
    for specialty in specialties:
        plain = (
            unicodedata.normalize("NFKD", specialty.lower().replace("ł", "l"))
            .encode("ascii", "ignore")
            .decode()
        )
        name = "-".join(["specialty", *re.findall(r"[a-z0-9]+", plain[:50])])
        while name in names.values():
            name += f"-{len(names)}"
        names[specialty] = name
    return names


def specialty_page(site: Site, page: str, profile: SpecialtyProfile) -> dict[str, bytes]:
    """One specialty's page, in each language."""
    names = (
        {row.cluster: row.name for row in profile.tables.clusters}
        if profile.method == "mmcd"
        else {}
    )

    def node(level: int, cluster: int) -> str:
        name = names.get(cluster, "") if level == profile.leading_level else ""
        return _node_label(cluster, name, len(profile.scale_counts))

    def figures(words: Wording) -> dict[str, Figure | None]:
        titles = [words("sankey.level", n=count) for count in profile.scale_counts]
        return {
            "map": visit_map(profile, words),
            "diagnoses": correspondence_figure(profile.by_diagnosis, words),
            "doctors": correspondence_figure(profile.by_doctor, words),
            "elbow": curves.elbow_figure(profile.elbow, words),
            "silhouettes": curves.silhouette_figure(profile.silhouettes, words),
            "scan": scale_figures.scan_figure(profile.scan, words),
            "tree": curves.tree_figure(profile.tree, profile.cut_height, words),
            "sankey": scale_figures.sankey_figure(
                profile.flows, titles, profile.leading_level, node
            ),
        }

    return site.render(page, "specialty.html", figures, p=profile)


def index_page(site: Site, codes: Cleared, **content: Any) -> dict[str, bytes]:
    """The overview of all specialties."""
    return site.render(
        "index", "index.html", lambda words: {"codes": maps.code_figure(codes, words)}, **content
    )


def analogy_page(site: Site, profile: AnalogyProfile, page: str = "analogies") -> dict[str, bytes]:
    """The check of the concept vectors."""
    categories = list(dict.fromkeys(profile.pairs["category"]))

    def figures(words: Wording) -> dict[str, Figure | None]:
        panels = {
            f"pairs-{at}": maps.pair_figure(profile.pairs, name, words)
            for at, name in enumerate(categories)
        }
        return panels | {
            "sweep": curves.sweep_figure(profile.sweep, words),
            "concepts": maps.concept_figure(profile.concepts, words),
        }

    return site.render(page, "analogies.html", figures, p=profile, categories=categories)


def disease_page(site: Site, tables: Mapping[str, Cleared], **content: Any) -> dict[str, bytes]:
    """The report on diseases."""
    counts = tables["comparison"]["clusters"][::3]

    def figures(words: Wording) -> dict[str, Figure | None]:
        def node(level: int, cluster: int) -> str:
            first = tables["diseases"].rows[
                tables["members"].where(level=level, cluster=cluster)[0].disease
            ]
            return _node_label(cluster, words.name_of(first), len(counts))

        titles = [words("sankey.level", n=count) for count in counts]
        return {
            "scan": scale_figures.scan_figure(tables["scan"], words),
            "sankey": scale_figures.sankey_figure(tables["flows"], titles, 0, node),
            "scree": curves.scree_figure(tables.get("scree"), words),
        }

    return site.render("index", "diseases.html", figures, tables=tables, counts=counts, **content)


def _node_label(cluster: int, name: str, n_columns: int) -> str:
    """A cluster's number, and as much of its name as fits before the Sankey diagram's next column."""
    return (
        f"{cluster + 1}. {shortened(name, min(30, 110 // n_columns))}" if name else str(cluster + 1)
    )
