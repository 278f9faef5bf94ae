"""The commands that make and use a run on visits."""

from pathlib import Path
from typing import Annotated, Any

import typer

import notes2clusters
from notes2clusters.cli.options import (
    CLUSTERING,
    EMBEDDING,
    READING,
    REPORT,
    TERMS,
    VALIDATION,
    Exports,
    Folder,
    Output,
    OutputFile,
    command,
    resolved,
)
from notes2clusters.cli.printing import print_check, print_summary, print_validation, progress_bars
from notes2clusters.errors import UserError

Report = Annotated[bool, typer.Option(help="Write the report.")]


@command("language", TERMS, EMBEDDING, CLUSTERING)
def demo(
    output: Output,
    visits: Annotated[int, typer.Option(help="How many visits to invent.")] = 3000,
    report: Report = True,
    **settings: Any,
) -> None:
    """Write a synthetic export to DIR/export.csv, and run on it."""
    from notes2clusters.demo import write_export

    given = resolved(settings)
    export = write_export(output, visits, given.language, given.seed)
    print(f"Synthetic export, of no real patient: {export}")
    run(exports=[export], output=output, report=report, **settings)


@command(READING)
def check(exports: Exports, **settings: Any) -> None:
    """Say what is recognised in an export, and what would be excluded."""
    print_check(notes2clusters.check(exports, **settings))


@command(READING, TERMS, EMBEDDING, VALIDATION, CLUSTERING, REPORT)
def run(exports: Exports, output: Output, report: Report = True, **settings: Any) -> None:
    """Go from a raw export to a report for each specialty."""
    with progress_bars():
        results = notes2clusters.run(exports, output, report=report, **settings)
    print_summary(results)


@command(READING, TERMS)
def extract(exports: Exports, output: Output, **settings: Any) -> None:
    """Stage 1: read an export and find its concepts."""
    with progress_bars():
        results = notes2clusters.extract(exports, output, **settings)
    print_summary(results)


@command("language", EMBEDDING)
def embed(folder: Folder, **settings: Any) -> None:
    """Stage 2: learn concept and visit vectors."""
    _resume(folder, "embed", settings)


@command("language", VALIDATION)
def validate(folder: Folder, **settings: Any) -> None:
    """Check the vectors by analogies, in dimensions from 10 to 200."""
    print_validation(_resume(folder, "validate", settings).validation)
    print(f"Analogy report: {folder / 'report' / 'analogies.html'}")


@command("language preset", CLUSTERING)
def cluster(folder: Folder, **settings: Any) -> None:
    """Stage 3: cluster each specialty."""
    _resume(folder, "cluster", settings)


@command("language method", REPORT)
def report(folder: Folder, **settings: Any) -> None:
    """Stage 4: write the report."""
    _resume(folder, "report", settings)


@command(READING, "method")
def assign(folder: Folder, exports: Exports, output: OutputFile, **settings: Any) -> None:
    """Place new visits in a run's clusters, without refitting."""
    from notes2clusters.parallel import workers
    from notes2clusters.tables import write_table

    inputs = [own for own in (*exports, folder / "clusters.csv") if own.exists()]
    if output.exists() and any(map(output.samefile, inputs)):
        raise UserError(f"{output} is an input, so it is left as it is. Give -o another file.")
    given = resolved(settings)
    results = notes2clusters.load(folder)
    if "language" in given.model_fields_set and given.language != results.settings.language:
        raise UserError(
            f"{folder} was fitted on the language {results.settings.language}. Leave --language out."
        )
    with progress_bars(), workers(given.jobs, given.scheduler):
        placed = results.assign(
            exports, **given.model_dump(include={"method", "columns", "encoding", "date_order"})
        )
    write_table(placed, output)
    print(f"Placed {placed['cluster'].count():,} of {len(placed):,} rows: {output}")


def _resume(folder: Path, stage: str, settings: dict[str, Any]) -> Any:
    with progress_bars():
        results = notes2clusters.resume(folder, stage, **settings)
    print_summary(results)
    return results
