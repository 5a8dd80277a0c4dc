"""Step 4 of `LeafClustering`: which merges joined separate clusters, and so how many clusters there are."""

import numpy as np

from .design import Design
from .hierarchy import Hierarchy
from .links import Links
from .necks import neck_narrowness
from .valleys import valley_depths

BARELY = 1e-9


def merges_to_undo(hierarchy: Hierarchy, links: Links, design: Design) -> np.ndarray:
    """The cut whose clusters have the most evidence in all, when each costs a price.

    A cluster's evidence is that of the merge that ended it. So a lumpy shape that stands well clear of all
    others stays whole, unless its lumps together have more to show.
    """
    tested = np.flatnonzero(hierarchy.sizes[hierarchy.children].min(axis=1) >= hierarchy.smallest)
    worth = np.zeros(len(hierarchy.sizes))  # the whole sample, as one cluster, is worth 0
    worth[hierarchy.children[tested]] = _part_worths(hierarchy, links, tested, design)[:, None]
    undone = np.zeros(len(hierarchy.children), bool)
    for merge, (a, b) in zip(tested, hierarchy.children[tested].tolist(), strict=True):
        group = hierarchy.n_points + merge
        undone[merge] = worth[a] + worth[b] > worth[group]
        worth[group] = max(worth[a] + worth[b], worth[group])
    return undone


def _part_worths(hierarchy: Hierarchy, links: Links, merges: np.ndarray, design: Design) -> np.ndarray:
    """The evidence that each of some merges joined separate clusters, less the price of a cluster."""
    crossed = hierarchy.joining_merges(links.ends)
    necks = neck_narrowness(hierarchy, links, crossed, merges, design)
    valleys = valley_depths(hierarchy, links, merges, design)
    worths = design.neck_weight * necks + design.valley_weight * valleys - design.price
    # Groups without any link between them are separate, even if they are too small to pass the tests.
    is_linked = np.bincount(crossed, minlength=len(hierarchy.children))[merges] > 0
    return np.where(is_linked, worths, np.maximum(worths, BARELY))
