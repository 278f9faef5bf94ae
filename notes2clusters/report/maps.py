"""Maps of labelled points: codes, concepts and the pairs of an analogy."""

from itertools import chain

from notes2clusters.profiles.cleared import Cleared
from notes2clusters.report.colours import ACCENT, CONTRAST, MUTED
from notes2clusters.report.figure import Figure, View, plain, shortened
from notes2clusters.report.scatter import (
    FULL_WIDTH,
    HALF_WIDTH,
    labelled_plane,
    markers,
)
from notes2clusters.report.wording import Wording


def code_figure(codes: Cleared, words: Wording) -> Figure | None:
    """Codes coloured by their first letter, and sized by their visits."""
    if len(codes) < 3:
        return None
    largest, data = max(codes["count"]), []
    for index, letter in enumerate(sorted({label[0] for label in codes["label"]})):
        rows = [row for row in codes if row.label[0] == letter]
        hover = [plain(f"{row.label} {words.name_of(row)}", 50) for row in rows]
        data.append(markers(rows, index, letter, 0, text=hover, hoverinfo="text"))
        data[-1]["marker"]["size"] = [7 + 18 * (row.count / largest) ** 0.5 for row in rows]
    labels = [
        (row.x, row.y, row.label + f" {shortened(words.name_of(row), 26)}" * (len(codes) <= 30))
        for row in codes
    ]
    return Figure([View(data, labelled_plane(labels, (FULL_WIDTH, 490)))], height=520)


def concept_figure(concepts: Cleared, words: Wording) -> Figure | None:
    """Each section's concepts, coloured by label."""
    views, labels = [], sorted(set(concepts["label"]))
    for section in dict.fromkeys(concepts["section"]):
        own = concepts.where(section=section)
        data = [
            markers(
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
        named = [(row.x, row.y, row.term) for row in own]
        frame = labelled_plane(named, (FULL_WIDTH - 120, 550), most=45)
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
        ends = [((row.x, row.y, row.first), (row.x_to, row.y_to, row.second)) for row in rows]
        labels = list(dict.fromkeys(chain.from_iterable(ends)))
        frame = labelled_plane(labels, (HALF_WIDTH, 300), showlegend=False)
        title = f"{words(f'section.{section}')}: {words(f'analogy.{vectors}')}"
        views.append(View(data, frame, title))
    return Figure(views, height=320) if views else None
