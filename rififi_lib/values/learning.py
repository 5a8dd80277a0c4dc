"""From a sample of a table, errors and all, to its model."""

from functools import partial

import numpy as np

from ..distances.scaling import FARTHEST
from ..tables.features import Feature
from .categories import Categories, count_together, number_levels, rarities, to_levels
from .forms import learn_forms
from .labels import Label
from .model import Model
from .regression import indicators, learn_relations
from .spreads import learn_spreads
from .tails import Tails, learn_tails
from .views import CENTRED, FEW_VALUES, INNER, Views, count_values, learn_views, make_ladder, typical_size

FEWEST_SHARING = 10  # rows, and half a percent of all
DROPPED = ((0.005, 0.005), (0.025, 0.15))  # the least and most of the rows that each fit leaves out
IRREGULAR = 30  # between those, it leaves out misses that one right row in so many has


def learn_model(values: np.ndarray, features: list[Feature], labels: tuple[Label, ...], n_rows: int) -> Model:
    """Fit a sample of shape (n_features, n_sampled), from a table of `n_rows` rows."""
    kinds = np.array([feature.kind for feature in features])
    is_number = kinds != "category"
    numbers = values[is_number]
    is_empty = np.isnan(numbers).all(axis=1, keepdims=True)
    ladder = make_ladder(numbers)
    views = learn_views(ladder)
    is_dominated = (ladder == views.centre[CENTRED]).mean(axis=1, keepdims=True) >= 0.5
    least_step = np.where(is_empty, FARTHEST, _least_step(ladder, views, is_dominated))
    fit_tails = partial(
        learn_tails, least_step=least_step, is_dominated=is_dominated, n_rows=numbers.shape[1]
    )
    own_tails = fit_tails(np.abs(views.see(ladder)))
    shared = _farthest_shared(ladder, views, numbers.shape[1]) / own_tails.usual
    own_tails = own_tails.reaching(shared)
    seen = views.see(numbers)
    gaps = np.isnan(seen)
    np.copyto(seen, 0, where=gaps)

    named = [feature for feature in features if feature.kind == "category"]
    starts = number_levels(named)
    levels = to_levels(values[~is_number], starts)
    together = count_together(levels, starts[-1])
    groups = indicators(levels, starts[-1])
    labelled = is_number.cumsum()[[label.place for label in labels]] - 1

    # The first fit leaves out the rows with far values, and the second those with large misses.
    filled = seen
    sizes = np.abs(seen)
    tails = own_tails
    for least, most in DROPPED:
        kept = _most_regular(sizes, tails, least, most)
        dropped = count_together(levels.compress(~kept, axis=1), starts[-1])
        relations = learn_relations(filled, groups, together - dropped, kept)
        remainders = relations.remainders(seen, groups)
        misses, added = relations.misses(seen, remainders, gaps, np.zeros(0, np.int64))
        sizes = np.abs(misses)
        sizes[:, labelled] = 0  # its own category gives a label exactly, but for the ridge
        np.copyto(sizes, np.nan, where=gaps)
        tails = fit_tails(sizes).reaching(shared)
        if gaps.any():
            filled = seen - misses * gaps
            sizes /= tails.widening(added)

    spreads = learn_spreads(filled[CENTRED], groups, together, sizes, tails)
    sizes /= spreads.factors(filled[CENTRED], groups)
    n_weights = len(numbers) + np.count_nonzero(together[0])
    sizes /= max(1 - n_weights / len(kept), 0.1)  # fitted rows miss by less than new ones will
    tails = fit_tails(sizes).reaching(shared)
    scores = [rarities(feature, n_rows) for feature in named]
    for of_label in scores[len(named) - len(labels) :]:
        of_label[:] = 0  # a new year or price is judged as a number
    return Model(
        is_number=is_number,
        views=views,
        bounds=_bounds(ladder, views),
        forms=learn_forms(numbers, ladder, kinds[is_number] == "datetime"),
        categories=Categories(starts, together),
        rarities=scores,
        relations=relations,
        spreads=spreads,
        own_tails=own_tails,
        group_tails=fit_tails(np.where(gaps, np.nan, np.abs(remainders))).reaching(shared),
        tails=tails,
        handicaps=_handicaps(tails, views.slopes(ladder)),
        labels=labels,
    )


def _most_regular(sizes: np.ndarray, tails: Tails, least: float, most: float) -> np.ndarray:
    """Which rows to fit. Equal rows stay or go together."""
    worst = tails.scores(sizes).max(axis=0, initial=0).round(6)
    ends = np.sort(worst)[[int((1 - share) * (len(worst) - 1)) for share in (most, least)]]
    return worst <= np.log10(IRREGULAR * max(sizes.shape[1], 1)).clip(*ends)


def _least_step(ladder: np.ndarray, views: Views, is_dominated: np.ndarray) -> np.ndarray:
    """Where most rows hold 0, or one of a few values as a flag does, the usual other is no large miss."""
    median = views.centre[CENTRED]
    n_values = count_values(ladder[:, INNER])
    has_few_values = (n_values > 1) & (n_values <= FEW_VALUES)
    step = views.see(median + typical_size(ladder - median)) - views.see(median)
    return np.where(is_dominated & (has_few_values | (median == 0)), step, 0)


def _farthest_shared(ladder: np.ndarray, views: Views, n_rows: int) -> np.ndarray:
    """How far out the values lie that many rows share. Such a value, a postal code say, is no outlier."""
    apart = max(2, FEWEST_SHARING * ladder.shape[1] // n_rows)
    is_shared = ladder[:, apart:] == ladder[:, :-apart]
    return np.fmax.reduce(np.abs(views.see(ladder[:, apart:])), 2, keepdims=True, where=is_shared, initial=0)


def _bounds(ladder: np.ndarray, views: Views) -> np.ndarray:
    """In each view, the two values of a column that has only two. Other columns are free."""
    is_flag = count_values(ladder) == 2
    low = np.where(is_flag, views.see(ladder[:, :1]), -FARTHEST)
    high = np.where(is_flag, views.see(ladder[:, -1:]), FARTHEST)
    return np.stack([low, high])


def _handicaps(tails: Tails, slopes: np.ndarray) -> np.ndarray:
    """A view whose misses are ten times those of the column's best view must find ten times rarer ones."""
    reaches = slopes + np.log10(tails.reach)
    return reaches - reaches.min(axis=0)
