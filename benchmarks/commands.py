"""Every command beside its Python counterpart, by the size and the language of the export.

The exports are synthetic: spliced from real text, or the demo's. `assign` places up to 10,000 new
visits, and `annotate` reads 100 lines. A command's time includes starting Python and importing; a
function's is that of the call, in a process that has made every call before on a tiny export.
"""

import multiprocessing
import os
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import notes2clusters
from benchmarks import corpora, harness

STAGES = ("embed", "cluster", "report", "validate")
MOST_NEW_VISITS = 10_000


class Inputs(NamedTuple):
    language: str
    export: Path
    new: Path
    lines: Path


def write_inputs(data: Path, text: str, language: str, n_visits: int, folder: Path) -> Inputs:
    folder.mkdir()
    inputs = Inputs(language, folder / "export.csv", folder / "new.csv", folder / "lines.txt")
    corpora.write_export(data, language, n_visits, inputs.export, text)
    new = corpora.visits(data, language, min(n_visits, MOST_NEW_VISITS), seed=7, text=text)
    new.to_csv(inputs.new, index=False)
    inputs.lines.write_text("\n".join(new["interview"][:100]), encoding="utf-8")
    return inputs


def command_seconds(inputs: Inputs, folder: Path, *, cold: bool = False) -> dict[str, float]:
    """With `cold`, each command starts with nothing compiled."""
    run, export, language = folder / "stages", inputs.export, ["--language", inputs.language]
    commands = {
        "run": [export, "-o", folder / "whole", *language],
        "check": [export, *language],
        "terms": [export, "-o", folder / "terms.csv", *language],
        "extract": [export, "-o", run, *language],
        **{stage: [run] for stage in STAGES},
        "assign": [run, inputs.new, "-o", folder / "placed.csv"],
        "annotate": [inputs.lines, "--run", run],
    }
    seconds = {}
    for name, arguments in commands.items():
        environment = os.environ | ({"NUMBA_CACHE_DIR": str(folder / name)} if cold else {})
        seconds[name] = harness.measured_command([name, *arguments], environment)[0]
    shutil.rmtree(folder)
    return seconds


def function_seconds(inputs: Inputs, folder: Path) -> dict[str, float]:
    run, lines = folder / "stages", inputs.lines.read_text(encoding="utf-8").splitlines()
    export = {"source": inputs.export, "language": inputs.language}
    calls = {
        "run": partial(notes2clusters.run, **export, output=folder / "whole"),
        "check": partial(notes2clusters.check, **export),
        "terms": partial(notes2clusters.terms, **export, output=folder / "terms.csv"),
        "extract": partial(notes2clusters.extract, **export, output=run),
        **{stage: partial(notes2clusters.resume, run, stage) for stage in STAGES},
        "assign": lambda: notes2clusters.load(run).assign(inputs.new),
        "annotate": partial(notes2clusters.annotate, lines, run),
    }
    seconds = {name: harness.timed(call)[1] for name, call in calls.items()}
    shutil.rmtree(folder)
    return seconds


def warm_function_seconds(tiny: Inputs, inputs: Inputs, folder: Path) -> dict[str, float]:
    """In a process of its own, so that no export profits from the words of an earlier one."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(function_seconds, tiny, folder).result()
        return process.submit(function_seconds, inputs, folder).result()


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--visits", type=int, nargs="+", default=[500, 10_000, 100_000])
    parser.add_argument("--languages", nargs="+", default=["pl", "en"])
    parser.add_argument("--text", choices=corpora.TEXTS, default="spliced")
    parser.add_argument("--ways", nargs="+", default=["command", "Python"], help="also: cold")
    arguments, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name:
        folder, output = Path(name), Path(name) / "output"
        for language in arguments.languages:
            tiny = write_inputs(arguments.data, "demo", language, 100, folder / language)
            harness.measured_command(["run", tiny.export, "-o", output, "--language", language])
            shutil.rmtree(output)
            for n_visits in arguments.visits:
                inputs = write_inputs(
                    arguments.data, arguments.text, language, n_visits, folder / "in"
                )
                ways = {
                    "command": partial(command_seconds, inputs, output),
                    "cold": partial(command_seconds, inputs, output, cold=True),
                    "Python": partial(warm_function_seconds, tiny, inputs, output),
                }
                for way in arguments.ways:
                    rows.append({"language": language, "visits": f"{n_visits:,}", "way": way})
                    rows[-1] |= ways[way]()
                    print(rows[-1], file=sys.stderr)  # a large export takes many minutes
                shutil.rmtree(folder / "in")
    harness.print_table(rows)


if __name__ == "__main__":
    main()
