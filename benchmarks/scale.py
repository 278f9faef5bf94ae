"""Whole runs from the command line, beside the time that spaCy and Morfeusz need to lemmatise.

The exports are synthetic: spliced from real text, so that sentences rarely repeat.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import notes2clusters
from benchmarks import corpora, harness, peers

COMMAND = (sys.executable, "-m", "notes2clusters")
WORDS_A_VISIT = 100


def write_export(data: Path, language: str, n_visits: int, path: Path) -> None:
    # In parts, since a child process reports its parent's memory as its own peak if that is higher.
    for start in range(0, n_visits, 50_000):
        part = corpora.spliced_visits(data, language, min(50_000, n_visits - start), seed=start)
        ids = {name: part[name] + f"-{start}" for name in ("visit_id", "patient_id")}
        part.assign(**ids).to_csv(path, index=False, mode="a" if start else "w", header=not start)


def start_up_rows(folder: Path) -> list[dict]:
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    commands = {
        "--help": [*COMMAND, "--help"],
        "demo, nothing compiled": [*COMMAND, "demo", "-o", folder / "cold"],
        "demo, compiled": [*COMMAND, "demo", "-o", folder / "warm"],
    }
    return [
        {"command": name, "seconds": harness.measured_process(own, fresh)[0]}
        for name, own in commands.items()
    ]


def stage_row(export: Path, language: str, folder: Path) -> dict:
    run, options = folder / "stages", ["--language", language]
    commands = {
        "check": ["check", export, *options],
        "terms": ["terms", export, "-o", folder / f"{export.stem}-terms.csv", *options],
        "extract": ["extract", export, "-o", run, *options],
        **{stage: [stage, run] for stage in ("embed", "cluster", "report", "validate")},
        "assign": ["assign", run, export, "-o", folder / "placed.csv"],
    }
    seconds = {
        name: harness.measured_process([*COMMAND, *own])[0] for name, own in commands.items()
    }
    shutil.rmtree(run)
    return {"export": export.stem, **seconds}


def one_visit_ms(run: Path, data: Path, language: str) -> float:
    model, new = notes2clusters.load(run), corpora.spliced_visits(data, language, 41, seed=7)
    times = [
        harness.timed(lambda at=at: model.assign(new[at : at + 1]))[1] for at in range(len(new))
    ]
    return 1000 * float(np.median(times[1:]))


def large_page_row(data: Path, folder: Path) -> dict:
    """From asking Chromium for the page of one large specialty until its map is drawn."""
    from playwright.sync_api import sync_playwright

    write_export(data, "pl", 50_000, folder / "one.csv")
    harness.measured_process(
        [*COMMAND, "run", folder / "one.csv", "-o", folder / "one", "--column", "specialty="]
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def draw() -> None:
            page.goto((folder / "one/report/specialty-all.html").as_uri())
            page.locator("#figure-map").scroll_into_view_if_needed()
            page.locator("#figure-map .point").first.wait_for()

        return {
            "command": "opening a specialty of 50,000 visits",
            "seconds": harness.timed(draw)[1],
        }


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--visits", type=int, nargs="+", default=[500, 10_000, 100_000])
    parser.add_argument("--languages", nargs="+", default=["pl", "en"])
    parser.add_argument(
        "--stages", action="store_true", help="also time the other commands, and a page"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, rows, stages = Path(name), [], []
        harness.print_table(start_up_rows(folder))
        sample = corpora.spliced_visits(arguments.data, "pl", 10_000)["interview"].tolist()
        peer = peers.lemmatiser_words_per_second(sample)
        for language in arguments.languages:
            for n_visits in arguments.visits:
                export, run = (
                    folder / f"{language}-{n_visits}.csv",
                    folder / f"{language}-{n_visits}",
                )
                write_export(arguments.data, language, n_visits, export)
                seconds, memory = harness.measured_process(
                    [*COMMAND, "run", export, "-o", run, "--language", language]
                )
                share = seconds / (n_visits * WORDS_A_VISIT / peer) if language == "pl" else ""
                rows.append(
                    {
                        "export": export.stem,
                        "run, seconds": seconds,
                        "GB": memory,
                        "share of the lemmatiser's time": share,
                    }
                )
                if arguments.stages:
                    stages.append(stage_row(export, language, folder))
        for row in rows:
            language, size = row["export"].split("-")
            row["one visit assigned, ms"] = one_visit_ms(
                folder / row["export"], arguments.data, language
            )
            if int(size) <= 10_000:
                frame = pd.read_csv(folder / f"{row['export']}.csv", dtype=str)
                row["run() in Python, seconds"] = harness.timed(
                    lambda f=frame, own=language: notes2clusters.run(f, language=own)
                )[1]
        print(f"spaCy + Morfeusz: {peer:,.0f} words a second\n")
        harness.print_table(rows)
        if stages:
            harness.print_table(stages)
            harness.print_table([large_page_row(arguments.data, folder)])


if __name__ == "__main__":
    main()
