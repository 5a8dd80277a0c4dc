"""What the rest of its row implies for a value, in the column's own units."""

from typing import NamedTuple

import numpy as np

from ..tables.rows import LARGEST_VALUE
from .forms import snap
from .model import Model
from .tails import IN_RANGE
from .views import LOGARITHMIC


class Expectation(NamedTuple):
    """Each array has shape (n_features, n_rows). A category has at most `expected`; the rest is NaN."""

    expected: np.ndarray
    low: np.ndarray
    high: np.ndarray
    view: np.ndarray  # the view that says so


def expect(model: Model, values: np.ndarray) -> Expectation:
    """A range that holds 99 right values in 100: from the best of the views that the value fails in.

    Blame has replaced a wrong category by the likeliest, which is expected if it does suit the row.
    """
    verdict = model.judge(values)
    numbers = values[model.is_number]
    reach = verdict.widths * model.tails.reach
    ends = np.stack([model.views.restore(verdict.predictions + side * reach) for side in (0, -1, 1)])
    ends = ends.clip(-LARGEST_VALUE, LARGEST_VALUE)
    at = LOGARITHMIC, model.views.by_size
    is_negative = ((numbers < 0) & (model.forms.negative == 0))[model.views.by_size]  # a size has no sign
    ends[:, *at] = np.where(is_negative, -ends[[0, 2, 1]][:, *at], ends[:, *at])
    for earlier, later in model.forms.orders:
        ends[:, :, later] = np.fmax(ends[:, :, later], numbers[earlier])
    _, low, high = ends
    is_in_range = (low <= numbers) & (numbers <= high)
    view = np.where(is_in_range, model.handicaps + 1e6, model.handicaps).argmin(axis=0)
    ends = np.take_along_axis(ends, view[None, None], axis=1)[:, 0]
    inwards = np.array([0, 0.499, -0.499])[:, None, None]  # low goes up to a step, and high down
    on_steps = snap(ends + inwards * model.forms.step, model.forms.origin, model.forms.step)
    ends = np.where(model.forms.off_step > 0, on_steps, ends)
    ends = np.where(model.forms.negative > 0, np.maximum(ends, 0), ends)
    result = np.full((4, *values.shape), np.nan)
    result[:, model.is_number] = [*ends, view]
    result[0, ~model.is_number] = np.where(verdict.scores < IN_RANGE, values, np.nan)[~model.is_number]
    return Expectation(*result)
