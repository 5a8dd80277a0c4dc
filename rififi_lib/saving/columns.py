"""How a saved model reads its columns."""

from typing import Any

import numpy as np

from ..tables.calendar import Calendar
from ..tables.encoding import Encoding
from ..tables.features import Feature
from .checks import expect, require

CLASSES = (Encoding, Feature, Calendar)


def _rename_codes(fields: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 called a category's position its code."""
    return {"positions" if name == "codes" else name: value for name, value in fields.items()}


MIGRATIONS = {"Feature": _rename_codes}


def check_encoding(encoding: Encoding) -> int:
    n_features = len(encoding.features)
    n_columns = len(encoding.names)
    require(n_features > 0 and (n_features == n_columns or not encoding.numeric), "features")
    expect(encoding, "used", np.int64, (n_features,), below=n_columns)
    expect(encoding, "low high fill", np.float64, (n_features,))
    expect(encoding, "n_gaps", np.int64, (n_features,))
    expect(encoding, "complete", np.bool_, (n_features,))
    require(np.isfinite([encoding.low, encoding.high, encoding.fill]), "ranges")
    for feature in encoding.features:
        require(not np.isinf(feature.odd), "stand-ins")
        if feature.kind == "category":
            expect(feature, "positions", np.float64, (len(feature.categories) + 1,), below=np.inf)
            expect(feature, "shares", np.float64, (len(feature.categories),))
            require(np.diff(feature.positions) > 0, "category positions")
    return n_features


def check_calendar(calendar: Calendar, n_features: int) -> None:
    for name in ("dates", "times", "stamps"):
        expect(calendar, name, np.int64, (len(getattr(calendar, name)),), below=n_features)
    expect(calendar, "first last latest", np.float64, calendar.dates.shape)
    expect(calendar, "day_starts", np.float64, (len(calendar.times) + len(calendar.stamps),))
    require(len(calendar.strays) == len(calendar.dates), "stray dates")
    if calendar.stray_rows is not None:
        expect(calendar, "stray_rows", np.int64, (len(calendar.stray_rows),))
    require(len(calendar.zones) == len(calendar.stamps), "time zones")
