"""Line figures: the elbow, silhouettes, the dendrogram, the sweep and the scree plot."""

from notes2clusters.profiles.cleared import Cleared
from notes2clusters.report.colours import ACCENT, CONTRAST, INK, MUTED, colour
from notes2clusters.report.figure import Figure, Json, View, axis, layout, plain
from notes2clusters.report.wording import Wording


def _curve(x: list[float], y: list[float], name: str, tint: str, **extra: object) -> Json:
    return {
        "x": x,
        "y": [round(value, 4) for value in y],
        "name": plain(name),
        "mode": "lines+markers",
        "line": {"color": tint},
        **extra,
    }


def elbow_figure(elbow: Cleared, words: Wording) -> Figure:
    """Inertia or silhouette by k, with each method's elbow enlarged."""
    views = []
    for measure in ("inertia", "silhouette"):
        data = []
        for method, tint in (("ward", ACCENT), ("kmeans", CONTRAST)):
            rows = elbow.where(method=method)
            marker = {"size": [13 if row.chosen else 5 for row in rows]}
            data.append(
                _curve(
                    [row.k for row in rows],
                    [getattr(row, measure) for row in rows],
                    words(f"method.{method}"),
                    tint,
                    marker=marker,
                )
            )
        frame = layout(
            xaxis=axis(words("scan.clusters"), dtick=1), yaxis=axis(words(f"figure.{measure}"))
        )
        views.append(View(data, frame, words(f"figure.{measure}")))
    return Figure(views)


def silhouette_figure(silhouettes: Cleared, words: Wording) -> Figure | None:
    """Each cluster's silhouettes, from its best-fitting visits to its worst."""
    clusters, data = list(dict.fromkeys(silhouettes["cluster"])), []
    for place, cluster in enumerate(clusters):
        values = [round(row.value, 3) for row in silhouettes.where(cluster=cluster)]
        steps = [place - 0.42 + 0.84 * at / (len(values) - 1) for at in range(len(values))]
        outline = {"x": [steps[0], *steps, steps[-1]], "y": [0, *values, 0], "line": {"width": 0}}
        data.append(
            outline
            | {"mode": "lines", "fill": "toself", "fillcolor": colour(cluster), "hoverinfo": "skip"}
        )
    ticks = {
        "tickvals": list(range(len(clusters))),
        "ticktext": [str(cluster + 1) for cluster in clusters],
    }
    frame = layout(
        xaxis=axis(words("table.cluster"), showgrid=False, **ticks),
        yaxis=axis(words("figure.silhouette"), zeroline=True),
        showlegend=False,
    )
    return Figure([View(data, frame)]) if data else None


def tree_figure(tree: Cleared, cut_height: float, words: Wording) -> Figure:
    """The top of Ward's tree, with the height at which it is cut."""
    data = [
        {
            "x": [x for row in rows for x in (row.left, row.left, row.right, row.right, None)],
            "y": [
                y for row in rows for y in (row.left_foot, row.top, row.top, row.right_foot, None)
            ],
            "mode": "lines",
            "line": {"color": colour(cluster) if cluster >= 0 else MUTED, "width": 1.6},
            "hoverinfo": "skip",
        }
        for cluster in set(tree["cluster"])
        for rows in [tree.where(cluster=cluster)]
    ]
    cut = {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": cut_height,
        "y1": cut_height,
        "line": {"color": INK, "width": 1, "dash": "dot"},
    }
    frame = layout(
        xaxis=axis(visible=False),
        yaxis=axis(words("figure.height"), rangemode="tozero"),
        shapes=[cut],
        showlegend=False,
    )
    return Figure([View(data, frame)], height=420)


def sweep_figure(sweep: Cleared | None, words: Wording) -> Figure | None:
    """Mean accuracy by dimension, for each section that has questions."""
    views = []
    for section in dict.fromkeys(sweep["section"] if sweep else []):
        if rows := [row for row in sweep or [] if row.section == section and row.questions]:
            data = [
                _curve(
                    [row.dimension for row in rows],
                    [getattr(row, f"accuracy_{k}") for row in rows],
                    words("analogy.at", n=k),
                    tint,
                )
                for k, tint in ((1, INK), (3, ACCENT), (5, CONTRAST))
            ]
            frame = layout(
                xaxis=axis(words("analogy.dimension")),
                yaxis=axis(words("analogy.accuracy"), rangemode="tozero"),
            )
            views.append(View(data, frame, words(f"section.{section}")))
    return Figure(views) if views else None


def scree_figure(scree: Cleared | None, words: Wording) -> Figure | None:
    """The share of inertia on each axis of MCA."""
    if not scree:
        return None
    bars = {
        "type": "bar",
        "x": scree["axis"],
        "y": scree["share"],
        "marker": {"color": ACCENT},
        "hoverinfo": "x+y",
    }
    frame = layout(
        xaxis=axis(words("analogy.dimension")),
        yaxis=axis(words("diseases.inertia"), tickformat=".1%"),
    )
    return Figure([View([bars], frame)], height=320)
