import os
import signal

import pandas as pd
from distributed import Client, LocalCluster, WorkerPlugin

import notes2clusters


class DiesOnce(WorkerPlugin):
    """Kills the first worker process that starts on a specialty."""

    def __init__(self, marker):
        self.marker = marker

    def setup(self, worker):
        from notes2clusters.pipelines import visits

        original = visits.cluster_group

        def dying(*given, **named):
            try:
                self.marker.touch(exist_ok=False)
            except FileExistsError:
                return original(*given, **named)
            os.kill(os.getpid(), signal.SIGKILL)

        visits.cluster_group = dying


def test_results_on_a_cluster_are_identical_though_a_worker_is_killed(export, saved_run, tmp_path):
    for number, part in enumerate((export[:300], export[300:])):
        part.to_csv(tmp_path / f"{number}.csv", index=False)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        client.register_plugin(DiesOnce(tmp_path / ".killed"))
        results = notes2clusters.run(tmp_path, scheduler=cluster.scheduler_address)
    assert (tmp_path / ".killed").exists()
    pd.testing.assert_frame_equal(results.vectors, saved_run.vectors, check_exact=True)
    pd.testing.assert_frame_equal(results.clusters, saved_run.clusters)
