"""The t-SNE map of a specialty's visits."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from notes2clusters.profiles.specialty import SpecialtyProfile
from notes2clusters.report.figure import Figure, Json, View, plain, shortened
from notes2clusters.report.scatter import (
    markers,
    plane,
)
from notes2clusters.report.wording import Wording


def visit_map(profile: SpecialtyProfile, words: Wording) -> Figure | None:
    """The t-SNE map, with a view for each method, scale, and for diagnoses and doctors."""
    points, tables = profile.points, profile.tables
    if not len(points):
        return None
    size = 5 if len(points) > 1000 else 8
    names = {row.cluster: row.name for row in tables.clusters}
    diagnoses = {row.label: words.name_of(row) for row in tables.diagnoses}

    def view(column: str, label: str, group: str, describe: Callable[[Any], str]) -> View:
        counts: Counter[Any] = Counter(points[column])
        is_cluster = column not in ("diagnosis", "doctor")
        shown = sorted(
            (value for value in counts if value not in (-1, "")),
            key=lambda v: v if is_cluster else (-counts[v], v),
        )
        traces, marks = [], []
        pooled = [(-1, value) for value in counts if value not in shown]
        for rank, value in [*pooled, *enumerate(shown)]:
            rows = points.where(**{column: value})
            name = shortened(describe(value), 38) if rank >= 0 else words("map.other")
            hover = {
                "hoverinfo": "text",
                "text": plain(name),
                "legendrank": rank if rank >= 0 else 2000,
            }
            traces.append(markers(rows, value if is_cluster else rank, name, size, **hover))
            if is_cluster and rank >= 0:
                marks.append(_number_over(rows, value))
        return View(traces, plane(points["x"], points["y"], annotations=marks), label, group)

    def named(cluster: int) -> str:
        return f"{cluster + 1}. {names.get(cluster, '')}"

    def diagnosis(code: str) -> str:
        return f"{code} {diagnoses.get(code, '')}"

    def numbered(cluster: int) -> str:
        return words("card.cluster", n=cluster + 1)

    colours, methods = words("map.colour"), words("map.methods")
    views = [view(profile.method, words("map.by_cluster"), colours, named)]
    for column, describe in (("diagnosis", diagnosis), ("doctor", str)):
        if any(points[column]):
            views.append(view(column, words(f"map.by_{column}"), colours, describe))
    views += [
        view(m, words(f"method.{m}"), methods, numbered)
        for m in profile.methods["method"]
        if m != profile.method
    ]
    views += [
        view(f"level_{level}", words("sankey.level", n=count), words("map.scales"), numbered)
        for level, count in enumerate(profile.scale_counts)
    ]
    return Figure(views, height=580)


def _number_over(points: Sequence[Any], cluster: int) -> Json:
    return {
        "x": median(point.x for point in points),
        "y": median(point.y for point in points),
        "text": f"<b>{cluster + 1}</b>",
        "showarrow": False,
        "bgcolor": "rgba(255,255,255,.8)",
    }
