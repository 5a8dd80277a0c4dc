"""What must hold in a loaded model, because the kernels index its arrays without checking."""

from typing import Any

import numpy as np

from .forest import RIFIFI
from .leaf_clustering import Clusters, LeafClustering
from .tables.encoding import Encoding
from .tables.features import Feature
from .trees.layout import CUT, Fences, Trees

# The only classes that a file can name.
CLASSES: dict[str, Any] = {
    each.__name__: each for each in (RIFIFI, LeafClustering, Clusters, Encoding, Feature, Fences, Trees)
}


def _require(holds: Any, part: str) -> None:
    if not np.all(holds):
        raise ValueError(f"its {part} do not fit the rest of the model.")


def _expect(owner: Any, names: str, dtype: type, shape: tuple[int, ...], below: Any = None) -> None:
    """Some arrays' type and shape, and for indices, that they lie from 0 to just `below`."""
    for name in names.split():
        array, part = getattr(owner, name), f"{type(owner).__name__}.{name} values"
        _require(array.dtype == dtype and array.shape == shape, part)
        _require(below is None or (array >= 0) & (array < below), part)


def _check_encoding(encoding: Encoding) -> int:
    n_features, n_columns = len(encoding.features), len(encoding.names)
    _require(n_features > 0 and (n_features == n_columns or not encoding.numeric), "features")
    _expect(encoding, "used", np.int64, (n_features,), below=n_columns)
    _expect(encoding, "low high fill", np.float64, (n_features,))
    _expect(encoding, "n_gaps", np.int64, (n_features,))
    _expect(encoding, "complete", np.bool_, (n_features,))
    _require(np.isfinite([encoding.low, encoding.high, encoding.fill]), "ranges")
    for feature in encoding.features:
        if feature.kind == "category":
            _expect(feature, "codes", np.float64, (len(feature.categories) + 1,), below=np.inf)
            _expect(feature, "shares", np.float64, (len(feature.categories),))
            _require(np.diff(feature.codes) > 0, "category codes")
    return n_features


def _check_trees(trees: Trees, n_features: int) -> int:
    """Every descent must move forward inside its own tree, and stop at a leaf."""
    n_trees, n_nodes, lengths = len(trees.start) - 1, len(trees.kind), np.diff(trees.start)
    _expect(trees, "start", np.int64, (n_trees + 1,), below=n_nodes + 1)
    _require(n_trees > 0 and lengths.min() > 0 and lengths.sum() == n_nodes, "trees")
    _expect(trees, "kind", np.int8, (n_nodes,), below=4)
    _expect(trees, "threshold", np.float64, (n_nodes,))
    _expect(trees, "size depth", np.int32, (n_nodes,))
    _expect(trees, "column", np.uint32, (n_nodes,), below=n_features)
    _expect(trees, "right leftmost", np.uint32, (n_nodes,), below=lengths.repeat(lengths))
    node = np.arange(n_nodes) - trees.start[:-1].repeat(lengths)
    stays = (trees.right == node) & (trees.threshold == -np.inf)
    _require(np.where(trees.kind == CUT, trees.right > node, stays), "trees")
    return n_trees


def _check_clusters(clusters: Clusters, n_features: int) -> None:
    n_points = len(clusters.points)
    _check_trees(clusters.trees, n_features)
    _expect(clusters, "points", np.float64, (n_points, n_features))
    _expect(clusters, "scale", np.float64, (n_features,))
    _expect(clusters, "labels", np.int64, (n_points,), below=n_points)
    _expect(clusters, "neighbours", np.int32, (n_points, clusters.neighbours.shape[1]), below=n_points)
    _expect(clusters, "tenant", np.int32, clusters.trees.kind.shape, below=n_points)


def check_model(model: Any) -> None:
    """Raise an error unless the parts of a fitted model fit together."""
    model._check_parameters()
    n_features = _check_encoding(model.encoding_)
    if isinstance(model, RIFIFI):
        n_trees = _check_trees(model.trees_, n_features)
        _expect(model.fences_, "low high", np.float64, (n_features, n_trees))
        _expect(model.fences_, "inner_low inner_high", np.float64, (n_features,))
        _require(model.trees_.size[model.trees_.start[:-1]] == model.max_samples_, "subsample sizes")
        _require(np.isfinite(model.offset_), "cut-off values")
    else:
        _check_clusters(model.clusters_, n_features)
