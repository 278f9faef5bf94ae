"""The review sheet of an export, which never replaces an edited one."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from notes2clusters.errors import UserError
from notes2clusters.exports import Source
from notes2clusters.parallel import workers
from notes2clusters.pipelines import visits
from notes2clusters.settings import Location, Settings
from notes2clusters.tables import read_table, write_table
from notes2clusters.terminology import review_sheet


def terms(
    source: Source,
    output: Location | None = None,
    *,
    config: Location | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """The review sheet, the best terms first. With `output`, a .csv or .xlsx file, write it too."""
    resolved = Settings.resolve(config, settings)
    if output is not None and Path(output).suffix.lower() not in (".csv", ".xlsx"):
        raise UserError(f"{output}: a review sheet is a .csv or .xlsx file. Change the ending.")
    with workers(resolved.jobs, resolved.scheduler):
        sheet = review_sheet(visits.extract(source, resolved).extractor)
    if output is not None:
        _write_unless_edited(sheet, Path(output))
    return sheet


def _write_unless_edited(sheet: pd.DataFrame, path: Path) -> None:
    if not path.exists():
        write_table(sheet, path, bom=True)
        return
    with tempfile.TemporaryDirectory() as folder:
        write_table(sheet, fresh := Path(folder) / path.name)
        if not read_table(fresh).frame.equals(read_table(path).frame):
            raise UserError(
                f"{path} exists and may hold a review, so it is left as it is. Give -o a new name, "
                f"and add --lexicon {path} to carry its decisions over."
            )
