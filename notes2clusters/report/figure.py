"""A figure as plain Plotly JSON, and the look that all figures share."""

import html
import textwrap
from dataclasses import dataclass
from typing import Any

from notes2clusters.report.colours import GRID, INK, MUTED

Json = dict[str, Any]


@dataclass(frozen=True)
class View:
    """Plotly traces and layout. `label` names it in the figure's menu, under `group`."""

    data: list[Json]
    layout: Json
    label: str = ""
    group: str = ""


@dataclass(frozen=True)
class Figure:
    """One or more views that the reader switches between; `height` is in pixels."""

    views: list[View]
    height: int = 380


def plain(text: str, width: int = 0) -> str:
    """Make `text` safe in a Plotly label, where markup is live; wrap it at `width` if given."""
    lines = textwrap.wrap(text, width) if width else [text]
    return "<br>".join(html.escape(line, quote=False) for line in lines)


def shortened(text: str, length: int) -> str:
    """At most `length` characters, with an ellipsis where some are cut."""
    return text if len(text) <= length else text[: length - 1].rstrip(" ,") + "…"


def axis(title: str = "", **options: Any) -> Json:
    return {
        "title": {"text": plain(title), "standoff": 8, "font": {"size": 12, "color": MUTED}},
        "tickfont": {"size": 11, "color": MUTED},
        "gridcolor": GRID,
        "zeroline": False,
        "automargin": True,
        "fixedrange": True,
        **options,
    }


def layout(**options: Any) -> Json:
    return {
        "font": {"family": "system-ui, Segoe UI, Arial, sans-serif", "size": 12, "color": INK},
        "margin": {"l": 12, "r": 12, "t": 12, "b": 12},
        "paper_bgcolor": "#fff",
        "plot_bgcolor": "#fff",
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#fff", "bordercolor": MUTED, "font": {"color": INK}},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        **options,
    }
