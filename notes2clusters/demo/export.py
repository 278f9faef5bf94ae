"""A synthetic clinic: its doctors, returning patients and visits."""

import datetime
import random
from pathlib import Path

import pandas as pd

from notes2clusters.demo.notes import NoteWriter
from notes2clusters.errors import UserError
from notes2clusters.exports import SYNTHETIC_PREFIX
from notes2clusters.lexicon.bundled import LANGUAGES
from notes2clusters.pipelines.run_folder import RunFolder
from notes2clusters.tables import write_table

_DOCTORS = 5  # in each specialty
_COLUMNS = (
    "visit_id patient_id doctor_id specialty date icd10 interview examination diagnosis "
    "recommendations planted_condition"
)


def synthetic_export(visits: int = 3000, language: str = "pl", seed: int = 0) -> pd.DataFrame:
    """Visits whose answer is in `planted_condition`, a column that no run reads.

    In each specialty, two doctors of five paste a template into their examinations.
    """
    if language not in LANGUAGES or visits < 1:
        raise UserError("The demo needs --language pl or en, and --visits of 1 or more.")
    dice = random.Random(seed)
    writer = NoteWriter(language, dice)
    specialties, rows = list(writer.specialties.items()), list[tuple[str, ...]]()
    patient = 0
    while len(rows) < visits:
        patient += 1
        place = dice.choices(range(len(specialties)), [2, 1, 1, 1])[0]
        specialty, conditions = specialties[place]
        names, name = list(conditions), ""
        day = datetime.date(2023, 1, 2) + datetime.timedelta(dice.randrange(500))
        for _ in range(min(1 + int(dice.expovariate(0.6)), visits - len(rows))):
            if not name or dice.random() < 0.4:
                name = dice.choices(names, range(len(names) + 2, 2, -1))[0]
            condition, other = conditions[name], conditions[dice.choice(names)]
            doctor = dice.randrange(_DOCTORS)
            template = writer.templates[doctor] if doctor < len(writer.templates) else ""
            sections = [
                writer.interview(condition, other) if dice.random() > 0.04 else "",
                f"{template} {writer.examination(condition)}" if dice.random() > 0.12 else "",
                name if dice.random() > 0.3 else "",
                writer.recommendations(condition) if dice.random() > 0.1 else "",
            ]
            is_hasty = doctor == _DOCTORS - 1
            typed = [writer.mistyped(own.strip(), without_diacritics=is_hasty) for own in sections]
            code = (condition if dice.random() > 0.08 else other)["code"]
            code += ", Z76.0" if dice.random() < 0.05 else ""
            day += datetime.timedelta(dice.randint(5, 90))
            ids = f"{SYNTHETIC_PREFIX}{len(rows) + 1:07}", f"P{patient:07}", f"D{place}{doctor}"
            rows.append((*ids, specialty, day.isoformat(), code, *typed, name))
    return pd.DataFrame(rows, columns=_COLUMNS.split())


def write_export(folder: Path, visits: int, language: str, seed: int) -> Path:
    """Write `folder/export.csv`, unless the folder holds anything real."""
    path, export = folder / "export.csv", synthetic_export(visits, language, seed)
    with RunFolder(folder, "visits").writing() as own:
        is_demo = False
        if path.is_file():
            with path.open("rb") as file:
                is_demo = f"\n{SYNTHETIC_PREFIX}".encode() in file.read(1000)
        inputs = [source["name"] for source in own.previous().get("inputs", [])]
        if (path.exists() or inputs) and not (is_demo and inputs in ([], [path.name])):
            raise UserError(
                f"{folder} holds an export or a run that is not a demo. Give -o a new folder."
            )
        write_table(export, path)
    return path
