"""A `ContextualDetector` of formats 1 and 2, which measured distances in another way and still does."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..context.distance import Comparison, total
from ..context.group_profiles import places
from ..context.rarity import Rarity
from ..distances.nearest import Search
from ..distances.scaling import Units
from ..tables.calendar import Calendar
from ..tables.unknown_codes import UnknownCodes

NO_PLACES = np.empty(0, np.int64)
NO_VALUES = np.empty(0)


class EarlierReferences(NamedTuple):
    """Takes the place of `References`. Numbers are not drawn in, and a stretch is a cluster's, by column."""

    units: Units
    rows: np.ndarray  # (n_references, n_features)
    columns: np.ndarray  # no longer read
    cluster: np.ndarray  # (n_references,)
    stretch: np.ndarray  # (n_clusters, n_features)
    usual: np.ndarray  # (n_features,)
    k: int
    allowances: Sequence[np.ndarray] = ()  # in format 2, a factor on the distance for each category

    def search(self) -> Search:
        return Search(self.units.measure(self.rows), self.units.cap)

    def compare(self, values: np.ndarray, search: Search) -> Comparison:
        found = search.find(self.units.measure(values), self.k)
        stretched = found.differences * self.stretch[self.cluster[found.closest]]
        differences = np.where(np.isnan(values), self.usual, stretched)
        allowance = np.ones(len(values))
        for column, table in zip(np.flatnonzero(self.units.is_category), self.allowances, strict=False):
            allowance = np.minimum(allowance, table[places(values[:, column])])
        return Comparison(allowance * total(differences), differences, found.rows, found.closest)


def upgrade(fields: dict[str, Any]) -> dict[str, Any]:
    """A detector's attributes as they are today, whether they come from a file or from a pickle."""
    if "farthest_" not in fields:
        return fields
    fields = dict(fields)
    references = fields["references_"]._replace(allowances=fields.pop("allowance_", ()))
    cutoff = fields.pop("farthest_")
    no_odd_values = np.full(len(references.usual), np.nan)
    rarity = Rarity(fields.pop("categorical_"), fields["rarity_"], no_odd_values)
    return fields | {
        "references_": references,
        "rarity_": rarity,
        "reference_clusters_": references.cluster,
        "distance_cutoff_": cutoff,
        "cluster_descriptions_": [""] * len(references.stretch),
        "unknown_codes_": UnknownCodes(NO_PLACES, NO_VALUES, NO_VALUES),
        "calendar_": Calendar(
            NO_PLACES, NO_VALUES, NO_VALUES, NO_VALUES, [], NO_PLACES, NO_PLACES, [], NO_VALUES
        ),
    }
