"""A saved `ContextualDetector`."""

from typing import Any

import numpy as np

from ..context.detector import ContextualDetector
from ..context.profiles import Profiles
from ..context.references import MOST_REFERENCES, References, Units
from .checks import expect, require

CLASSES = (ContextualDetector, References, Units, Profiles)
MIGRATIONS: dict[str, Any] = {}


def check(model: ContextualDetector, n_features: int) -> None:
    _check_references(model.references_, model.n_clusters_, n_features)
    expect(model.profiles_, "low middle high sd", np.float64, (model.n_clusters_, n_features))
    expect(model.overall_, "low middle high sd", np.float64, (1, n_features))
    require(model.farthest_ > 0, "units")
    shapes = [(len(model.encoding_.features[j].categories) + 2,) for j in model.categorical_]
    require([each.shape for each in model.rarity_] == shapes, "rarities")
    require([each.shape for each in model.allowance_] in (shapes, []), "allowances")


def _check_references(references: References, n_clusters: int, n_features: int) -> None:
    n_references, units = len(references.rows), references.units
    require(type(references.k) is int and 0 < references.k < n_references <= MOST_REFERENCES, "references")
    expect(references, "rows", np.float64, (n_references, n_features))
    expect(references, "columns", np.float32, (n_features, n_references))
    expect(references, "cluster", np.int64, (n_references,), below=n_clusters)
    expect(references, "stretch", np.float64, (n_clusters, n_features))
    expect(references, "usual", np.float64, (n_features,))
    expect(units, "centre spread", np.float64, (n_features,))
    expect(units, "cap", np.float32, (n_features,))
    # The search for neighbours needs distances that are neither negative nor NaN.
    require(np.isfinite([*references.columns.T, units.centre, units.spread]), "references")
    require((units.spread > 0) & (units.cap >= 0), "units")
