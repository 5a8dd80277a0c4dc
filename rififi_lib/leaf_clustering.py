"""Clusters of any shape, from the leaves that neighbouring rows share. The method is ours, not published."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import ClusterMixin
from sklearn.utils import check_random_state

from .base import TableEstimator, check_integer
from .tables.rows import Rows
from .trees import graph
from .trees.graph import LINKS, MUTUAL, STRENGTH, Graph, Merges
from .trees.grow import Rule, draw_subsamples, grow_forest
from .trees.layout import Trees
from .trees.route import find_leaves
from .trees.threads import map_blocks, read_only

SAMPLE_ROWS = 4096
MOST_CLUSTERS = 1000
N_NEIGHBOURS = 32
N_LINKING_TREES = 64
N_PLACING_TREES = 6
SPLIT_PRICE = 4.0  # in standard errors


class Clusters(NamedTuple):
    """Labelled rows, and what it takes to find the one nearest to any other row."""

    points: np.ndarray  # (n_points, n_columns) in the table's own units
    labels: np.ndarray  # (n_points,) from 0, the largest cluster first
    scale: np.ndarray  # (n_columns,) makes the columns comparable
    neighbours: np.ndarray  # (n_points, n_neighbours)
    trees: Trees  # classic isolation trees, grown until each point has its own leaf
    tenant: np.ndarray  # (n_nodes,) the point in each leaf

    @property
    def n_clusters(self) -> int:
        return int(self.labels.max()) + 1

    def assign(self, X: np.ndarray) -> np.ndarray:
        """The cluster of each row of float64 `X`, in which NaN is a gap; shape (n_rows,)."""
        if self.n_clusters == 1:
            return np.zeros(len(X), np.int64)
        candidates = self.tenant.take(_apply(self.trees, X) + self.trees.start[:-1])
        arrays = (
            np.require(X, requirements="CA"),
            candidates,
            self.points,
            self.scale,
            self.neighbours,
            self.labels,
        )
        return graph.nearest_labels(*map(read_only, arrays))


class LeafClustering(ClusterMixin, TableEstimator):
    """Clusters of any shape, with their number given or found.

    In a sample of the table, each row is linked to its neighbours, the more strongly the more often a RIFIFI
    forest leaves the two in one leaf. Groups merge along the strongest links, and stay apart where a gap or a
    valley in the density lies between them. Every row then joins the cluster of the sampled row nearest to
    it, so time and memory grow in line with the rows. The columns' units do not matter.

    Parameters
    ----------
    n_clusters : int or None, default=None
        None finds the number, which is 1 for a table without clusters.
    random_state : int, RandomState or None, default=None
    n_jobs : int or None, default=-1
        Threads; -1 is every core that the process may use. Results do not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
        Each fitted row's cluster, the same as `predict` gives it. No row is left out as noise.
    n_clusters_ : int
    clusters_ : Clusters
        The sampled rows and their labels.
    """

    def __init__(
        self, n_clusters: int | None = None, random_state: Any = None, n_jobs: int | None = -1
    ) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.n_jobs = n_jobs

    def predict(self, X: Any) -> Any:
        """Each row's cluster, of shape (n_rows,). A row with gaps is placed by its other columns."""
        return self._per_row(self._assign, X, "cluster")

    def _check_parameters(self) -> None:
        if self.n_clusters is not None:
            check_integer("n_clusters", self.n_clusters, 1, MOST_CLUSTERS)

    def _fit(self, rows: Rows) -> None:
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        sample = rows.take(rng.choice(len(rows), min(len(rows), SAMPLE_ROWS), replace=False))
        complete = sample[~np.isnan(sample).any(axis=1)]
        # Filled gaps line up and look like clusters, so they are the last resort.
        enough = len(complete) >= max(len(sample) / 4, self.n_clusters or 1)
        sample = complete if enough else rows.filled(sample, self.encoding_.fill)
        self.clusters_ = find_clusters(sample, self.n_clusters, rng, self.n_jobs)
        self.n_clusters_ = self.clusters_.n_clusters
        self.labels_ = self._assign(rows)

    def _assign(self, rows: Rows) -> np.ndarray:
        labels = np.empty(len(rows), np.int64)

        def assign(start: int, stop: int) -> None:
            block = rows.block(start, stop)
            rows.refuse_infinite(block)
            labels[start:stop] = self.clusters_.assign(block)

        rows.map(assign, self.n_jobs)
        return labels


def find_clusters(
    sample: np.ndarray, n_clusters: int | None, rng: np.random.Generator, n_jobs: int | None = None
) -> Clusters:
    """Cluster a finite float64 `sample` of shape (n_rows, n_columns). Time grows as the rows squared."""
    sample = np.ascontiguousarray(rng.permutation(sample) if len(sample) > 1 else sample.repeat(2, axis=0))
    points, scale = standardise(sample, rng)
    neighbours = nearest_neighbours(points, n_jobs)
    links = link(points, neighbours, leaf_shares(points, neighbours, rng, n_jobs))
    smallest = min(10, int(np.sqrt(len(points)) / 2) + 1)
    merges = merge(links, smallest)
    is_split = best_splits(merges, split_evidence(points, merges, smallest) - SPLIT_PRICE)
    labels = vote(links, cut(merges, is_split, min(n_clusters or is_split.sum() + 1, len(points))))

    trees = _grow(sample, N_PLACING_TREES, len(sample), np.inf, len(sample), rng, n_jobs)
    leaves, tenant = _apply(trees, sample) + trees.start[:-1], np.zeros(len(trees.kind), np.int32)
    np.maximum.at(tenant, leaves, np.arange(len(sample), dtype=np.int32)[:, None])
    twin = tenant[leaves[:, 0]]  # equal rows share a leaf, and must share a label
    labels = _by_size(labels[twin])
    if n_clusters is not None and labels.max() + 1 < n_clusters:
        distinct = sample[np.unique(twin)]
        if len(distinct) < n_clusters:
            raise ValueError(
                f"n_clusters={n_clusters} is more than the distinct rows among the n_samples={len(sample)} "
                f"that were drawn. Ask for at most {len(distinct)}, or leave n_clusters=None."
            )
        return find_clusters(distinct, n_clusters, rng, n_jobs)
    return Clusters(sample, labels, scale, neighbours, trees, tenant)


def standardise(sample: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows with each column's range, far values aside, scaled to about 1; and the columns' factors."""
    ordered = np.sort(sample, axis=0)
    tail = len(sample) // 40 + (len(sample) > 10)
    low, high = ordered[tail], ordered[-1 - tail]
    reach = np.where(low < high, high - low, np.inf)
    width = np.minimum(ordered[-1], high + reach) - np.maximum(ordered[0], low - reach)
    scale = np.divide(1, width, out=np.zeros_like(width), where=width > 1e-300)
    bound = 1e6 * np.minimum(width, 1e300)  # squares must fit in float32
    points, ordered = (
        np.clip(each - ordered[len(sample) // 2], -bound, bound) * scale for each in (sample, ordered)
    )
    # Rounded values would form a cluster each, so they are spread over their rounding step.
    steps = np.diff(ordered, axis=0)
    step = np.minimum(steps.min(axis=0, where=steps > 0, initial=1), points.std(axis=0))
    return points + (rng.random(points.shape) - 0.5) * np.maximum(step, 1e-5 * (scale > 0)), scale


def nearest_neighbours(points: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """Each point's nearest others, the nearest first; shape (n_points, n_neighbours)."""
    columns = np.ascontiguousarray(points.T, np.float32)
    found = np.empty((len(points), min(N_NEIGHBOURS, len(points) - 1)), np.int32)
    map_blocks(
        lambda start, stop: graph.nearest_rows(columns, start, found[start:stop]), len(found), 256, n_jobs
    )
    return found


def leaf_shares(
    points: np.ndarray,
    neighbours: np.ndarray,
    rng: np.random.Generator,
    n_jobs: int | None,
    density_threshold: float = 2.0,
) -> np.ndarray:
    """The share of trees that leave each point and each of its neighbours together."""
    points = points.clip(-1, 1)  # a far value would widen the margin
    trees = _grow(points, N_LINKING_TREES, min(256, len(points) // 2), density_threshold, 12, rng, n_jobs)
    return graph.shared_leaves(_apply(trees, points), neighbours)


def link(points: np.ndarray, neighbours: np.ndarray, shares: np.ndarray) -> Graph:
    """Weigh the link between each pair of neighbours by their ranks for each other and their shared leaves."""
    n_points, k = neighbours.shape
    closeness = np.exp(-np.arange(k) / np.log(n_points))
    closeness = np.append(closeness / closeness.sum(), 0)  # rank k: not a neighbour
    rank_back = graph.ranks_back(neighbours)
    row, rank = np.nonzero((rank_back == k) | (neighbours > np.arange(n_points)[:, None]))  # each pair once
    ours, theirs = closeness[rank], closeness[rank_back[row, rank]]
    weights = np.zeros((len(row) + n_points, 3))
    weights[: len(row), MUTUAL] = mutual = np.sqrt(ours * theirs)
    weights[: len(row), STRENGTH] = (mutual + 0.1 * (ours + theirs)) * (shares[row, rank] + 0.01) ** 2
    weights[: len(row), LINKS] = (1 + (theirs > 0)) / (2 * k)
    # A faint ring through all rows, which are in random order, lets groups without common neighbours merge.
    ring = np.arange(n_points)
    weights[len(row) :, STRENGTH] = 1e-20 / (1e-6 + np.square(points - points[ring - 1]).sum(axis=1))
    ends = np.array([np.append(row, ring), np.append(neighbours[row, rank], ring[ring - 1])], np.uint16)
    order = np.argsort(ends.ravel(), kind="stable")
    start = np.append(0, np.bincount(ends.ravel()).cumsum())
    return Graph(start, ends[::-1].ravel()[order].astype(np.int64), weights.take(order, axis=0, mode="wrap"))


def merge(links: Graph, smallest: int) -> Merges:
    """The hierarchy of groups, from single rows to the whole sample."""
    n = len(links.start) - 2
    pair, size = np.empty((2, n, 2), np.int64)
    merges = Merges(pair, size, np.empty((n, 3)), np.empty(n), np.full(n + 1, -1))
    volume = np.add.reduceat(links.weights[:, STRENGTH], links.start[:-1])
    graph.merge_groups(Graph(*map(np.copy, links)), volume, smallest, merges)
    return merges


def split_evidence(points: np.ndarray, merges: Merges, smallest: int) -> np.ndarray:
    """For each merge, the signs that its two groups are apart, in about standard errors: gap plus valley."""
    size, evidence = merges.size.min(axis=1), np.zeros(len(merges.size))
    expected = np.maximum(merges.section, merges.border[:, LINKS] / 2)
    shortfall = np.log(np.maximum(expected / (merges.border[:, MUTUAL] + 0.01), 1))
    gap = 1.5 * np.sqrt(expected) * shortfall * size / (size + 30)
    for step in np.flatnonzero(size >= smallest):
        valley = graph.valley_depth(points, merges.following, merges.pair[step, 0], *merges.size[step])
        evidence[step] = gap[step] + max(valley, 0)
    return evidence


def best_splits(merges: Merges, gain: np.ndarray) -> np.ndarray:
    """Which merges to undo for the largest total gain, when undoing one means undoing those above it."""
    pairs, worth, is_split = merges.pair.tolist(), [0.0] * (len(gain) + 1), []
    for (a, b), own in zip(pairs, gain.tolist(), strict=True):
        worth[a] = max(own + worth[a] + worth[b], 0)
        is_split.append(worth[a] > 0)
    is_open = [True] * len(worth)
    for step, (a, b) in reversed(list(enumerate(pairs))):
        is_split[step] = is_open[a] = is_open[b] = is_open[a] and is_split[step]
    return np.array(is_split)


def cut(merges: Merges, is_split: np.ndarray, n_clusters: int) -> np.ndarray:
    """Each row's group after undoing the latest merges, those in `is_split` before all others."""
    kept = np.argsort(is_split, kind="stable")[: len(is_split) + 1 - n_clusters]
    labels = list(range(len(is_split) + 1))
    for a, b in merges.pair[kept[::-1]].tolist():
        labels[b] = labels[a]
    return _by_size(np.array(labels))


def vote(links: Graph, labels: np.ndarray) -> np.ndarray:
    """Smooth the borders: twice, each row takes the label to which it is most strongly linked."""
    strength = sparse.csr_array((links.weights[:, STRENGTH], links.target, links.start))
    voted = labels
    for _ in range(2):
        voted = (strength @ np.eye(labels.max() + 1)[voted]).argmax(axis=1)
    return voted if len(np.unique(voted)) > labels.max() else labels  # no cluster may be voted away


def _by_size(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 for the largest."""
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def _grow(
    X: np.ndarray,
    n_trees: int,
    n_samples: int,
    density_threshold: float,
    max_depth: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Trees:
    states = rng.integers(2**64, size=(n_trees, 1), dtype=np.uint64)
    rule = Rule(np.full(X.shape[1], 0.05), density_threshold, max_depth)
    return grow_forest(X, draw_subsamples(len(X), n_samples, states), states, rule, n_jobs)[0]


def _apply(trees: Trees, X: np.ndarray) -> np.ndarray:
    leaves = np.empty((len(X), len(trees.start) - 1), np.int32)
    find_leaves(X, trees, leaves)
    return leaves
