"""What the point figures share: bare axes, and labels that keep out of each other's way."""

from collections.abc import Sequence
from typing import Any

from notes2clusters.report.colours import INK, MUTED, colour, shape
from notes2clusters.report.figure import Json, axis, layout, plain

FULL_WIDTH, HALF_WIDTH = 1050, 470  # of a figure, in pixels
_SIDE_LEGEND = {"x": 1, "y": 1, "itemsizing": "constant", "font": {"size": 11.5}}
_LETTER, _LINE = 6.6, 15
# Where a label may go, in its own widths and heights from its point; the nearest first.
_DIRECTIONS = (0, -1), (0, 1), (1.3, 0), (-1.3, 0), (1, -0.9), (-1, -0.9), (1, 0.9), (-1, 0.9)
_PLACES = [
    (side * (0.5 + 0.1 * ring), row * (1 + ring * 0.9))
    for ring in range(5)
    for side, row in _DIRECTIONS
]


def padded(values: Sequence[float]) -> list[float]:
    """An axis range with room for labels at its ends."""
    low, high = min(values), max(values)
    margin = 0.13 * (high - low) or 1
    return [low - margin, high + margin]


def markers(rows: Sequence[Any], index: int, name: str, size: float, **extra: Any) -> Json:
    """A trace of rows with `x` and `y`, in the look of cluster or series `index`."""
    marker = {"color": colour(index), "symbol": shape(index), "size": size, "opacity": 0.8}
    return {
        "x": [row.x for row in rows],
        "y": [row.y for row in rows],
        "mode": "markers",
        "marker": marker,
        "name": plain(name),
        **extra,
    }


def plane(x: Sequence[float], y: Sequence[float], **options: Any) -> Json:
    """A layout whose axes mean nothing, as in t-SNE."""
    xaxis, yaxis = (axis(visible=False, range=padded(own), fixedrange=False) for own in (x, y))
    return layout(xaxis=xaxis, yaxis=yaxis, legend=_SIDE_LEGEND, **options)


def labelled_plane(
    labels: Sequence[tuple[float, float, str]],
    size: tuple[int, int],
    most: int | None = None,
    **options: Any,
) -> Json:
    """A `plane` around points `(x, y, text)`, of which the first `most` are labelled."""
    x, y, _ = zip(*labels, strict=True)
    return plane(
        x, y, annotations=spread_labels(labels[:most], padded(x), padded(y), size), **options
    )


def spread_labels(
    labels: Sequence[tuple[float, float, str]],
    x_range: list[float],
    y_range: list[float],
    size: tuple[int, int],
) -> list[Json]:
    """Annotations for `(x, y, text)`, the first preferred. One that finds no room is left to hovering."""
    width, height = size
    taken: list[tuple[float, float, float]] = []
    annotations = []
    for x, y, text in labels:
        left = (x - x_range[0]) / (x_range[1] - x_range[0]) * width
        top = (y_range[1] - y) / (y_range[1] - y_range[0]) * height
        length = _LETTER * len(text) + 6
        for rank, (across, down) in enumerate(_PLACES):
            shift, drop = across * length, down * _LINE
            inside = length / 2 < left + shift < width - length / 2 and 0 < top + drop < height
            if inside and all(
                abs(left + shift - a) > (length + other) / 2 or abs(top + drop - b) > _LINE
                for a, b, other in taken
            ):
                taken.append((left + shift, top + drop, length))
                annotations.append(
                    {"x": x, "y": y, "text": plain(text), "ax": round(shift), "ay": round(drop)}
                    | {
                        "font": {"size": 11, "color": INK},
                        "arrowhead": 0,
                        "arrowwidth": 0.6,
                        "borderpad": 0,
                    }
                    | {"arrowcolor": MUTED if rank >= len(_DIRECTIONS) else "rgba(0,0,0,0)"}
                )
                break
    return annotations
