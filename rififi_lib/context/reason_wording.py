"""An anomaly's diagnosis in words."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..tables.features import Feature
from .blame import KINDS, Diagnosis

MOST_NAMED = 3  # columns in one sentence
GROUP = "that group has"
NEIGHBOURS = "similar rows have"


def as_text(feature: Feature, *values: float) -> list[str]:
    """A value, then its range, with enough digits to tell the range's ends apart."""
    low, high = values[-2:]
    digits = 3 + int(math.log10(max(-low, high) / (high - low) + 1)) if low < high else 6
    texts = [feature.format(value, min(digits, 17)) for value in values]
    return [f"'{text}'" for text in texts] if feature.kind == "category" else texts


def clause(
    feature: Feature, value: float, low: float, high: float, rare: bool, others: str, cell: Callable[[], Any]
) -> str:
    """What is wrong with one value. `cell` gives it as the user wrote it."""
    if math.isnan(value):
        return f"{feature.name} is missing, a gap in an otherwise complete column"
    if value == feature.odd:
        return f"{feature.name} is '{cell()}', {feature.format(value)}"
    shown, *ends = as_text(feature, value, low, high)
    usual = " to ".join(dict.fromkeys(ends))
    if feature.kind == "datetime":
        return f"{feature.name} is {shown}, a date out of range ({others} {usual})"
    if feature.kind != "category":
        return f"{feature.name} is {shown} where {others} {usual}"
    if value == len(feature.categories):
        return f"{feature.name} is '{cell()}', an unseen category"
    if rare:
        return f"{feature.name} is {shown}, a rare category ({100 * feature.shares[int(value)]:.2g}% of rows)"
    if others == NEIGHBOURS:
        return f"{feature.name} is {shown} where {others} mostly {usual}"
    return f"{feature.name} is {shown}, a category wrong for its group ({usual} is the commonest)"


def sentence(row: Diagnosis, features: list[Feature], description: str, cell: Callable[[int], Any]) -> str:
    """The reason for one anomalous row. `description` is that of its group."""
    others = NEIGHBOURS if row.by_neighbours else GROUP
    blamed = sorted(np.flatnonzero(row.blamed).tolist(), key=lambda j: -row.weights[j])
    clauses = []
    for j in blamed[:MOST_NAMED]:
        value, low, high = (float(each[j]) for each in (row.values, row.low, row.high))
        clauses.append(clause(features[j], value, low, high, row.rare[j], others, partial(cell, j)))
    if n_more := len(blamed[MOST_NAMED:]):
        clauses.append(f"{n_more} more {'column is' if n_more == 1 else 'columns are'} unusual")
    faults = "; ".join(clauses) or "its values are an unusual combination, though none is unusual alone"
    opening = "Like" if KINDS[row.kind] == "local" else "Like no group. Nearest is"
    group = f"group {row.cluster} [{description}]" if description else f"group {row.cluster}"
    return f"{opening} {group}, but {faults}."
