"""What a run would make of an export, found without analysing its words."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from notes2clusters.exports import (
    CLUSTERED_SECTIONS,
    ExportSummary,
    Source,
    detect_language,
    read_visits,
)
from notes2clusters.parallel import workers
from notes2clusters.settings import Location, Settings


@dataclass(frozen=True)
class Check:
    """`specialties` has each one's `visits`, those `without_text`, and whether it is `too_small`."""

    summary: ExportSummary
    language: str | None
    specialties: pd.DataFrame
    settings: Settings


def check(source: Source, *, config: Location | None = None, **settings: Any) -> Check:
    """Read an export as `run` would, and say what was recognised."""
    resolved = Settings.resolve(config, settings)
    with workers(resolved.jobs, resolved.scheduler):
        export = read_visits(source, resolved.columns, resolved.encoding, resolved.date_order)
    lacks_text = ~export.visits["has_text"].to_numpy()[export.specialties["visit"]]
    table = (
        export.specialties.assign(lacks=lacks_text)
        .groupby("specialty")["lacks"]
        .agg(visits="size", without_text="sum")
    )
    table["too_small"] = table["visits"] - table["without_text"] < resolved.min_visits
    language = detect_language([export.sections[name] for name in CLUSTERED_SECTIONS])
    return Check(
        export.summary,
        language,
        table.sort_values("visits", ascending=False, kind="stable").reset_index(),
        resolved,
    )
