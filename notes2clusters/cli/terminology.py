"""The commands that show what is understood of the text."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import notes2clusters
from notes2clusters.cli.options import READING, TERMS, Exports, OutputFile, command, resolved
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
    with progress_bars():
        sheet = notes2clusters.terms(exports, output, **settings)
    print(f"{len(sheet):,} terms: {output}")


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
    from notes2clusters.tables.files import read_lines

    source = sys.stdin.buffer.read() if file is None or file == Path("-") else file
    lines = read_lines(source, resolved(settings).encoding)
    for line, found in zip(lines, notes2clusters.annotate(lines, run, **settings), strict=True):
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
