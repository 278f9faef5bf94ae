"""The command that clusters diseases."""

from pathlib import Path
from typing import Annotated, Any

import typer

import notes2clusters
from notes2clusters.cli.options import READING, Output, command
from notes2clusters.cli.printing import progress_bars


@command(
    READING,
    (
        "vectors codes code_system pairs groups embedding sequences "
        "dimension min_age censor_date neighbours engine"
    ),
)
def diseases(
    output: Output,
    events: Annotated[
        list[Path] | None,
        typer.Argument(metavar="EVENTS...", help="Tables of patient, date and code."),
    ] = None,
    **settings: Any,
) -> None:
    """Cluster diseases by patients' code sequences."""
    with progress_bars():
        results = notes2clusters.diseases(events or None, output, **settings)
    for name, count in results.metrics.get("input", {}).items():
        if count:
            print(f"{name.replace('_', ' ').capitalize()}: {count:,}")
    print(
        f"{len(results.partitions):,} diseases, in {', '.join(results.partitions.columns[1:])} clusters."
    )
    print(f"Partitions: {output / 'partitions.csv'}")
    print(f"Report: {output / 'report' / 'index.html'}")
