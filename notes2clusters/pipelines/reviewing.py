"""The review sheet and annotated lines: the terminology without a run folder."""

import re
import tempfile
from pathlib import Path
from typing import Any

from notes2clusters.errors import UserError
from notes2clusters.exports import Source
from notes2clusters.parallel import workers
from notes2clusters.pipelines import visits
from notes2clusters.pipelines.runs import load
from notes2clusters.settings import Settings
from notes2clusters.tables import arrays, read_table, write_table
from notes2clusters.tables.files import read_bytes, to_utf8
from notes2clusters.terminology import annotate, review_sheet
from notes2clusters.text import check_language


def write_review_sheet(source: Source, path: Path, config: Path | None = None, **given: Any) -> int:
    """Write the sheet and return its rows. A file that differs from it is never replaced."""
    settings = Settings.resolve(config, given)
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise UserError(f"{path}: a review sheet is a .csv or .xlsx file. Change the ending.")
    with workers(settings.jobs, settings.scheduler):
        sheet = review_sheet(visits.extract(source, settings).extractor)
    if not path.exists():
        write_table(sheet, path, bom=path.suffix.lower() == ".csv")
        return len(sheet)
    with tempfile.TemporaryDirectory() as folder:
        write_table(sheet, fresh := Path(folder) / path.name)
        if not read_table(fresh).frame.equals(read_table(path).frame):
            raise UserError(
                f"{path} exists and may hold a review, so it is left as it is. Give -o a new name, "
                f"and add --lexicon {path} to carry its decisions over."
            )
    return len(sheet)


def annotate_lines(
    source: Path | bytes, run: Path | None, config: Path | None = None, **given: Any
) -> list[tuple[str, dict[str, Any]]]:
    """Each line with its annotation, by a run's terminology or by one learned from the lines."""
    settings = Settings.resolve(config, given)
    data, name = (
        (source, "The input") if isinstance(source, bytes) else (read_bytes(source), str(source))
    )
    lines = re.split(r"\r\n?|\n", to_utf8(data, name, settings.encoding)[0].decode())
    lines = lines if lines[-1] else lines[:-1]
    with workers(settings.jobs):
        if run is None:
            extractor = visits.new_extractor(settings)
            check_language([arrays.texts(lines)], extractor.language)
            extractor.fit({"interview": lines})
        elif settings.lexicons or settings.spacy_model:
            raise UserError(
                "A run's terminology is fixed. Give either --run, or --lexicon and --spacy-model."
            )
        else:
            extractor = load(run).extracted.extractor
        return list(zip(lines, annotate(extractor, lines), strict=True))
