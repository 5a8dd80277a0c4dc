"""What must hold in a loaded model, because the kernels index its arrays without checking."""

from typing import Any

import numpy as np

from ..context.detector import ContextualDetector
from ..context.profiles import Profiles
from ..context.references import MOST_REFERENCES, References, Units
from ..forest import RIFIFI
from ..leaf_clustering.estimator import LeafClustering
from ..leaf_clustering.placing import Clusters
from ..tables.encoding import Encoding
from ..tables.features import Feature
from ..trees.layout import CUT, Fences, Trees

# The only classes that a file can name.
ESTIMATORS = (RIFIFI, LeafClustering, ContextualDetector)
PARTS = (Encoding, Feature, Trees, Fences, Clusters, References, Units, Profiles)
CLASSES: dict[str, Any] = {each.__name__: each for each in ESTIMATORS + PARTS}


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
    """Each must be a whole binary tree in pre-order, whose leaves keep the rows that reach them."""
    n_trees, n_nodes, lengths = len(trees.start) - 1, len(trees.kind), np.diff(trees.start)
    _expect(trees, "start", np.int64, (n_trees + 1,), below=n_nodes + 1)
    _require(n_trees > 0 and lengths.min() > 0 and lengths.sum() == n_nodes, "trees")
    _expect(trees, "kind", np.int8, (n_nodes,), below=4)
    _expect(trees, "threshold", np.float64, (n_nodes,))
    _expect(trees, "size depth", np.int32, (n_nodes,), below=np.inf)
    _expect(trees, "column", np.uint32, (n_nodes,), below=n_features)
    _expect(trees, "right", np.uint32, (n_nodes,))
    tree, step = np.arange(n_trees).repeat(lengths), np.where(trees.kind == CUT, 1, -1)
    pending = step.cumsum() - step + tree  # right children still to come, before each node
    _require(pending.min() >= 0 and not pending[trees.start[:-1]].any() and step.sum() == -n_trees, "trees")
    order, following = np.argsort(pending, kind="stable"), np.empty(n_nodes, np.int64)
    following[order] = np.roll(order, -1)  # the next node with as many pending is a cut's right child
    _require(trees.start[tree] + trees.right == np.where(step > 0, following, np.arange(n_nodes)), "trees")
    _require(np.where(step > 0, np.isfinite(trees.threshold), trees.threshold == -np.inf), "trees")
    return n_trees


def _check_clusters(clusters: Clusters, n_features: int) -> None:
    n_points = len(clusters.points)
    _check_trees(clusters.trees, n_features)
    _expect(clusters, "points", np.float64, (n_points, n_features))
    _expect(clusters, "scale", np.float64, (n_features,))
    _expect(clusters, "labels", np.int64, (n_points,), below=n_points)
    _expect(clusters, "neighbours", np.int32, (n_points, clusters.neighbours.shape[1]), below=n_points)
    _expect(clusters, "tenant", np.int32, clusters.trees.kind.shape, below=n_points)


def _check_references(references: References, n_clusters: int, n_features: int) -> None:
    n_references, units = len(references.rows), references.units
    _require(type(references.k) is int and 0 < references.k < n_references <= MOST_REFERENCES, "references")
    _expect(references, "rows", np.float64, (n_references, n_features))
    _expect(references, "columns", np.float32, (n_features, n_references))
    _expect(references, "cluster", np.int64, (n_references,), below=n_clusters)
    _expect(references, "stretch", np.float64, (n_clusters, n_features))
    _expect(references, "usual", np.float64, (n_features,))
    _expect(units, "centre spread", np.float64, (n_features,))
    _expect(units, "cap", np.float32, (n_features,))
    # The search for neighbours needs distances that are neither negative nor NaN.
    _require(np.isfinite([*references.columns.T, units.centre, units.spread]), "references")
    _require((units.spread > 0) & (units.cap >= 0), "units")


def check_model(model: Any) -> None:
    """Raise an error unless the parts of a fitted model fit together."""
    model._check_parameters()
    n_features = _check_encoding(model.encoding_)
    _require(isinstance(model, LeafClustering) or np.isfinite(model.offset_), "cut-off values")
    if isinstance(model, RIFIFI):
        n_trees = _check_trees(model.trees_, n_features)
        _expect(model.fences_, "low high", np.float64, (n_features, n_trees))
        _expect(model.fences_, "inner_low inner_high", np.float64, (n_features,))
        _require(model.trees_.size[model.trees_.start[:-1]] == model.max_samples_, "subsample sizes")
    elif isinstance(model, LeafClustering):
        _check_clusters(model.clusters_, n_features)
    else:
        _check_references(model.references_, model.n_clusters_, n_features)
        _expect(model.profiles_, "low middle high sd", np.float64, (model.n_clusters_, n_features))
        _expect(model.overall_, "low middle high sd", np.float64, (1, n_features))
        _require(model.farthest_ > 0, "units")
        shapes = [(len(model.encoding_.features[j].categories) + 2,) for j in model.categorical_]
        _require([each.shape for each in model.rarity_] == shapes, "rarities")
        _require([each.shape for each in model.allowance_] in (shapes, []), "allowances")
