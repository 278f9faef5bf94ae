"""What the point figures share: bare axes, and labels that keep out of each other's way."""

from collections.abc import Sequence

from notes2clusters.report.colours import INK, MUTED
from notes2clusters.report.figure import Json, axis, plain

_LETTER, _LINE = 6.6, 15
# Where a label may go, in its own widths and heights from its point; the nearest first.
_PLACES = [
    (side * (0.5 + 0.1 * ring), row * (1 + ring * 0.9))
    for ring in range(5)
    for side, row in (
        (0, -1),
        (0, 1),
        (1.3, 0),
        (-1.3, 0),
        (1, -0.9),
        (-1, -0.9),
        (1, 0.9),
        (-1, 0.9),
    )
]


def padded(values: Sequence[float]) -> list[float]:
    """An axis range with room for labels at its ends."""
    low, high = min(values), max(values)
    margin = 0.13 * (high - low) or 1
    return [low - margin, high + margin]


def bare_axis(values: Sequence[float]) -> Json:
    """An axis whose numbers mean nothing, as in t-SNE."""
    return axis(visible=False, range=padded(values), fixedrange=False)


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
                    | {"arrowcolor": MUTED if rank >= 8 else "rgba(0,0,0,0)"}
                )
                break
    return annotations
