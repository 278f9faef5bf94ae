"""Whole runs from the command line, beside the time that spaCy and Morfeusz need to lemmatise.

The exports are synthetic: spliced from real text, so that sentences rarely repeat.
"""

import os
import shutil
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

import notes2clusters
from benchmarks import corpora, harness, peers

WORDS_A_VISIT = 100


def start_up_rows(folder: Path) -> list[dict]:
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    commands = {
        "--help": ["--help"],
        "demo, nothing compiled": ["demo", "-o", folder / "cold"],
        "demo, compiled": ["demo", "-o", folder / "warm"],
    }
    return [
        {"command": name, "seconds": harness.measured_command(own, fresh)[0]}
        for name, own in commands.items()
    ]


def run_row(data: Path, export: Path, run: Path, n_visits: int, options: list[str]) -> dict:
    """The machine's speed may drift, so the peer is timed before and after, and its best counts."""
    sample = corpora.spliced_visits(data, "pl", 10_000)["interview"].tolist()
    before = peers.lemmatiser_words_per_second(sample)
    seconds, memory = harness.measured_command(["run", export, "-o", run, *options])
    rate = max(before, peers.lemmatiser_words_per_second(sample))
    peer_seconds = n_visits * WORDS_A_VISIT / rate
    return {
        "seconds": seconds,
        "GB": memory,
        "lemmatiser, seconds": peer_seconds,
        "share": seconds / peer_seconds,
    }


def one_visit_ms(data: Path, run: Path) -> dict[str, float]:
    """The first call also loads the dictionary and builds the indexes."""
    model, new = notes2clusters.load(run), corpora.spliced_visits(data, "pl", 101, seed=7)
    visits = [new[at : at + 1] for at in range(len(new))]
    first, *rest = (1000 * harness.timed(partial(model.assign, own))[1] for own in visits)
    return {"first assign, ms": first, "median of 100 more": float(np.median(rest))}


def large_page_row(data: Path, folder: Path) -> dict:
    """From asking Chromium for the page of one large specialty until its map is drawn."""
    from playwright.sync_api import sync_playwright

    corpora.write_export(data, "pl", 50_000, folder / "one.csv")
    harness.measured_command(
        ["run", folder / "one.csv", "-o", folder / "one", "--column", "specialty="]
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
    parser.add_argument("--visits", type=int, nargs="+", default=[100_000])
    parser.add_argument("--texts", nargs="+", choices=("spliced", "notes"), default=["spliced"])
    parser.add_argument("--scheduler", help="a Dask scheduler; GB is then the caller's alone")
    parser.add_argument("--page", action="store_true", help="also time a large page in Chromium")
    arguments = parser.parse_args()
    data, options = arguments.data, ["--scheduler", arguments.scheduler] * bool(arguments.scheduler)
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), {}
        harness.print_table(start_up_rows(folder))
        harness.measured_command(["demo", "-o", folder / "compiling"])
        for n_visits, text in product(arguments.visits, arguments.texts):
            export, run = folder / "export.csv", folder / f"{text}-{n_visits}"
            corpora.write_export(data, "pl", n_visits, export, text)
            rows[run] = {"visits": f"{n_visits:,}", "text": text}
            rows[run] |= run_row(data, export, run, n_visits, options)
        # Loading a run enlarges this process, so it comes after all measurements of memory.
        harness.print_table([row | one_visit_ms(data, run) for run, row in rows.items()])
        if arguments.page:
            harness.print_table([large_page_row(data, folder)])


if __name__ == "__main__":
    main()
