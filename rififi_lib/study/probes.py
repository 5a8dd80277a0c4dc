"""Probes: small cells, stored with an experiment and computed again to see whether its code still agrees.

They judge what the code does, so an edited comment outdates nothing, and an edited constant does.
"""

import math
from typing import Any

from .results import Row

# Above what another processor's rounding does to a result, and far below what another random tree does.
TOLERANCE = 2e-4
# These peers sort equal distances with NumPy's argsort, whose order of ties depends on the processor.
TIE_DEPENDENT = {"COF", "HDBSCAN", "HDBSCAN, size 15"}
TIE_TOLERANCE = 0.05


def agree(found: list[Row], stored: list[Row], method: str | None = None) -> bool:
    """Whether a cell's rows are what they were, up to rounding."""
    if len(found) != len(stored):
        return False
    tolerance = TIE_TOLERANCE if method in TIE_DEPENDENT else TOLERANCE
    return all(
        _same(new.get(name), old.get(name), tolerance)
        for new, old in zip(found, stored, strict=True)
        for name in new.keys() | old.keys()
    )


def _same(new: Any, old: Any, tolerance: float) -> bool:
    if _is_gap(new) or _is_gap(old):
        return _is_gap(new) and _is_gap(old)
    if isinstance(new, str) or isinstance(old, str):
        return str(new) == str(old)
    return math.isclose(new, old, rel_tol=tolerance, abs_tol=tolerance)


def _is_gap(value: Any) -> bool:
    """A CSV file gives back None, an empty text and a missing column as NaN."""
    return value in (None, "") or (isinstance(value, float) and math.isnan(value))
