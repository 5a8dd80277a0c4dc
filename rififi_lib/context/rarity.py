"""What is an anomaly wherever it occurs: a rare category, a rare gap, or a cell that fits no column."""

from typing import NamedTuple

import numpy as np

from ..tables.encoding import Encoding
from ..tables.features import Feature
from ..tables.rows import Rows
from .group_profiles import places, tail_shares

RARE_SHARE = 0.01  # of the rows, for all of a table's rare categories together
RARE_RATIO = 0.2  # of the size of the average row's category
MOST_RARE_ROWS = 20  # a category with more is a small kind of row, and no slip
MOST_RARITY = 2.0


class Rarity(NamedTuple):
    """What is rare in each column. A rarity of 1 or more flags a row by itself."""

    categorical: list[int]
    by_category: list[np.ndarray]  # for each of those columns: its categories, an unseen one, a gap
    odd_values: np.ndarray  # (n_features,) the stand-in for an odd cell, or NaN if those are not rare

    def of(self, block: np.ndarray, complete: np.ndarray) -> np.ndarray | None:
        """Each value's rarity, or None if all are plainly 0. A gap is rare in a `complete` column."""
        gaps = np.isnan(block)
        if not self.categorical and np.isnan(self.odd_values).all() and not gaps.any():
            return None
        rarity = MOST_RARITY * (gaps & complete | (block == self.odd_values))
        for place, table in zip(self.categorical, self.by_category, strict=True):
            rarity[:, place] += table[places(block[:, place])]
        return rarity


def learn_rarity(rows: Rows, sample: np.ndarray, encoding: Encoding) -> Rarity:
    rare_share = max(RARE_SHARE, 1 / len(rows))
    features = encoding.features
    categorical = [place for place, feature in enumerate(features) if feature.kind == "category"]
    by_category = _by_category([features[place] for place in categorical], len(rows), rare_share)
    odd_values = encoding.odd_values()
    for place in np.flatnonzero((sample == odd_values).any(axis=0)).tolist():
        if np.mean(rows.column(place) == odd_values[place]) > rare_share:  # as "trace" is among rainfalls
            odd_values[place] = np.nan
    return Rarity(categorical, by_category, odd_values)


def _by_category(features: list[Feature], n_rows: int, rare_share: float) -> list[np.ndarray]:
    """The table's smallest categories are rare, as far as they hold `rare_share` of the rows together."""
    # Each column's last count is for an unseen category.
    all_counts = [np.append(feature.shares * n_rows, 0).round() for feature in features]
    all_rarities = [_in_its_column(counts, rare_share) for counts in all_counts]
    sizes = [counts[rarity > 0] for counts, rarity in zip(all_counts, all_rarities, strict=True)]
    pooled = np.concatenate([[0], *sizes])
    fits = tail_shares(pooled) * pooled.sum() <= rare_share * n_rows + 0.5
    largest = min(pooled.max(where=fits, initial=0), MOST_RARE_ROWS)
    return [
        np.append(rarity * (counts <= largest), 0)
        for counts, rarity in zip(all_counts, all_rarities, strict=True)
    ]


def _in_its_column(counts: np.ndarray, rare_share: float) -> np.ndarray:
    rarity = rare_share / np.maximum(tail_shares(counts), rare_share / MOST_RARITY)
    # Some of many like categories must be the smallest. That does not make them rare.
    is_small = counts <= RARE_RATIO * np.average(counts, weights=counts)
    return np.where(is_small & (rarity >= 1), rarity, 0)
