"""Maps: of visits, of codes, of concepts and of pairs; and correspondence plots."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from notes2clusters.profiles.associations import Association
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.profiles.specialty import SpecialtyProfile
from notes2clusters.report.colours import ACCENT, CONTRAST, INK, MUTED, colour, shape
from notes2clusters.report.figure import Figure, Json, View, axis, layout, plain, shortened
from notes2clusters.report.scatter import bare_axis, padded, spread_labels
from notes2clusters.report.wording import Wording

_WIDE, _HALF = 1050, 470
_SIDE_LEGEND = {"x": 1, "y": 1, "itemsizing": "constant", "font": {"size": 11.5}}


def _points(rows: Sequence[Any], index: int, name: str, size: float, **extra: Any) -> Json:
    marker = {"color": colour(index), "symbol": shape(index), "size": size, "opacity": 0.8}
    return {
        "x": [row.x for row in rows],
        "y": [row.y for row in rows],
        "mode": "markers",
        "marker": marker,
        "name": plain(name),
        **extra,
    }


def _plane(points: Cleared, **options: Any) -> Json:
    return layout(
        xaxis=bare_axis(points["x"]), yaxis=bare_axis(points["y"]), legend=_SIDE_LEGEND, **options
    )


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
            traces.append(_points(rows, value if is_cluster else rank, name, size, **hover))
            if is_cluster and rank >= 0:
                middle = {"x": median(row.x for row in rows), "y": median(row.y for row in rows)}
                marks.append(
                    middle
                    | {
                        "text": f"<b>{value + 1}</b>",
                        "showarrow": False,
                        "bgcolor": "rgba(255,255,255,.8)",
                    }
                )
        return View(traces, _plane(points, annotations=marks), label, group)

    def numbered(cluster: int) -> str:
        return words("card.cluster", n=cluster + 1)

    colours, methods = words("map.colour"), words("map.methods")
    views = [
        view(
            profile.method,
            words("map.by_cluster"),
            colours,
            lambda c: f"{c + 1}. {names.get(c, '')}",
        )
    ]
    if any(points["diagnosis"]):
        views.append(
            view(
                "diagnosis",
                words("map.by_diagnosis"),
                colours,
                lambda code: f"{code} {diagnoses.get(code, '')}",
            )
        )
    if any(points["doctor"]):
        views.append(view("doctor", words("map.by_doctor"), colours, str))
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


def correspondence_figure(found: Association | None, words: Wording) -> Figure | None:
    """Clusters and values in the plane of the first two axes; on one axis, in two rows."""
    if found is None:
        return None
    is_line = not found.explained[1]
    clusters = [(row.x, 0.5 if is_line else row.y, row.cluster) for row in found.clusters]
    values = [(row.x, -0.2 if is_line else row.y, row.label) for row in found.values]
    x_range = padded([x for x, _, _ in clusters + values])
    y_range = [-1.0, 1.0] if is_line else padded([y for _, y, _ in clusters + values])

    def trace(rows: list[tuple[float, float, Any]], texts: list[str], marker: Json) -> Json:
        coordinates = {"x": [row[0] for row in rows], "y": [row[1] for row in rows]}
        return coordinates | {
            "mode": "markers",
            "marker": marker,
            "text": list(map(plain, texts)),
            "hoverinfo": "text",
        }

    numbers, titles = (
        [cluster for _, _, cluster in clusters],
        [words("card.cluster", n=c + 1) for _, _, c in clusters],
    )
    data = [
        trace(
            clusters,
            titles,
            {"color": list(map(colour, numbers)), "symbol": list(map(shape, numbers)), "size": 15},
        ),
        trace(
            values,
            [label for _, _, label in values],
            {"color": INK, "symbol": "x-thin", "size": 6, "line": {"width": 1.3}},
        ),
    ]
    labels = [(x, y, f"#{cluster + 1}") for x, y, cluster in clusters] + values
    axes = [words("figure.axis", n=at + 1, share=share) for at, share in enumerate(found.explained)]
    frame = layout(
        xaxis=axis(axes[0], range=x_range, zeroline=True, zerolinecolor="#c3cad2"),
        yaxis=axis(
            axes[1], range=y_range, zeroline=True, zerolinecolor="#c3cad2", visible=not is_line
        ),
        annotations=spread_labels(labels, x_range, y_range, (_HALF, 370)),
        showlegend=False,
    )
    return Figure([View(data, frame)], height=440)


def code_figure(codes: Cleared, words: Wording) -> Figure | None:
    """Codes coloured by their first letter, and sized by their visits."""
    if len(codes) < 3:
        return None
    largest, data = max(codes["count"]), []
    for index, letter in enumerate(sorted({label[0] for label in codes["label"]})):
        rows = [row for row in codes if row.label[0] == letter]
        hover = [plain(f"{row.label} {words.name_of(row)}", 50) for row in rows]
        data.append(_points(rows, index, letter, 0, text=hover, hoverinfo="text"))
        data[-1]["marker"]["size"] = [7 + 18 * (row.count / largest) ** 0.5 for row in rows]
    frame = _plane(codes)
    labels = [
        (row.x, row.y, row.label + f" {shortened(words.name_of(row), 26)}" * (len(codes) <= 30))
        for row in codes
    ]
    frame["annotations"] = spread_labels(
        labels, frame["xaxis"]["range"], frame["yaxis"]["range"], (_WIDE, 490)
    )
    return Figure([View(data, frame)], height=520)


def concept_figure(concepts: Cleared, words: Wording) -> Figure | None:
    """Each section's concepts, coloured by label."""
    views, labels = [], sorted(set(concepts["label"]))
    for section in dict.fromkeys(concepts["section"]):
        own = concepts.where(section=section)
        data = [
            _points(
                rows,
                index,
                words.get(f"label.{label}", label),
                7,
                text=[plain(row.term) for row in rows],
                hoverinfo="text",
            )
            for index, label in enumerate(labels)
            if (rows := concepts.where(section=section, label=label))
        ]
        frame = layout(
            xaxis=bare_axis([row.x for row in own]),
            yaxis=bare_axis([row.y for row in own]),
            legend=_SIDE_LEGEND,
        )
        named = [(row.x, row.y, row.term) for row in own[:45]]
        frame["annotations"] = spread_labels(
            named, frame["xaxis"]["range"], frame["yaxis"]["range"], (_WIDE - 120, 550)
        )
        views.append(View(data, frame, words(f"section.{section}")))
    return Figure(views, height=580) if views else None


def pair_figure(pairs: Cleared, category: str, words: Wording) -> Figure | None:
    """A category's pairs, joined by lines that run parallel where the analogy holds."""
    views = []
    for vectors, section in dict.fromkeys(
        (row.vectors, row.section) for row in pairs.where(category=category)
    ):
        rows = pairs.where(category=category, vectors=vectors, section=section)[:8]
        if len(rows) < 2:
            continue
        x = [value for row in rows for value in (row.x, row.x_to, None)]
        y = [value for row in rows for value in (row.y, row.y_to, None)]
        marker = {"color": [ACCENT, CONTRAST, MUTED] * len(rows), "size": 7}
        data = [
            {
                "x": x,
                "y": y,
                "mode": "lines+markers",
                "line": {"color": "#c3cad2", "width": 1},
                "marker": marker,
                "hoverinfo": "skip",
            }
        ]
        labels = list(
            dict.fromkeys(
                end
                for row in rows
                for end in ((row.x, row.y, row.first), (row.x_to, row.y_to, row.second))
            )
        )
        frame = layout(
            xaxis=bare_axis([end[0] for end in labels]),
            yaxis=bare_axis([end[1] for end in labels]),
            showlegend=False,
        )
        frame["annotations"] = spread_labels(
            labels, frame["xaxis"]["range"], frame["yaxis"]["range"], (_HALF, 300)
        )
        views.append(
            View(data, frame, f"{words(f'section.{section}')}: {words(f'analogy.{vectors}')}")
        )
    return Figure(views, height=320) if views else None
