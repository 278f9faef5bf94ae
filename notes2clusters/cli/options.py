"""The application, and the options that set settings. Each is defined once, for all commands."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from notes2clusters.errors import UserError

if TYPE_CHECKING:
    from notes2clusters.settings import Settings

app = typer.Typer(
    help="Clustering reports per specialty from free-text visit notes. Nothing leaves this machine.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print variables, and so note text
)

Exports = Annotated[
    list[Path], typer.Argument(metavar="EXPORT...", help="Tables, or folders of tables or notes.")
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The run folder.")]
OutputFile = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="A .csv or .xlsx file.")
]

# By setting: its flag, its type, the name of its value, and its help.
_OPTIONS: dict[str, tuple[str, Any, str | None, str]] = {
    "language": ("--language", str, "pl|en", "Language of the notes. Default: pl."),
    "columns": ("--column", list[str], "ROLE=HEADER", "Name a role's column; repeatable."),
    "encoding": ("--encoding", str, "NAME", "Encoding of text files, if the one found is wrong."),
    "date_order": ("--date-order", str, "dmy|mdy", "How to read dates such as 03/04/2024."),
    "lexicons": ("--lexicon", list[Path], "FILE", "A term list or a review sheet; repeatable."),
    "spacy_model": ("--spacy-model", str, "NAME", "Tag with this trained spaCy pipeline."),
    "mine": ("--mine/--no-mine", bool, None, "Mine terms, or use the lexicons alone."),
    "preset": ("--preset", str, "default|paper", "The paper's preset is the published recipe."),
    "dimension": ("--dimension", int, "N", "Length of the vectors."),
    "min_count": ("--min-count", int, "N", "Fewest visits for a term to get a vector."),
    "analogy_pairs": ("--pairs", Path, "FILE", "Your own pairs for the analogy tasks."),
    "pretrained": ("--pretrained", Path, "FILE", "A word2vec or GloVe text file to compare with."),
    "memr_rule": (
        "--memr-rule/--no-memr-rule",
        bool,
        None,
        "Keep a question's own terms as candidates.",
    ),
    "method": ("--method", str, "mmcd|ward|kmeans", "The clustering to lead with."),
    "clusters": ("--clusters", str, "K|auto", "Exactly this many clusters in each specialty."),
    "neighbours": ("--neighbours", int, "K", "k of MMCD's graph."),
    "engine": ("--engine", str, "builtin|pygenstability", "What runs the Markov scan."),
    "min_visits": ("--min-visits", int, "N", "Skip a specialty with fewer visits."),
    "cluster_names": ("--cluster-names", Path, "FILE", "Default: DIR/cluster_names.csv."),
    "code_names": ("--code-names", Path, "FILE", "Names of ICD-10 codes: columns code and name."),
    "show_doctor_ids": (
        "--show-doctor-ids/--no-show-doctor-ids",
        bool,
        None,
        "Doctors' ids in place of aliases.",
    ),
    "vectors": ("--vectors", Path, "FILE", "Start from ready embeddings."),
    "codes": ("--codes", Path, "FILE", "A list that maps codes to diseases."),
    "code_system": ("--code-system", str, "icd10|icd9|other", "Default: told from the codes."),
    "pairs": ("--pairs", Path, "FILE", "Known pairs of diseases, to choose the embedding by."),
    "groups": ("--groups", Path, "FILE", "Each disease's group, to compare the clusters with."),
    "embedding": ("--embedding", str, "skipgram|cbow|glove|mca", "Use this embedding alone."),
    "sequences": ("--sequences", str, "multiple|unique", "All codes, or each disease's first."),
    "min_age": ("--min-age", int, "YEARS", "Leave out younger patients."),
    "censor_date": ("--censor-date", str, "YYYY-MM-DD", "Leave out later events."),
    "config": ("--config", Path, "FILE", "Settings in a TOML file."),
    "seed": ("--seed", int, "N", "Default: 0."),
    "jobs": ("--jobs", int, "N", "Threads. Default: all cores."),
    "scheduler": ("--scheduler", str, "ADDRESS|local", "Spread the work over a Dask cluster."),
}
READING = "language columns encoding date_order"
TERMS = "lexicons spacy_model mine"
EMBEDDING = "preset dimension min_count"
VALIDATION = "analogy_pairs pretrained memr_rule"
CLUSTERING = "method clusters neighbours engine min_visits"
REPORT = "cluster_names code_names show_doctor_ids"

Command = Callable[..., None]


def command(*groups: str) -> Callable[[Command], Command]:
    """Register a command whose `**settings` get those options of `groups` that the user gave."""

    def register(function: Command) -> Command:
        names = " ".join([*groups, "config seed jobs scheduler"]).split()
        own = list(inspect.signature(function).parameters.values())[:-1]

        @functools.wraps(function)
        def with_settings(**values: Any) -> None:
            given = {
                name: value
                for name, value in values.items()
                if name not in names or value not in (None, [])
            }
            if "columns" in given:
                given["columns"] = _columns(given["columns"])
            function(**given)

        parameters = [*own, *map(_parameter, names)]
        with_settings.__annotations__ = {
            parameter.name: parameter.annotation for parameter in parameters
        }
        vars(with_settings)["__signature__"] = inspect.Signature(parameters)
        return app.command()(with_settings)

    return register


def resolved(given: dict[str, Any]) -> "Settings":
    """The settings that a command's options stand for."""
    from notes2clusters.settings import Settings

    values = dict(given)
    return Settings.resolve(values.pop("config", None), values)


def _parameter(name: str) -> inspect.Parameter:
    flag, kind, metavar, text = _OPTIONS[name]
    annotation: Any = Annotated[
        kind | None, typer.Option(flag, metavar=metavar, help=text, show_default=False)
    ]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _columns(pairs: list[str]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        role, equals, header = pair.partition("=")
        if not equals:
            raise UserError(
                f"--column {pair}: give a role and a header, such as --column interview=Opis."
            )
        columns.setdefault(role.strip().lower(), []).append(header.strip())
    return columns
