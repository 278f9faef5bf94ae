"""Runs on visits in a folder: which stages to reuse, which to compute, and what to publish."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from notes2clusters import clustering, embedding, exports, terminology, text, validation
from notes2clusters.errors import UserError
from notes2clusters.exports import Source
from notes2clusters.parallel import workers
from notes2clusters.pipelines import provenance, stages, visits
from notes2clusters.pipelines.cluster_names import write_names
from notes2clusters.pipelines.reporting import write_report
from notes2clusters.pipelines.results import Results
from notes2clusters.pipelines.run_folder import RunFolder
from notes2clusters.settings import Location, Settings
from notes2clusters.tables import write_table

_CLASSES = [
    known
    for package in (exports, text, terminology, embedding, validation, clustering, stages)
    for known in package.STORED_CLASSES
]
# Each stage's parent, the settings that it depends on, and its field in `Results`.
_STAGES = {
    "extract": ("", "language columns encoding date_order lexicons spacy_model mine", "extracted"),
    "embed": ("extract", "preset dimension min_count seed", "embedded"),
    "validate": ("embed", "analogy_pairs pretrained memr_rule", "validation"),
    "cluster": (
        "embed",
        "leading_method clusters neighbours cluster_range engine min_visits",
        "clustered",
    ),
}
_ALL = ("embed", "validate", "cluster")


def run(
    source: Source,
    output: Location | None = None,
    *,
    config: Location | None = None,
    report: bool = True,
    **settings: Any,
) -> Results:
    """Cluster an export: a DataFrame, a file, a folder, or a list of files and folders.

    With `output`, the run is saved there with its report, and stages whose inputs are unchanged
    are reused. `settings` are those of docs/settings.md, laid over the TOML file `config`.
    """
    resolved = Settings.resolve(config, settings)
    if output is not None:
        return _execute(Path(output), resolved, [*_ALL, *["report"] * report], source)
    with workers(resolved.jobs, resolved.scheduler):
        extracted = visits.extract(source, resolved)
        embedded = visits.embed(extracted, resolved)
        clustered = visits.cluster(extracted, embedded, resolved)
        return Results(
            resolved, extracted, embedded, clustered, visits.validate(extracted, embedded, resolved)
        )


def extract(
    source: Source, output: Location, *, config: Location | None = None, **settings: Any
) -> Results:
    """The first stage alone: read the export and find its concepts."""
    return _execute(Path(output), Settings.resolve(config, settings), [], source)


def resume(
    folder: Location, stage: str, *, config: Location | None = None, **settings: Any
) -> Results:
    """Run "embed", "validate", "cluster" or "report" on a folder, and what that stage still lacks.

    The folder's settings hold, except those given. "validate" sweeps the dimensions.
    """
    wanted = {
        "embed": ["embed"],
        "cluster": ["embed", "cluster"],
        "validate": ["embed", "validate", "sweep", "report"],
        "report": [*_ALL, "report"],
    }
    if stage not in wanted:
        raise UserError(f"There is no stage {stage!r}. The stages are: {', '.join(wanted)}.")
    stored = RunFolder(Path(folder), "visits").manifest()["settings"]
    resolved = Settings.resolve(config, settings, stored)
    unchanged = Settings.resolve(stored=stored)
    for name in _STAGES["extract"][1].split():
        if getattr(resolved, name) != getattr(unchanged, name):
            raise UserError(
                f"The setting {name!r} changes how the export is read. Give it to `run` or `extract`."
            )
    return _execute(Path(folder), resolved, wanted[stage])


def load(folder: Location) -> Results:
    """Read a saved run back."""
    own = RunFolder(Path(folder), "visits")
    manifest = own.manifest()
    found = {
        _STAGES[stage][2]: own.fetch(record["result"], _CLASSES)
        for stage, record in manifest["stages"].items()
    }
    return Results(Settings.resolve(stored=manifest["settings"]), **found, folder=own.path)


def _execute(
    path: Path, settings: Settings, wanted: Collection[str], source: Source | None = None
) -> Results:
    inputs = None if source is None else provenance.source_digests(source)
    with RunFolder(path, "visits").writing() as folder, workers(settings.jobs, settings.scheduler):
        previous = folder.previous()
        names = _result_names(folder, previous, settings, inputs, sweep="sweep" in wanted)

        def result(stage: str, compute: Callable[[], Any]) -> Any:
            is_current = previous["stages"].get(stage, {}).get("result") == names[stage]
            if (is_current or stage in wanted) and folder.is_intact(names[stage]):
                return folder.fetch(names[stage], _CLASSES)
            if stage not in wanted:
                return None
            folder.store(names[stage], computed := compute())
            return computed

        if source is None:
            extracted = folder.fetch(names["extract"], _CLASSES)
        else:
            wanted = ["extract", *wanted]
            extracted = result("extract", lambda: visits.extract(source, settings))
        embedded = result("embed", lambda: visits.embed(extracted, settings))
        sweeps = "sweep" in wanted
        validated = result(
            "validate", lambda: visits.validate(extracted, embedded, settings, sweep=sweeps)
        )
        clustered = result("cluster", lambda: visits.cluster(extracted, embedded, settings))
        results = Results(settings, extracted, embedded, clustered, validated, path)

        done = {
            stage: {"result": names[stage]}
            for stage, (_, _, field) in _STAGES.items()
            if getattr(results, field) is not None
        }
        stored = settings.stored()
        is_same = done == previous["stages"] and stored == previous.get("settings")
        record = {
            "settings": stored,
            "seed": settings.seed,
            "inputs": inputs or previous["inputs"],
            "versions": provenance.versions() | extracted.extractor.tagger_.versions(),
            "stages": done,
            "outputs": _write_outputs(results, folder.pending, report="report" in wanted),
        }
        folder.commit(record, previous["outputs"] if is_same else {})
    return results


def _result_names(
    folder: RunFolder, previous: Mapping[str, Any], settings: Settings, inputs: Any, *, sweep: bool
) -> dict[str, str]:
    """A result is named after all that it depends on, so a stale one is never found."""
    names = {"": provenance.fingerprint(inputs, provenance.program_digest())}
    for stage, (parent, own, _) in _STAGES.items():
        chosen = provenance.settings_digest(settings, own)
        names[stage] = f"{stage}-{provenance.fingerprint(names[parent], chosen)}"
        if stage == "extract" and inputs is None:
            names[stage] = previous["stages"][stage]["result"]
    if sweep or folder.is_intact(f"{names['validate']}-swept"):
        names["validate"] += "-swept"
    return names


def _write_outputs(results: Results, pending: Path, *, report: bool) -> dict[str, str]:
    """Write what the finished stages give; return the stage behind each entry."""
    outputs = {}
    if results.embedded is not None:
        (pending / "vectors").mkdir()
        for section, own in results.embedded.embedder.sections_.items():
            own.write_word2vec(
                pending / "vectors" / f"{section}.txt", results.extracted.extractor.terms_
            )
        outputs["vectors"] = "embed"
    if results.clustered is not None:
        write_table(results.clusters, pending / "clusters.csv")
        outputs["clusters.csv"] = "cluster"
    if report:
        write_report(results, pending)
        outputs["report"] = "report"
    if report and results.clustered is not None and results.folder:
        write_names(results.tables, results.folder, pending)
        outputs["analyst"] = "report"
    return outputs
