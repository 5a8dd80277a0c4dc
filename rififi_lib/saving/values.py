"""A saved `ValueChecker`."""

from typing import Any

import numpy as np

from ..values.categories import Categories
from ..values.checker import ValueChecker
from ..values.forms import Forms
from ..values.labels import Label
from ..values.model import Model
from ..values.regression import Relations
from ..values.spreads import Spreads
from ..values.tails import Tails
from ..values.views import Views
from .checks import expect, require
from .context import check_calendar, check_unknown_codes

CLASSES = (ValueChecker, Model, Views, Forms, Categories, Relations, Spreads, Tails, Label)
MIGRATIONS: dict[str, Any] = {}


def check(checker: ValueChecker, n_features: int) -> None:
    check_unknown_codes(checker.unknown_codes_, n_features)
    check_calendar(checker.calendar_, n_features)
    model = checker.model_
    for label in model.labels:
        require(label.place in range(n_features) and np.all(np.diff(label.values) > 0), "labels")
    columns = checker._reader.columns
    expect(model, "is_number", np.bool_, (len(columns),))
    require(model.is_number == [column.kind != "category" for column in columns], "kinds of column")
    sizes = [len(column.categories) for column in columns if column.kind == "category"]
    require([each.shape for each in model.rarities] == [(size + 3,) for size in sizes], "rarities")
    n_levels = _check_levels(model.categories, np.array(sizes))

    n_numbers = int(model.is_number.sum())
    by_view = (3, n_numbers, 1)
    expect(model.views, "centre unit mean sd", np.float64, by_view)
    expect(model.views, "by_size", np.int64, (len(model.views.by_size),), below=n_numbers)
    expect(model.relations, "means", np.float64, by_view)
    expect(model, "bounds", np.float64, (2, *by_view))
    expect(model, "handicaps", np.float64, by_view)
    for tails in (model.own_tails, model.group_tails, model.tails):
        expect(tails, "usual step shape", np.float64, by_view)
    expect(model.forms, "negative zero off_step origin step", np.float64, (n_numbers, 1))
    expect(model.forms, "orders", np.int64, (len(model.forms.orders), 2), below=n_numbers)
    expect(model.relations, "precision pooled_precision", np.float64, (3, n_numbers, n_numbers))
    expect(model.spreads, "weights", np.float64, (3 * n_numbers, 2 * n_numbers))
    for part in (model.relations, model.spreads):
        expect(part, "effects", np.float64, (n_levels, 3 * n_numbers))

    # A NaN would pass every cut-off, and so report a table as clean.
    arrays = [
        *model.views,
        *model.forms,
        *model.relations,
        *model.spreads,
        *model.rarities,
        model.handicaps,
        model.bounds,
    ]
    require([np.isfinite(array).all() for array in arrays], "weights")
    diagonals = np.diagonal([model.relations.precision, model.relations.pooled_precision], axis1=2, axis2=3)
    divisors = [
        *model.own_tails,
        *model.group_tails,
        *model.tails,
        model.views.unit,
        model.views.sd,
        model.forms.step,
        diagonals,
    ]
    require([(array > 0).all() for array in divisors], "scales")


def _check_levels(categories: Categories, sizes: np.ndarray) -> int:
    expect(categories, "starts", np.int64, (len(sizes) + 1,))
    n_common = np.diff(categories.starts) - 2
    require(categories.starts[0] == 1 and np.all((n_common > 0) & (n_common <= sizes)), "levels")
    n_levels = int(categories.starts[-1])
    expect(categories, "together", np.float64, (n_levels, n_levels), below=np.inf)
    require(categories.together[0, 0] > 0, "counts")
    return n_levels
