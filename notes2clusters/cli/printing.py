"""Progress, tables and summaries on the terminal. Users' text is never read as markup."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from notes2clusters.pipelines.checking import Check
    from notes2clusters.pipelines.results import Results
    from notes2clusters.validation import Validation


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
    aligners = [str.rjust if isinstance(cell, int) else str.ljust for cell in cells[-1]]
    for row in shown:
        columns = zip(aligners, row, widths, strict=True)
        print("  ".join(align(text, width) for align, text, width in columns).rstrip())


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


def print_validation(validation: "Validation") -> None:
    rows = []
    for row in validation.headline.itertuples():
        scores = row.accuracy_1, row.accuracy_3, row.accuracy_5
        shown = [f"{score:.2f}" if row.questions else "not measurable" for score in scores]
        rows.append((row.section, row.questions, *shown))
    print_table(["Section", "Questions", "Top 1", "Top 3", "Top 5"], rows)
    print(f"Recommended dimension: {validation.recommended_dimension or 'not measurable'}")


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
    is_fine = found.language in (None, found.settings.language) or found.settings.spacy_model
    remedy = "" if is_fine else f" (run with --language {found.language})"
    print(f"Language: {found.language or 'unclear'}{remedy}")
    print(f"Visits: {summary.rows - summary.merged_rows:,}")
    print(f"Rows merged into a visit that they repeat: {summary.merged_rows:,}")
    print(f"Visits that repeat another's text: {summary.repeated_texts:,}")
    print(f"Rows without a visit id: {summary.made_ids:,}")
    print(f"Rows whose ICD-10 cell holds no code: {summary.unread_codes:,}")
    empty = ", ".join(f"{name} {count:,}" for name, count in summary.empty_sections.items())
    print(f"Empty sections: {empty}")
    too_small = f"all: fewer than {found.settings.min_visits} visits with text"
    rows = [
        (name, visits, too_small if is_small else f"{lacking:,} without interview or examination")
        for name, visits, lacking, is_small in found.specialties.itertuples(index=False)
    ]
    print_table(["Specialty", "Visits", "Would be excluded"], rows)
