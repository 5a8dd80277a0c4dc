"""The tree of groups that merging leaves behind, and the walks up and down it."""

from typing import NamedTuple

import numpy as np

from .._jit.threads import kernel


class Hierarchy(NamedTuple):
    """Groups are numbered as in scipy: the n points first, and then merge i makes group n + i."""

    children: np.ndarray  # (n_points - 1, 2) the groups that each merge joins
    sizes: np.ndarray  # (2 * n_points - 1,)
    smallest: int  # groups of fewer points cannot be clusters, and were merged first

    @property
    def n_points(self) -> int:
        return len(self.children) + 1

    def totals(self, of_points: np.ndarray | float, of_merges: np.ndarray | float) -> np.ndarray:
        """For each group, the sum of a value over its points and the merges that made it."""
        totals = np.empty(len(self.sizes))
        totals[: self.n_points] = of_points
        totals[self.n_points :] = of_merges
        _add_upward(self.children, totals)
        return totals

    def starts(self) -> np.ndarray:
        """Where each group begins, if the points are listed so that every group is one stretch."""
        starts = np.zeros_like(self.sizes)
        _list_downward(self.children, self.sizes, starts)
        return starts

    def joining_merges(self, ends: np.ndarray) -> np.ndarray:
        """For pairs of different points, of shape (2, n_pairs), the merge that brought them together."""
        parents = np.empty(len(self.sizes), np.int64)
        parents[self.children] = np.arange(self.n_points, len(self.sizes))[:, None]
        return _common_groups(parents, *np.ascontiguousarray(ends)) - self.n_points

    def last_merges(self, n_clusters: int) -> np.ndarray:
        """The merges to undo for a given number of clusters."""
        return np.arange(len(self.children), 0, -1) < n_clusters

    def cut(self, undone: np.ndarray) -> np.ndarray:
        """Each point's group, if some merges are undone. One that lies inside a kept merge is kept."""
        return _label_downward(self.children, undone)[: self.n_points]


@kernel
def _add_upward(children: np.ndarray, totals: np.ndarray) -> None:
    for merge, (a, b) in enumerate(children):
        totals[len(children) + 1 + merge] += totals[a] + totals[b]


@kernel
def _common_groups(parents: np.ndarray, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    common = np.empty_like(firsts)
    for pair in range(len(firsts)):
        a, b = firsts[pair], seconds[pair]
        while a != b:
            a, b = parents[min(a, b)], max(a, b)
        common[pair] = a
    return common


@kernel
def _list_downward(children: np.ndarray, sizes: np.ndarray, starts: np.ndarray) -> None:
    for merge in range(len(children) - 1, -1, -1):
        a, b = children[merge, 0], children[merge, 1]
        starts[a] = starts[len(children) + 1 + merge]
        starts[b] = starts[a] + sizes[a]


@kernel
def _label_downward(children: np.ndarray, undone: np.ndarray) -> np.ndarray:
    labels = np.arange(2 * len(children) + 1)
    for merge in range(len(children) - 1, -1, -1):
        group = len(children) + 1 + merge
        if labels[group] != group or not undone[merge]:
            labels[children[merge, 0]] = labels[children[merge, 1]] = labels[group]
    return labels
