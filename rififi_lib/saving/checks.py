"""What must hold in a loaded model, because the kernels index its arrays without checking."""

from typing import Any

import numpy as np

from ..trees.layout import CUT, Trees


def require(holds: Any, part: str) -> None:
    if not np.all(holds):
        raise ValueError(f"its {part} do not fit the rest of the model.")


def expect(owner: Any, names: str, dtype: type, shape: tuple[int, ...], below: Any = None) -> None:
    """Some arrays' type and shape, and for indices, that they lie from 0 to just `below`."""
    for name in names.split():
        array = getattr(owner, name)
        part = f"{type(owner).__name__}.{name} values"
        require(array.dtype == dtype and array.shape == shape, part)
        require(below is None or (array >= 0) & (array < below), part)


def check_trees(trees: Trees, n_features: int) -> int:
    """Each must be a whole binary tree in pre-order, whose leaves keep the rows that reach them."""
    n_trees = len(trees.start) - 1
    n_nodes = len(trees.kind)
    lengths = np.diff(trees.start)
    expect(trees, "start", np.int64, (n_trees + 1,), below=n_nodes + 1)
    require(n_trees > 0 and lengths.min() > 0 and lengths.sum() == n_nodes, "trees")
    expect(trees, "kind", np.int8, (n_nodes,), below=4)
    expect(trees, "threshold", np.float64, (n_nodes,))
    expect(trees, "size depth", np.int32, (n_nodes,), below=np.inf)
    expect(trees, "column", np.uint32, (n_nodes,), below=n_features)
    expect(trees, "right", np.uint32, (n_nodes,))

    tree = np.arange(n_trees).repeat(lengths)
    is_cut = trees.kind == CUT
    step = np.where(is_cut, 1, -1)
    pending = step.cumsum() - step + tree  # right children still to come, before each node
    require(pending.min() >= 0 and not pending[trees.start[:-1]].any() and step.sum() == -n_trees, "trees")
    order = np.argsort(pending, kind="stable")
    following = np.empty(n_nodes, np.int64)
    following[order] = np.roll(order, -1)  # the next node with as many pending is a cut's right child
    require(trees.start[tree] + trees.right == np.where(is_cut, following, np.arange(n_nodes)), "trees")
    require(np.where(is_cut, np.isfinite(trees.threshold), trees.threshold == -np.inf), "trees")
    return n_trees
