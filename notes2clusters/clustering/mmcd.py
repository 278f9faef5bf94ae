"""Markov multiscale community detection (Beaney et al., Methods)."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from notes2clusters.clustering.base import Clusterer
from notes2clusters.clustering.graph import NeighbourGraphs
from notes2clusters.clustering.results import MarkovScan
from notes2clusters.clustering.scan import Engine, markov_scan, scales_for
from notes2clusters.clustering.stability import Stability


class MMCD(Clusterer):
    """Markov multiscale community detection on the similarity graph of the distinct rows.

    It leads with the most robust scale within `cluster_range`. For `n_clusters`, it takes the
    nearest finer scale and merges down. Repeats of a row do not weigh on the graph.

    Parameters
    ----------
    neighbours : k of the graph; by default a twentieth of the rows, from 5 to 25
    scales, tries : how many scales, and Leiden runs at each; by default budgeted by size

    Attributes
    ----------
    graphs_ : the `NeighbourGraphs` of the distinct rows
    scan_ : their `MarkovScan`
    scale_ : the index of the scale that `labels_` come from
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        neighbours: int | None = None,
        cluster_range: tuple[int, int] = (4, 30),
        scales: int | None = None,
        tries: int | None = None,
        engine: Engine = "builtin",
        seed: int = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.neighbours = neighbours
        self.cluster_range = cluster_range
        self.scales = scales
        self.tries = tries
        self.engine = engine
        self.seed = seed

    def _cluster(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        self.neighbours_ = self.neighbours or int(np.clip(len(X) // 20, 5, 25))
        self.graphs_ = NeighbourGraphs(X, self.neighbours_)
        graph = self.graphs_.graph(self.neighbours_)
        # A small group cannot hold as many clusters as are wanted.
        most = min(self.cluster_range[1], max(2, len(X) // 5))
        fewest = min(self.cluster_range[0], max(2, len(X) // 10), most)
        wanted = self.n_clusters
        scan = self._scan(graph, (min(fewest, wanted or fewest), max(most, wanted or most)))

        counts, doubt = scan.n_clusters, scan.block_nvi + scan.nvi_tries
        outside = np.maximum(0, np.maximum(fewest - counts, counts - most))
        robust = scan.selected[outside[scan.selected] == 0]
        if wanted:
            preferences = [np.where(counts >= wanted, counts - wanted, len(X) - counts), doubt]
        else:
            preferences = [outside, ~np.isin(np.arange(len(counts)), robust), doubt]
        self.scale_ = int(np.lexsort(preferences[::-1])[0])
        others = robust[counts[robust] != counts[self.scale_]]
        self.scan_ = replace(scan, selected=np.union1d(others, [self.scale_]))

        labels = np.asarray(scan.partitions[self.scale_])
        if not wanted:
            return labels
        if counts[self.scale_] < wanted:  # nearly as many clusters as rows
            labels = np.arange(len(X))
        return Stability(graph).merged_down(labels, wanted, scan.scales[self.scale_])

    def _scan(self, graph: sparse.csr_array, span: tuple[int, int]) -> MarkovScan:
        """Scan the scales that `span` these numbers of clusters; stray nodes join clusters."""
        n_nodes = graph.shape[0]
        scales = scales_for(graph, span, self.scales or (40 if n_nodes < 3000 else 20), self.seed)
        tries = self.tries or (20 if n_nodes <= 800 else int(np.clip(40_000 // n_nodes, 4, 10)))
        scan = markov_scan(graph, scales, tries, self.seed, engine=self.engine)
        stability = Stability(graph)
        whole = [stability.without_strays(labels, span[1]) for labels in scan.partitions]
        return replace(scan, partitions=np.array(whole))
