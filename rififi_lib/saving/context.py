"""A saved `ContextualDetector`."""

from typing import Any

import numpy as np

from ..context.detector import ContextualDetector
from ..context.distance import References
from ..context.group_profiles import Profiles
from ..context.rarity import Rarity
from ..context.units import LONGEST_TAIL
from ..distances.scaling import Units
from ..tables.calendar import Calendar
from ..tables.unknown_codes import UnknownCodes
from .checks import expect, require
from .columns import check_calendar
from .context_formats_1_and_2 import EarlierReferences, upgrade

CLASSES = (ContextualDetector, References, EarlierReferences, Units, Rarity, Profiles, Calendar, UnknownCodes)
MIGRATIONS: dict[str, Any] = {
    "References": lambda fields: EarlierReferences(**fields),
    "ContextualDetector": upgrade,
}


def check(model: ContextualDetector, n_features: int) -> None:
    check_unknown_codes(model.unknown_codes_, n_features)
    check_calendar(model.calendar_, n_features)
    n_seen = n_features + len(model.calendar_.stamps)
    n_clusters = model.n_clusters_
    features = model.encoding_.features
    category_shapes = [(len(each.categories) + 2,) for each in features if each.kind == "category"]
    references: Any = model.references_
    _check_references(references, n_seen)
    n_references = len(references.rows)
    expect(model, "reference_clusters_", np.int64, (n_references,), below=n_clusters)
    if isinstance(references, EarlierReferences):
        expect(references, "columns", np.float32, (n_seen, n_references))
        expect(references, "cluster", np.int64, (n_references,), below=n_clusters)
        expect(references, "stretch", np.float64, (n_clusters, n_seen))
        require([each.shape for each in references.allowances] in (category_shapes, []), "allowances")
    else:
        expect(references, "stretch", np.float64, (n_references,))
    expect(model.profiles_, "low middle high sd", np.float64, (n_clusters, n_seen))
    expect(model.overall_, "low middle high sd", np.float64, (1, n_seen))
    require(len(model.cluster_descriptions_) == n_clusters, "descriptions")
    require(model.distance_cutoff_ > 0, "units")
    expect(model.rarity_, "odd_values", np.float64, (n_features,))
    require([each.shape for each in model.rarity_.by_category] == category_shapes, "rarities")


def check_unknown_codes(codes: UnknownCodes, n_features: int) -> None:
    expect(codes, "columns", np.int64, (len(codes.columns),), below=n_features)
    expect(codes, "values shares", np.float64, (len(codes.columns),))


def _check_references(references: References, n_features: int) -> None:
    units = references.units
    require(type(references.k) is int and 0 < references.k < len(references.rows), "references")
    expect(references, "rows", np.float64, (len(references.rows), n_features))
    expect(references, "usual", np.float64, (n_features,))
    expect(units, "centre spread", np.float64, (n_features,))
    expect(units, "cap", np.float32, (n_features,))
    require(np.shape(units.tails) in ((), (2, n_features)), "tails")
    require(np.shape(units.is_constant) in ((), (n_features,)), "constant columns")
    # The search for neighbours needs distances that are neither negative nor NaN.
    require(np.isfinite([*references.rows, units.centre, units.spread]), "references")
    require(
        (units.spread > 0) & (units.cap >= 0) & (units.tails >= 1) & (units.tails <= LONGEST_TAIL), "units"
    )
