"""Rows that were entered twice, and repeats in a column of identifiers."""

import numpy as np
import pandas as pd

from ..tables.encoding import Encoding
from ..tables.text import as_text, is_gap
from .reading.files import File

MOST_REPEATED_IDS = 0.02  # of the rows; with more, a column is not meant to be unique
TIMES_CHANCE = 5  # repeats must be this many times as common as coincidences would be
MOST_AGREEMENT = 0.5  # of all pairs; a column that agrees in more says little about coincidences


def find_repeats(file: File, encoding: Encoding) -> pd.DataFrame:
    """The `row` of each repeat, with its `column`, `cause` and `reason`."""
    codes = {name: _codes(column) for name, column in file.cells.items()}
    copied = _first_alike(list(codes.values()))
    is_copy = copied != np.arange(len(copied))
    candidates = [name for name in encoding.left_out if name in codes]
    ids = [name for name in candidates if _is_identifier(codes[name][~is_copy])]

    others = [column for name, column in codes.items() if name not in ids]
    alike = _first_alike(others) if ids and others else copied
    if _could_be_chance(alike, others) or (ids and _has_many_near_twins(alike, others)):
        has_id = np.any([codes[name] > 0 for name in ids], axis=0)
        alike = np.where(has_id, copied, np.arange(len(copied)))
    where = f"{file.line_name} {{}}".format
    found = []
    for row in np.flatnonzero(alike != np.arange(len(alike))).tolist():
        if is_copy[row]:
            reason = f"The same as {where(file.lines[copied[row]])}."
        else:
            reason = f"The same as {where(file.lines[alike[row]])}, but for {' and '.join(ids)}."
        found.append((row, "", "repeated row", reason))
    for name in ids:
        first = _first_alike([codes[name]])
        for row in np.flatnonzero((first != np.arange(len(first))) & (codes[name] > 0) & ~is_copy).tolist():
            reason = f"{name} is otherwise unique, but {where(file.lines[first[row]])} has this one too."
            found.append((row, name, "repeated ID", reason))
    return pd.DataFrame(found, columns=["row", "column", "cause", "reason"])


def _codes(column: pd.Series) -> np.ndarray:
    """A number for each different cell, and 0 for a gap."""
    if column.dtype.kind in "fiubMm":
        return pd.factorize(column)[0] + 1
    coded = as_text(column).dictionary_encode(null_encoding="encode")
    numbers = np.where(is_gap(coded.dictionary), 0, np.arange(len(coded.dictionary)) + 1)
    return numbers[coded.indices.to_numpy()]


def _first_alike(columns: list[np.ndarray]) -> np.ndarray:
    """For each row, the first one that equals it in all these columns."""
    keys = np.zeros(len(columns[0]), np.int64)
    for codes in columns:
        keys = pd.factorize(keys * (codes.max() + 1) + codes)[0]
    return np.unique(keys, return_index=True)[1][keys]


def _is_identifier(codes: np.ndarray) -> bool:
    given = codes[codes > 0]
    n_repeats = len(given) - len(pd.unique(given))
    return 2 * len(given) > len(codes) and n_repeats <= max(1, MOST_REPEATED_IDS * len(given))


def _could_be_chance(first_alike: np.ndarray, columns: list[np.ndarray]) -> bool:
    """Whether columns this coarse would give about as many equal pairs if they were shuffled."""
    n_pairs = len(first_alike) * (len(first_alike) - 1) / 2
    chances = [_equal_pairs(codes) / max(n_pairs, 1) for codes in columns]
    return bool(_equal_pairs(first_alike) < TIMES_CHANCE * n_pairs * np.prod(chances))


def _has_many_near_twins(first_alike: np.ndarray, columns: list[np.ndarray]) -> bool:
    """Whether so many pairs differ in just one column that some would agree in it too.

    Shuffling misses these coincidences where columns follow from each other, as a total does.
    """
    n_twins = _equal_pairs(first_alike)
    if not n_twins:
        return False
    n_pairs = len(first_alike) * (len(first_alike) - 1) / 2
    weights = np.random.default_rng(0).integers(2**63, size=len(columns))
    keys = sum(codes * weight for codes, weight in zip(columns, weights, strict=True))
    for codes, weight in zip(columns, weights, strict=True):
        chance = _equal_pairs(codes) / n_pairs
        if chance <= MOST_AGREEMENT:
            n_near = _equal_pairs(pd.factorize(keys - codes * weight)[0]) - n_twins
            if n_twins < TIMES_CHANCE * n_near * chance / (1 - chance):
                return True
    return False


def _equal_pairs(codes: np.ndarray) -> float:
    counts = np.bincount(codes)
    return (counts * (counts - 1) / 2).sum()
