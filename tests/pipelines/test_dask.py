import os
import signal
import subprocess
import sys

import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import notes2clusters
from notes2clusters.tables import arrays

STEPS = """_read_file _split cut _walk scan _find _count_partition _cluster_specialty _describe
    _specialty_files""".split()


class DiesOnce(WorkerPlugin):
    """Notes each step that a worker starts, and kills the first to start one of `fatal`."""

    def __init__(self, folder, fatal):
        self.folder, self.fatal = folder, fatal

    def setup(self, worker):
        from notes2clusters import parallel

        def dying(function, *arguments, original=parallel._on_one_thread):
            try:
                (self.folder / function.__name__).touch(exist_ok=False)
                if function.__name__ in self.fatal:
                    os.kill(os.getpid(), signal.SIGKILL)
            except FileExistsError:
                pass
            return original(function, *arguments)

        parallel._on_one_thread = dying


@pytest.fixture
def two_files(export, tmp_path, monkeypatch):
    monkeypatch.setattr(arrays, "_PARTITION_BYTES", 20_000)
    (tmp_path / "export").mkdir()
    for number, part in enumerate((export[:300], export[300:])):
        part.to_csv(tmp_path / "export" / f"{number}.csv", index=False)
    return tmp_path / "export"


def test_results_on_a_cluster_are_identical_though_workers_are_killed(
    two_files, saved_run, tmp_path
):
    (started := tmp_path / "started").mkdir()
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        client.register_plugin(DiesOnce(started, ("_walk", "_cluster_specialty")))
        results = notes2clusters.run(
            two_files, tmp_path / "run", scheduler=cluster.scheduler_address
        )
    assert {file.name for file in started.iterdir()} == set(STEPS)
    pd.testing.assert_frame_equal(results.vectors, saved_run.vectors, check_exact=True)
    pd.testing.assert_frame_equal(results.clusters, saved_run.clusters)
    pages = sorted((saved_run.folder / "report").glob("*.html"))
    assert len(pages) == 12
    for page in pages:
        assert (results.folder / "report" / page.name).read_bytes() == page.read_bytes()


def test_a_mistake_that_a_worker_finds_is_one_message(two_files):
    with (two_files / "1.csv").open("a") as file:
        file.write("a,b,c\n")
    command = [sys.executable, "-m", "notes2clusters", "check", two_files, "--scheduler", "local"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "1.csv, row 402: 3 cells" in done.stderr and "Traceback" not in done.stderr
