"""Clusters beside diagnoses or doctors, by correspondence analysis."""

from typing import Any

from notes2clusters.profiles.associations import Association
from notes2clusters.report.colours import INK, colour, shape
from notes2clusters.report.figure import Figure, Json, View, axis, layout, plain
from notes2clusters.report.scatter import HALF_WIDTH, padded, spread_labels
from notes2clusters.report.wording import Wording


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

    numbers = found.clusters["cluster"]
    titles = [words("card.cluster", n=number + 1) for number in numbers]
    looks = {"color": list(map(colour, numbers)), "symbol": list(map(shape, numbers)), "size": 15}
    crosses = {"color": INK, "symbol": "x-thin", "size": 6, "line": {"width": 1.3}}
    data = [trace(clusters, titles, looks), trace(values, found.values["label"], crosses)]
    labels = [(x, y, f"#{cluster + 1}") for x, y, cluster in clusters] + values
    axes = [words("figure.axis", n=at + 1, share=share) for at, share in enumerate(found.explained)]
    frame = layout(
        xaxis=axis(axes[0], range=x_range, zeroline=True, zerolinecolor="#c3cad2"),
        yaxis=axis(
            axes[1], range=y_range, zeroline=True, zerolinecolor="#c3cad2", visible=not is_line
        ),
        annotations=spread_labels(labels, x_range, y_range, (HALF_WIDTH, 370)),
        showlegend=False,
    )
    return Figure([View(data, frame)], height=440)
