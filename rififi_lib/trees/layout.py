"""How a forest lies in memory."""

from typing import NamedTuple

import numpy as np

CUT, ISOLATION, DENSE, DEPTH_LIMIT = range(4)
KIND_NAMES = ("cut", "isolation", "dense", "depth-limit")


class Trees(NamedTuple):
    """The nodes of all trees, one tree after another, each in pre-order.

    A node's number counts from its tree's root. The left child of a cut is the next node, and takes the rows
    with ``x[column] < threshold``.
    """

    start: np.ndarray  # (n_trees + 1,) where each tree's nodes begin
    column: np.ndarray  # (n_nodes,) 0 at a leaf
    threshold: np.ndarray  # (n_nodes,) -inf at a leaf, so that every row goes "right"
    right: np.ndarray  # (n_nodes,) the right child's number; a leaf is its own
    size: np.ndarray  # (n_nodes,) subsample rows in the node
    depth: np.ndarray  # (n_nodes,)
    kind: np.ndarray  # (n_nodes,) CUT, ISOLATION, DENSE or DEPTH_LIMIT


class Fences(NamedTuple):
    """For each column and tree, the values beyond which a row counts as far."""

    low: np.ndarray  # (n_columns, n_trees)
    high: np.ndarray  # (n_columns, n_trees)
    inner_low: np.ndarray  # (n_columns,) between the inner fences, a value is far in no tree
    inner_high: np.ndarray  # (n_columns,)
