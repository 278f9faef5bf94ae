import errno
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import notes2clusters
from notes2clusters import UserError
from notes2clusters.pipelines import runs, visits
from notes2clusters.pipelines.run_folder import RunFolder

STAGES = ("extract", "embed", "validate", "cluster")
KILLED = """
import os, signal, sys
from notes2clusters import storage
from notes2clusters.pipelines import run_folder, runs
stage, export, folder = sys.argv[1:]
def dying(owner, name, when):
    original = getattr(owner, name)
    def wrapped(*arguments):
        original(*arguments)
        if when(*arguments):
            os.kill(os.getpid(), signal.SIGKILL)
    setattr(owner, name, wrapped)
dying(storage, "save", lambda value, _: type(value).__name__ == stage)
dying(runs, "write_report", lambda *_: stage == "report")
dying(run_folder.RunFolder, "_move_into_place", lambda *_: stage == "publishing")
runs.run(export, folder, language="en", clusters=3, seed=1, encoding="utf-8")
"""


@pytest.fixture(scope="module")
def original(cardiology, tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    cardiology.to_csv(folder / "export.csv", index=False)
    notes2clusters.run(folder / "export.csv", folder / "run", language="en")
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return Path(shutil.copytree(original / "run", tmp_path / "run"))


@pytest.fixture
def computed(monkeypatch):
    calls = []
    for stage in STAGES:
        function = getattr(visits, stage)
        monkeypatch.setattr(
            visits,
            stage,
            lambda *given, f=function, **named: calls.append(f.__name__) or f(*given, **named),
        )
    return calls


def test_a_rerun_computes_only_what_changed(original, folder, computed, cardiology, tmp_path):
    export = original / "export.csv"
    notes2clusters.run(export, folder, language="en", jobs=1)
    assert computed == []
    assert (
        notes2clusters.run(export, folder, language="en", clusters=2).clusters["cluster"].max() == 2
    )
    assert computed == ["cluster"]
    cardiology[1:].to_csv(tmp_path / "export.csv", index=False)
    notes2clusters.run(tmp_path / "export.csv", folder, language="en", report=False)
    assert computed == ["cluster", *STAGES]
    assert not (folder / "report").exists()


def test_stage_by_stage_equals_one_run_and_drops_stale_outputs(original, tmp_path):
    notes2clusters.extract(original / "export.csv", tmp_path / "run", language="en")
    for stage in ("embed", "cluster", "report"):
        notes2clusters.resume(tmp_path / "run", stage)
    for name in ("clusters.csv", "report/specialty-cardiology.html"):
        assert (tmp_path / "run" / name).read_bytes() == (original / "run" / name).read_bytes()
    notes2clusters.resume(tmp_path / "run", "embed", dimension=8)
    assert not (tmp_path / "run" / "clusters.csv").exists()


@pytest.fixture(scope="module")
def uninterrupted(original):
    return notes2clusters.run(original / "export.csv", language="en", clusters=3, seed=1).clusters


@pytest.mark.parametrize(
    "stage", ["Extracted", "Embedded", "Validation", "Clustered", "report", "publishing"]
)
def test_a_killed_run_leaves_the_last_one_readable_and_resumes(
    original, folder, uninterrupted, stage
):
    export = original / "export.csv"
    assert subprocess.run([sys.executable, "-c", KILLED, stage, export, folder]).returncode == -9
    pd.testing.assert_frame_equal(
        notes2clusters.load(folder).clusters, notes2clusters.load(original / "run").clusters
    )
    resumed = notes2clusters.run(
        export, folder, language="en", clusters=3, seed=1, encoding="utf-8"
    )
    pd.testing.assert_frame_equal(resumed.clusters, uninterrupted)
    assert not (folder / ".pending").exists()


@pytest.mark.parametrize(
    "failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()]
)
def test_a_full_disk_or_ctrl_c_changes_nothing(original, folder, monkeypatch, failure):
    def fail(*_):
        raise failure

    monkeypatch.setattr(runs, "write_report", fail)
    with pytest.raises(type(failure)):
        notes2clusters.resume(folder, "report", clusters=2)
    for name in ("clusters.csv", "manifest.json", "report/index.html"):
        assert (folder / name).read_bytes() == (original / "run" / name).read_bytes()


def test_a_foreign_folder_and_a_running_run_are_left_alone(original, folder):
    with pytest.raises(UserError, match="not a notes2clusters run folder"):
        notes2clusters.run(original / "export.csv", original, language="en")
    with RunFolder(folder, "visits").writing(), pytest.raises(UserError, match="Another run"):
        notes2clusters.resume(folder, "report")


def test_damage_and_a_newer_format_are_named(folder):
    next(folder.glob("model/embed-*/vectors.npy")).write_bytes(b"")
    with pytest.raises(UserError, match="damaged"):
        notes2clusters.load(folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format": 2}))
    with pytest.raises(UserError, match="Upgrade"):
        notes2clusters.load(folder)


def test_typed_names_are_used_kept_and_never_put_on_another_cluster(folder):
    names = pd.read_csv(folder / "cluster_names.csv", dtype=str)
    names.loc[3, "name"] = "My own name"
    names.to_csv(folder / "cluster_names.csv", index=False, sep=";")
    typed = (folder / "cluster_names.csv").read_bytes()
    assert notes2clusters.resume(folder, "report").profiles["name"][3] == "My own name"
    assert (
        "My own name"
        not in notes2clusters.resume(folder, "report", clusters=15, method="ward")
        .profiles["name"]
        .tolist()
    )
    assert (folder / "cluster_names.csv").read_bytes() == typed


def test_a_stored_run_and_review_sheet_of_format_1_open_whole(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.tar.xz"), tmp_path, filter="data")
    stored = pd.read_csv(tmp_path / "run" / "clusters.csv", dtype={"cluster": "Int64"})["cluster"]
    results = notes2clusters.resume(tmp_path / "run", "report")
    assert results.clusters["cluster"].equals(stored)
    assert results.assign(tmp_path / "export.csv")["cluster"].equals(stored)
    assert len(results.analogies) and len(results.concepts) and len(results.nearest("tinnitus"))
    reviewed = notes2clusters.run(
        tmp_path / "export.csv", language="en", lexicons=tmp_path / "terms.csv"
    )
    assert "tinnitus" not in reviewed.terms["term"].tolist()
