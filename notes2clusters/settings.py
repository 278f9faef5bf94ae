"""Settings: defaults, then a preset, then a TOML file, then flags or keywords."""

import datetime
import difflib
import tomllib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from notes2clusters.errors import UserError


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | Path) else value


def _existing(path: Path) -> Path:
    if not path.expanduser().is_file():
        raise ValueError(f"there is no file {path}")
    return path.expanduser().resolve()


def _ascending(bounds: tuple[int, int]) -> tuple[int, int]:
    if not 2 <= bounds[0] <= bounds[1]:
        raise ValueError("give the fewest and the most clusters, from 2 up, such as [4, 30]")
    return bounds


Location = str | PathLike[str]
File = Annotated[Path, AfterValidator(_existing)]
Columns = dict[str, Annotated[list[str], BeforeValidator(_listed)]]
ClusterRange = Annotated[tuple[int, int], AfterValidator(_ascending)]


class CommonSettings(BaseModel):
    """What runs on visits and on diseases share. docs/settings.md explains each setting."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    language: str = "pl"
    columns: Columns = {}
    encoding: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None

    dimension: int | None = Field(None, ge=2, le=1000)
    neighbours: int | None = Field(None, ge=1)
    cluster_range: ClusterRange = (4, 30)
    engine: Literal["builtin", "pygenstability"] = "builtin"

    min_patients: int = Field(5, ge=5)

    seed: int = Field(0, ge=0, lt=2**31)
    jobs: int | None = Field(None, ge=1)
    scheduler: str | None = None

    @classmethod
    def resolve(
        cls,
        config: Location | None = None,
        given: Mapping[str, Any] = {},
        stored: Mapping[str, Any] = {},
    ) -> Self:
        """Lay the `config` file and then the `given` values over an earlier run's settings."""
        from_file = cls._read_config(Path(config)) if config else {}
        values = {**from_file, **given}
        if isinstance(from_file.get("columns"), dict) and isinstance(given.get("columns"), dict):
            values["columns"] = {**from_file["columns"], **given["columns"]}
        try:
            # The files of an earlier run may be gone by now; its stored results do not need them.
            return cls(**{**cls._without_lost_files(stored), **values})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]) if problem["loc"] else ""
            place = f"{config}: " if name in from_file and name not in given else ""
            raise UserError(place + cls._explain(name, problem)) from None

    def stored(self) -> dict[str, Any]:
        """The settings as JSON values, without those that change no result."""
        return self.model_dump(mode="json", exclude={"jobs", "scheduler"})

    @classmethod
    def file_settings(cls) -> list[str]:
        """The names of the settings that hold a file, or a list of files."""
        return [name for name, field in cls.model_fields.items() if "Path" in str(field.annotation)]

    @classmethod
    def _without_lost_files(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        lost = [
            name
            for name in cls.file_settings()
            if not all(Path(path).is_file() for path in _listed(stored.get(name) or []))
        ]
        return {name: value for name, value in stored.items() if name not in lost}

    @classmethod
    def _read_config(cls, path: Path) -> dict[str, Any]:
        try:
            values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}. Check --config.") from None
        except ValueError as error:
            raise UserError(
                f"{path} is not a TOML file in UTF-8: {error}. Write one setting a line, such as "
                'language = "en"; put Windows paths in single quotes.'
            ) from None

        def beside_config(value: Any) -> Any:
            if isinstance(value, list):
                return [beside_config(item) for item in value]
            return path.parent / Path(value).expanduser() if isinstance(value, str) else value

        values = {name.replace("-", "_"): value for name, value in values.items()}
        files = cls.file_settings()
        return {name: beside_config(v) if name in files else v for name, v in values.items()}

    @classmethod
    def _explain(cls, name: str, problem: Mapping[str, Any]) -> str:
        if problem["type"] == "extra_forbidden":
            close = difflib.get_close_matches(name, list(cls.model_fields), n=1)
            known = ", ".join(cls.model_fields)
            remedy = f"Did you mean {close[0]!r}?" if close else f"The settings are: {known}."
            return f"There is no setting {name!r}. {remedy}"
        cause = problem["msg"].removeprefix("Value error, ")
        return f"The setting {name!r} is wrong: {cause[0].lower()}{cause[1:]}." if name else cause


class Settings(CommonSettings):
    """The settings of a run on visits. Where one is None, the preset decides."""

    lexicons: Annotated[list[File], BeforeValidator(_listed)] = []
    spacy_model: str | None = None
    mine: bool = True

    preset: Literal["default", "paper"] = "default"
    min_count: int | None = Field(None, ge=1)

    analogy_pairs: File | None = None
    pretrained: File | None = None
    memr_rule: bool = False

    method: Literal["mmcd", "ward", "kmeans"] | None = None
    clusters: Annotated[
        Annotated[int, Field(ge=2)] | None, BeforeValidator(lambda k: None if k == "auto" else k)
    ] = None
    min_visits: int = Field(20, ge=5)

    cluster_names: File | None = None
    code_names: File | None = None
    show_doctor_ids: bool = False

    @property
    def leading_method(self) -> Literal["mmcd", "ward", "kmeans"]:
        return self.method or ("ward" if self.preset == "paper" else "mmcd")

    @model_validator(mode="after")
    def _language_is_known(self) -> Self:
        if self.language not in ("pl", "en") and not self.spacy_model:
            raise ValueError(
                f"The language {self.language!r} is not built in. Use --language pl or "
                "--language en, or name a trained pipeline with --spacy-model."
            )
        return self


class DiseaseSettings(CommonSettings):
    """The settings of a run on diseases. Where one is None, `pairs` or the paper decides."""

    language: Literal["pl", "en"] = "pl"
    vectors: File | None = None
    codes: File | None = None
    code_system: Literal["icd10", "icd9", "other"] | None = None
    pairs: File | None = None
    groups: File | None = None
    embedding: Literal["skipgram", "cbow", "glove", "mca"] | None = None
    sequences: Literal["multiple", "unique"] | None = None
    min_age: int | None = Field(None, ge=0)
    censor_date: datetime.date | None = None
