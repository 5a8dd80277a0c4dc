"""Values that stand for "unknown", such as -999, 999 or 9999-12-31.

A code is repeated, looks like one, and lies apart from its column's other values. All three are needed:
equal far rows may be true anomalies, and 999 among prices is a price.
"""

import warnings
from typing import NamedTuple

import numpy as np

from .encoding import ColumnWarning
from .features import Feature

LEAST_SHARE = 0.01  # of the rows; a rarer value is left to be found as an error
FEWEST_ROWS = 5
MOST_SHARE = 0.9
N_DIGITS = 10
REPEATS = [digit * length for digit in "789" for length in range(2, N_DIGITS + 1)]
NEAR_NINES = ["9" * length + last for last in "678" for length in range(1, N_DIGITS)]
CODE_DIGITS = [int(code.ljust(N_DIGITS, "0")) for code in ["9", *REPEATS, *NEAR_NINES]]  # and -1
MANY_VALUES = 20  # with fewer, -1 may be one step of a scale
DAY = 86_400.0
FIRST_REAL_DATE = DAY  # 1970-01-01 and the days before it are where clocks and spreadsheets start
LAST_REAL_DATE = (np.datetime64("2099-01-01") - np.datetime64("1970-01-01")) / np.timedelta64(1, "s")


class UnknownCodes(NamedTuple):
    """A table's codes for unknown. Each array has shape (n_codes,), and a column may have several."""

    columns: np.ndarray  # places among the features
    values: np.ndarray
    shares: np.ndarray  # of the training rows

    def hide(self, block: np.ndarray) -> np.ndarray:
        """Rows of features, with gaps in place of the codes. The block itself is left as it is."""
        if not len(self.columns):
            return block
        hidden = block.copy(order="K")
        for column, value in zip(self.columns, self.values, strict=True):
            hidden[block[:, column] == value, column] = np.nan
        return hidden

    def warn(self, features: list[Feature]) -> None:
        """Say once which values are read as gaps."""
        notes = [
            f"Column {features[column].name!r}: {features[column].format(value, 6)} stands for unknown "
            f"in {share:.0%} of the rows, and is read as a gap."
            for column, value, share in zip(*self, strict=True)
        ]
        if notes:
            warnings.warn(" ".join(notes), ColumnWarning, stacklevel=4)


def learn_unknown_codes(sample: np.ndarray, features: list[Feature]) -> UnknownCodes:
    """Find the codes in a sample of rows, of shape (n_rows, n_features), in which a gap is NaN."""
    fewest = max(FEWEST_ROWS, round(LEAST_SHARE * len(sample)))
    ordered = np.sort(sample.T)
    probes = ordered[:, :: fewest // 2]  # a value that is repeated so often fills two neighbouring probes
    repeated = np.where(probes[:, 1:] == probes[:, :-1], probes[:, 1:], np.nan)
    kinds = np.array([feature.kind for feature in features])[:, None]
    is_placeholder = (repeated < FIRST_REAL_DATE) | (repeated >= LAST_REAL_DATE)
    suspected = (kinds == "number") & _looks_like_code(repeated) | (kinds == "datetime") & is_placeholder

    columns, values, shares = [], [], []
    for column in np.flatnonzero(suspected.any(axis=1)):
        candidates = np.unique(repeated[column, suspected[column]])
        present = ordered[column, ~np.isnan(ordered[column])]
        others = present[~np.isin(present, candidates)]
        for value in candidates:
            count = int(np.count_nonzero(present == value))
            if fewest <= count <= MOST_SHARE * len(sample) and _lies_apart(value, count, others):
                columns.append(column)
                values.append(value)
                shares.append(count / len(sample))
    return UnknownCodes(np.array(columns, np.int64), np.array(values), np.array(shares))


def _looks_like_code(values: np.ndarray) -> np.ndarray:
    """Whether all the digits are those of a code, wherever the point is: -99.9 and 998, but not 88.37."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        digits = (values / 10 ** np.floor(np.log10(np.abs(values)) - N_DIGITS + 1 + 1e-12)).round()
    return np.isin(np.abs(digits), CODE_DIGITS) | (digits == -(10 ** (N_DIGITS - 1)))


def _lies_apart(value: float, count: int, others: np.ndarray) -> bool:
    """Whether a value is a whole range away from the sorted `others`, or alone on the wrong side of 0."""
    if not len(others):
        return False
    margin = int(LEAST_SHARE * len(others))  # the column may hold errors too
    low, high = others[margin], others[-1 - margin]
    if low < high and max(low - value, value - high) > high - low:
        return True
    if not value < 0 <= low:
        return False
    distinct, counts = np.unique(others[others > 0], return_counts=True)
    if len(distinct) <= MANY_VALUES:
        return False
    skips_steps = low - value > 2 * (distinct[1] - distinct[0])
    return bool(skips_steps or count > 2 * counts[0])
