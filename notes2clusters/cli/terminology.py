"""The commands that show what is understood of the text."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from notes2clusters.cli.options import READING, TERMS, Exports, OutputFile, command
from notes2clusters.cli.printing import progress_bars

_COLOURS = {
    "affirmed": "green",
    "negated": "red",
    "uncertain": "yellow",
    "family": "magenta",
    "history": "blue",
}


@command(READING, TERMS)
def terms(exports: Exports, output: OutputFile, **settings: Any) -> None:
    """Write the review sheet. Once edited, give it to --lexicon."""
    from notes2clusters.pipelines.reviewing import write_review_sheet

    with progress_bars():
        count = write_review_sheet(exports, output, **settings)
    print(f"{count:,} terms: {output}")


@command("language encoding", TERMS)
def annotate(
    file: Annotated[
        Path | None, typer.Argument(help="One text a line. Default: standard input.")
    ] = None,
    run: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Use this run's terminology.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    **settings: Any,
) -> None:
    """Show the concepts and statuses found in texts."""
    from notes2clusters.pipelines.reviewing import annotate_lines

    source = sys.stdin.buffer.read() if file in (None, Path("-")) else file
    for line, found in annotate_lines(source, run, **settings):
        if as_json:
            print(json.dumps(found))
        else:
            typer.echo(_coloured(line, found["concepts"]))


def _coloured(line: str, concepts: list[dict[str, Any]]) -> str:
    """Brackets carry the same information where there is no colour."""
    shown, end = "", 0
    for concept in concepts:
        notes = [
            concept["concept"],
            concept["label"],
            concept["status"] * (concept["status"] != "affirmed"),
        ]
        marked = f"[{line[concept['start'] : concept['end']]}: {', '.join(filter(None, notes))}]"
        shown += line[end : concept["start"]] + typer.style(marked, fg=_COLOURS[concept["status"]])
        end = concept["end"]
    return shown + line[end:]
