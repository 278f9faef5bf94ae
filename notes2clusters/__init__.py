"""Clustering reports per specialty from a clinic's free-text visit notes."""

import importlib
from typing import TYPE_CHECKING, Any

from notes2clusters.errors import UserError

if TYPE_CHECKING:
    from notes2clusters.pipelines.annotating import annotate
    from notes2clusters.pipelines.checking import check
    from notes2clusters.pipelines.diseases import diseases
    from notes2clusters.pipelines.results import Results
    from notes2clusters.pipelines.review_sheet import terms
    from notes2clusters.pipelines.runs import extract, load, resume, run

__all__ = [
    "Results",
    "UserError",
    "annotate",
    "check",
    "diseases",
    "extract",
    "load",
    "resume",
    "run",
    "terms",
]

# The module of `pipelines` that holds each name; the others are in `runs`.
_HOMES = {
    "Results": "results",
    "annotate": "annotating",
    "check": "checking",
    "diseases": "diseases",
    "terms": "review_sheet",
}
_PACKAGES = ("clustering", "demo", "embedding", "terminology")


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` does not wait for the numerical libraries."""
    if name in _PACKAGES:
        return importlib.import_module(f"{__name__}.{name}")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = importlib.import_module(f"{__name__}.pipelines.{_HOMES.get(name, 'runs')}")
    return getattr(home, name)
