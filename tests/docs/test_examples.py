"""The manual's `sh` and `python` blocks run, in a folder with `export.csv` and `new.csv`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

from notes2clusters.demo import synthetic_export
from notes2clusters.settings import DiseaseSettings, Settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "lexicons" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text(page))], ids=lambda page: page.stem
)
def test_examples_run(page, export, tmp_path):
    export[:400].to_csv(tmp_path / "export.csv", index=False)
    synthetic_export(20, seed=3).to_csv(tmp_path / "new.csv", index=False)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    }
    for kind, code in EXAMPLE.findall(text(page)):
        command = ["sh", "-ec", code] if kind == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr


def test_links_lead_somewhere_and_every_setting_is_explained():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#]+)", text(page))]
    assert [link for page, link in links if not (page.parent / link).exists()] == []
    manual = text(ROOT / "docs/settings.md") + text(ROOT / "docs/diseases.md").replace(
        "--", ""
    ).replace("-", "_")
    assert [
        name
        for name in Settings.model_fields | DiseaseSettings.model_fields
        if f"`{name}" not in manual
    ] == []


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_run(path, tmp_path):
    if (
        "NOTES2CLUSTERS_DATA" in text(path)
        and not Path(os.environ.get("NOTES2CLUSTERS_DATA", ""), "beaney2024").is_dir()
    ):
        pytest.skip("needs the paper's files")
    notebook = nbclient.execute(nbformat.read(path, 4), cwd=tmp_path)
    assert "text/html" in notebook.cells[-1].outputs[-1].data
