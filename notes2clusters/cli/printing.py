"""Progress, tables and summaries on the terminal. Users' text is never read as markup."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from notes2clusters.pipelines.checking import Check
    from notes2clusters.pipelines.results import Results


@contextmanager
def progress_bars() -> Iterator[None]:
    from rich.console import Console

    from notes2clusters import progress

    with progress.showing(Console(stderr=True)):
        yield


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text to the left, numbers to the right."""
    cells = [list(headers), *rows]
    shown = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in cells]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    for row in shown:
        aligned = zip(row, widths, cells[-1], strict=True)
        print(
            "  ".join(
                text.rjust(width) if isinstance(last, int) else text.ljust(width)
                for text, width, last in aligned
            ).rstrip()
        )


def print_summary(results: "Results") -> None:
    """What a command left in the folder."""
    assert results.folder is not None
    terms = results.extracted.extractor.terms_
    print(f"{len(results.extracted.visits):,} visits, {int((terms['count'] > 0).sum()):,} terms.")
    if results.clustered is not None:
        columns = ["specialty", "visits", "clustered", "clusters", "verdict"]
        print_table(
            [name.capitalize() for name in columns],
            results.overview[columns].itertuples(index=False),
        )
    for title, name in (
        ("Vectors", "vectors"),
        ("Clusters", "clusters.csv"),
        ("Report", "report/index.html"),
    ):
        if (results.folder / name).exists():
            print(f"{title}: {results.folder / name}")


def print_check(found: "Check") -> None:
    summary = found.summary
    for source in summary.sources:
        details = [
            source.format,
            source.encoding,
            source.delimiter and f"delimiter {source.delimiter!r}",
        ]
        print(f"{source.name}: {', '.join(filter(None, details))}, {source.rows:,} rows")
        for role, headers in source.roles.items():
            print(f"  {role}: {', '.join(headers)}")
        print(f"  other columns, which are ignored: {source.ignored_columns}")
    is_other = (
        found.language not in (None, found.settings.language) and not found.settings.spacy_model
    )
    print(
        f"Language: {found.language or 'unclear'}"
        + f" (run with --language {found.language})" * is_other
    )
    print(f"Visits: {summary.rows - summary.merged_rows:,}")
    print(f"Rows merged into a visit that they repeat: {summary.merged_rows:,}")
    print(f"Visits that repeat another's text: {summary.repeated_texts:,}")
    print(f"Rows without a visit id: {summary.made_ids:,}")
    print(f"Rows whose ICD-10 cell holds no code: {summary.unread_codes:,}")
    print(
        "Empty sections: "
        + ", ".join(f"{name} {count:,}" for name, count in summary.empty_sections.items())
    )
    too_small = f"all: fewer than {found.settings.min_visits} visits with text"
    print_table(
        ["Specialty", "Visits", "Would be excluded"],
        (
            (
                name,
                visits,
                too_small if is_small else f"{lacking:,} without interview or examination",
            )
            for name, visits, lacking, is_small in found.specialties.itertuples(index=False)
        ),
    )
