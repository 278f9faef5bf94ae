import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import notes2clusters
from notes2clusters.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(line, status=0):
        monkeypatch.setattr(sys, "argv", ["notes2clusters", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        assert ended.value.code == status, printed.err
        return printed.out + printed.err

    return call


def test_help_imports_no_numerical_library():
    script = "import sys, notes2clusters.cli; assert 'numpy' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_demo_check_and_assign(cli):
    assert "demo/report/index.html" in cli("demo -o demo --visits 150 --language en")
    checked = cli("check demo/export.csv")
    assert "utf-8" in checked and "run with --language en" in checked and "planted" not in checked
    cli("assign demo demo/export.csv -o placed.csv")
    assert pd.read_csv("placed.csv")["cluster"].equals(pd.read_csv("demo/clusters.csv")["cluster"])
    assert "is an input" in cli("assign demo demo/export.csv -o demo/export.csv", 2)
    assert "--language en" in cli("run demo/export.csv -o wrong", 2)
    assert not Path("wrong").exists()


def test_the_demo_never_replaces_a_real_export(cli):
    Path("mine").mkdir()
    Path("mine/export.csv").write_text("text\nkaszel\n")
    cli("demo -o mine", 2)
    assert Path("mine/export.csv").read_text() == "text\nkaszel\n"


def test_flags_overrule_the_file_which_overrules_the_preset(cli, cardiology):
    cardiology.rename(columns={"interview": "Story"}).to_csv("export.csv", index=False)
    Path("settings.toml").write_text(
        'language = "en"\npreset = "paper"\ndimension = 6\nclusters = 5\n'
    )
    cli(
        "run export.csv -o run --config settings.toml --clusters 3 --column interview=story --no-report"
    )
    results = notes2clusters.load("run")
    assert (results.clusters["cluster"].max(), results.vectors.shape[1]) == (3, 12)
    assert results.assign("export.csv")["cluster"].count() >= results.clusters["cluster"].count()


def test_an_edited_sheet_is_never_overwritten(cli, cardiology):
    cardiology.to_csv("export.csv", index=False)
    for _ in range(2):
        cli("terms export.csv -o terms.csv --language en")
    assert pd.read_csv("terms.csv")["c_value"].is_monotonic_decreasing
    Path("terms.csv").write_bytes(
        edited := Path("terms.csv").read_bytes().replace(b",symptom,", b",disease,", 1)
    )
    assert "--lexicon terms.csv" in cli("terms export.csv -o terms.csv --language en", 2)
    assert Path("terms.csv").read_bytes() == edited


def test_annotate_gives_one_object_a_line(cli, saved_run):
    Path("lines.txt").write_bytes("Bez bólu głowy\r\n\r\nkaszel\r\n".encode("utf-8-sig"))
    first, empty, _ = map(
        json.loads, cli(f"annotate lines.txt --json --run {saved_run.folder}").splitlines()
    )
    assert first["concepts"] == [
        {"start": 4, "end": 14, "concept": "ból głowy", "label": "symptom", "status": "negated"}
    ]
    assert empty == {"tokens": [], "concepts": []}
    assert "[bólu głowy: ból głowy, symptom, negated]" in cli("annotate lines.txt")


def test_terms_and_annotate_give_in_python_what_they_write(cli, cardiology):
    cardiology.to_csv("export.csv", index=False)
    cli("terms export.csv -o terms.csv --language en")
    written = pd.read_csv("terms.csv", keep_default_na=False)
    assert (
        notes2clusters.terms(cardiology, language="en").values.tolist() == written.values.tolist()
    )
    Path("lines.txt").write_text("No chest pain")
    printed = json.loads(cli("annotate lines.txt --json --language en"))
    assert notes2clusters.annotate("No chest pain", language="en") == [printed]
    assert printed["concepts"][0]["status"] == "negated"


def test_an_install_where_nothing_can_be_cached_works(tmp_path):
    # A file in each cache folder's place blocks it even for root, who ignores permissions.
    root = Path(notes2clusters.__file__).parents[1]
    for name in ("notes2clusters", "lexicons"):
        shutil.copytree(root / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for package in tmp_path.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    environment = {name: value for name, value in os.environ.items() if "CACHE" not in name} | {
        "HOME": str(tmp_path / "home")
    }
    command = [sys.executable, "-m", "notes2clusters", "annotate"]
    done = subprocess.run(
        command, input=b"bez kaszlu", capture_output=True, cwd=tmp_path, env=environment
    )
    assert b"kaszel, symptom, negated" in done.stdout, done.stderr
