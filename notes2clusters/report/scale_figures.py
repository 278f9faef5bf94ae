"""The Markov scan, and the Sankey diagram across its robust scales (Beaney et al.)."""

from collections.abc import Callable, Sequence

from notes2clusters.profiles.cleared import Cleared
from notes2clusters.report.colours import ACCENT, CONTRAST, INK, MUTED, colour, translucent
from notes2clusters.report.figure import Figure, Json, View, axis, layout, plain
from notes2clusters.report.wording import Wording


def scan_figure(scan: Cleared, words: Wording) -> Figure:
    """Clusters by scale above, and the two measures of robustness below."""

    def curve(column: str, line: Json, y_axis: str) -> Json:
        return {
            "x": scan["scale"],
            "y": [round(value, 4) for value in scan[column]],
            "yaxis": y_axis,
            "mode": "lines",
            "line": line,
            "name": plain(words(f"scan.{column}")),
            "hoverinfo": "x+y",
        }

    robust = scan.where(selected=True)
    marks = {
        "x": [row.scale for row in robust],
        "y": [row.clusters for row in robust],
        "text": [f"<b>{row.clusters}</b>" if row.leading else str(row.clusters) for row in robust],
        "mode": "markers+text",
        "textposition": "top right",
        "cliponaxis": False,
        "marker": {"color": INK, "size": [13 if row.leading else 7 for row in robust]},
        "name": plain(words("scan.selected")),
        "hoverinfo": "x+y",
    }
    guides = [
        {"type": "line", "x0": row.scale, "x1": row.scale, "yref": "paper", "y0": 0, "y1": 1}
        | {"line": {"color": MUTED, "width": 1, "dash": "dot"}, "layer": "below"}
        for row in robust
    ]
    data = [
        curve("clusters", {"color": INK, "width": 1.5, "shape": "hv"}, "y"),
        marks,
        curve("nvi_tries", {"color": ACCENT}, "y2"),
        curve("block_nvi", {"color": CONTRAST, "dash": "dash"}, "y2"),
    ]
    frame = layout(
        xaxis=axis(words("scan.scale"), type="log", dtick="D2", anchor="y2", hoverformat=".3g"),
        yaxis=axis(words("scan.clusters"), domain=[0.45, 1], rangemode="tozero"),
        yaxis2=axis("NVI", domain=[0, 0.37], rangemode="tozero"),
        shapes=guides,
    )
    return Figure([View(data, frame)], height=420)


def sankey_figure(
    flows: Cleared,
    titles: Sequence[str],
    coloured_level: int = 0,
    describe: Callable[[int, int], str] = lambda level, cluster: str(cluster + 1),
) -> Figure | None:
    """A column of clusters under each of `titles`; None if there are no flows to draw.

    Clusters of `coloured_level` have their own colours; every other takes the colour of the one
    it shares most with. `describe(level, cluster)` labels a node.
    """
    if not len(flows):
        return None
    links = [((row.level, row.source), (row.level + 1, row.target), row.count) for row in flows]
    nodes = sorted({node for source, target, _ in links for node in (source, target)})
    place = {node: at for at, node in enumerate(nodes)}
    tint = {node: node[1] for node in nodes if node[0] == coloured_level}
    outwards = sorted(links, key=lambda link: (abs(link[0][0] + 0.5 - coloured_level), -link[2]))
    for source, target, _ in outwards:
        near, far = (source, target) if source[0] >= coloured_level else (target, source)
        tint.setdefault(far, tint.get(near, -1))
    trace = {
        "type": "sankey",
        "arrangement": "fixed",
        "valueformat": ",d",
        "textfont": {"size": 11, "color": INK},
        "node": {
            "label": [plain(describe(*node)) for node in nodes],
            "color": [colour(tint.get(node, -1)) for node in nodes],
            "line": {"width": 0},
            "thickness": 12,
            "pad": 9,
            "hoverinfo": "none",
        },
        "link": {
            "source": [place[source] for source, _, _ in links],
            "target": [place[target] for _, target, _ in links],
            "value": [count for _, _, count in links],
            "color": [translucent(colour(tint.get(source, -1)), 0.28) for source, _, _ in links],
            "hovertemplate": "%{source.label} → %{target.label}<extra>%{value}</extra>",
        },
    }
    last = len(titles) - 1
    headings = [
        {"text": plain(title), "x": level / last, "y": 1, "xref": "paper", "yref": "paper"}
        | {"showarrow": False, "yanchor": "bottom", "yshift": 6, "font": {"color": MUTED}}
        | {"xanchor": {0: "left", last: "right"}.get(level, "center")}
        for level, title in enumerate(titles)
    ]
    frame = layout(annotations=headings, margin={"l": 12, "r": 12, "t": 34, "b": 16})
    tallest = max(sum(level == other for other, _ in nodes) for level in range(len(titles)))
    return Figure([View([trace], frame)], height=min(max(340, 22 * tallest), 860))
