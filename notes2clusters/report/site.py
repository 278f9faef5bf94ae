"""Render pages in both languages, and write them beside their script and style sheet."""

import dataclasses
import shutil
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from notes2clusters.lexicon.bundled import LANGUAGES
from notes2clusters.profiles.cleared import Cleared
from notes2clusters.report import colours
from notes2clusters.report.figure import Figure
from notes2clusters.report.wording import Wording

Figures = Callable[[Wording], Mapping[str, Figure | None]]


@dataclasses.dataclass(frozen=True)
class Site:
    """What all pages of a report share.

    Attributes
    ----------
    language : str
        The notes' language. `name.html` is in it (or in English, if the report does not speak
        it), and `name.<other>.html` in the other.
    minimum : int
        The privacy filter's minimum.
    synthetic : bool
        Whether to mark every page and exported figure as made from synthetic data.
    """

    language: str
    minimum: int = 5
    synthetic: bool = False

    @property
    def first_language(self) -> str:
        return self.language if self.language in LANGUAGES else "en"

    def file_name(self, page: str, language: str) -> str:
        return f"{page}.html" if language == self.first_language else f"{page}.{language}.html"

    def render(
        self, page: str, template: str, figures: Figures, **content: Any
    ) -> dict[str, bytes]:
        """The page's file in each language, by name. Tables in `content` must be Cleared."""
        _refuse_uncleared(content)
        pages = {}
        for language in LANGUAGES:
            words = Wording(language)
            shared = {"site": self, "page": page, "t": words, "languages": LANGUAGES}
            text = (
                _environment()
                .get_template(template)
                .render(content, figures=figures(words), **shared)
            )
            pages[self.file_name(page, language)] = text.encode()
        return pages


def write_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Write rendered files into `folder`, with the assets that every page needs."""
    assets = folder / "assets"
    assets.mkdir(parents=True, exist_ok=True)
    plotly = Path(str(files("plotly") / "package_data" / "plotly.min.js"))
    for source in (plotly, *(Path(__file__).parent / "assets").iterdir()):
        shutil.copyfile(source, assets / source.name)
    for name, content in contents.items():
        (folder / name).write_bytes(content)


def _refuse_uncleared(value: Any) -> None:
    if isinstance(value, Mapping):
        _refuse_uncleared(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            _refuse_uncleared(item)
    elif dataclasses.is_dataclass(value):
        _refuse_uncleared(vars(value))
    elif not isinstance(value, Cleared | str | int | float | None):
        raise TypeError(f"A {type(value).__name__} has not passed the privacy filter.")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("notes2clusters.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(colour=colours.colour, shape=colours.shape)
    environment.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "ensure_ascii": False,
        "allow_nan": False,
        "default": vars,
    }
    return environment
