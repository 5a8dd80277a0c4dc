"""Which categories are rare, and which go together."""

from typing import NamedTuple

import numpy as np

from .._jit.threads import kernel
from ..tables.features import Feature
from .spelling import MOST_SHARE, likely_spelling
from .tails import CERTAIN

MOST_LEVELS = 2000  # in all columns together; a column's rarer categories share one level
PAIR_WEIGHT = 2.5  # a pair that chance would give to 20 rows, and that only one has, scores about 3


class Categories(NamedTuple):
    """A column's levels are its common categories, then one for all others, then one for a gap.

    Levels are numbered through all columns. Level 0 is one that every row has.
    """

    starts: np.ndarray  # (n_columns + 1,) each column's first level
    together: np.ndarray  # (n_levels, n_levels) the sampled rows that have both

    def scores(self, levels: np.ndarray) -> np.ndarray:
        """How much rarer than by chance each value's rarest pairing is; shape (n_columns, n_rows)."""
        ratios = np.ones((len(levels) - 1, levels.shape[1]))
        shares = self.together[0] / self.together[0, 0]
        shares[self.starts[1:] - 1] = 0  # a gap goes with anything
        _rarest_pairs(self.together, levels[1:].view(np.uint64), shares, ratios)
        return PAIR_WEIGHT * np.log10(ratios)

    def affinities(self, levels: np.ndarray) -> np.ndarray:
        """The log-likelihood of each level, given each row's other columns; shape (n_rows, n_levels)."""
        counts = self.together[0]
        total = np.tile(np.log(counts + 1), (levels.shape[1], 1))
        for column, given in enumerate(levels[1:]):
            chances = (self.together[given] + (counts[given, None] + 1) / counts[0]) / (counts + 1)
            chances[:, self.starts[column] : self.starts[column + 1]] = 1
            total += np.log(chances)
        return total


def to_levels(codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """From codes of shape (n_columns, n_rows) to levels of shape (1 + n_columns, n_rows)."""
    gap = np.diff(starts)[:, None] - 1
    levels = np.zeros((1 + len(codes), codes.shape[1]), np.int64)
    levels[1:] = starts[:-1, None] + np.fmin(np.minimum(codes, gap - 1), gap)
    return levels


@kernel
def count_together(levels: np.ndarray, n_levels: int) -> np.ndarray:
    together = np.zeros((n_levels, n_levels))
    for one in levels:
        for other in levels:
            for row in range(len(one)):
                together[one[row], other[row]] += 1
    return together


@kernel
def _rarest_pairs(together: np.ndarray, levels: np.ndarray, shares: np.ndarray, ratios: np.ndarray) -> None:
    """The rows that chance would give a pair over those that have it. A row does not vouch for itself."""
    n_rows = together[0, 0]
    for one in range(len(levels)):
        for other in range(one):
            for row in range(levels.shape[1]):
                first, second = levels[one, row], levels[other, row]
                ratio = (shares[first] * shares[second] * n_rows + 1) / max(together[first, second], 1.0)
                ratios[one, row] = max(ratios[one, row], ratio)
                ratios[other, row] = max(ratios[other, row], ratio)


def number_levels(features: list[Feature]) -> np.ndarray:
    """Each column's first level. The commonest categories of the table get levels of their own."""
    shares = np.concatenate([[], *(feature.shares for feature in features)])
    owners = np.repeat(np.arange(len(features)), [len(feature.shares) for feature in features])
    n_common = np.bincount(owners[np.argsort(-shares, kind="stable")[:MOST_LEVELS]], minlength=len(features))
    return np.cumsum([1, *(np.maximum(n_common, 1) + 2)])


def rarities(feature: Feature, n_rows: int) -> np.ndarray:
    """A score for each category, then for an unseen one, an unseen misspelt one, and a gap.

    It is minus log10 of the share of the rows whose category is at least as rare.
    """
    shares = feature.shares.copy()
    rare = np.flatnonzero(shares <= MOST_SHARE)
    misspelt = [
        code for code in rare if likely_spelling(feature.categories[code], feature, shares[code]) >= 0
    ]
    shares[misspelt] = 0
    ascending = np.sort(shares)
    half_a_row = 0.5 / n_rows
    unseen = 3 * half_a_row  # as rare as those seen once
    as_rare = np.append(0, ascending.cumsum())[np.searchsorted(ascending, np.append(shares, unseen), "right")]
    scores = np.maximum(-np.log10(as_rare + half_a_row), 0)
    scores[misspelt] = CERTAIN
    return np.append(scores, [CERTAIN, 0])
