"""The whole method: learn what each value should be from the rest of its row, and score its miss."""

from typing import NamedTuple

import numpy as np

from ..distances.scaling import FARTHEST
from ..tables.features import Feature
from .categories import Categories, count_together, number_levels, rarities
from .forms import Forms, learn_forms
from .regression import Relations, Spreads, indicators, learn_relations, learn_spreads
from .tails import CERTAIN, Tails, learn_tails
from .views import CENTRED, Views, learn_views, typical_size

ALONE_DISCOUNT = 3.0  # a value that agrees with its row must be a thousand times rarer to be as suspect
DROPPED = (0.005, 0.015)  # the shares of the rows that the first and the second fit leave out


class Verdict(NamedTuple):
    """What the model makes of some rows. The first two have shape (n_features, n_rows)."""

    scores: np.ndarray
    alone: np.ndarray  # each value's score if the rest of its row is ignored
    predictions: np.ndarray  # (3, n_numbers, n_rows) in each view
    widths: np.ndarray  # (3, n_numbers, n_rows) of the misses, against the column's usual ones


class Model(NamedTuple):
    """All that is learnt from a table. Dates, durations and booleans count as numbers."""

    is_number: np.ndarray  # (n_features,)
    views: Views
    forms: Forms
    categories: Categories
    rarities: list[np.ndarray]  # for each column of categories, each code's score
    relations: Relations
    spreads: Spreads
    own_tails: Tails  # of the values themselves
    tails: Tails  # of the misses
    handicaps: (
        np.ndarray
    )  # (3, n_numbers, 1) taken off the scores of the views that predict a column less well

    def judge(self, values: np.ndarray) -> Verdict:
        """Score values of shape (n_features, n_rows), in which a gap is NaN."""
        numbers, codes = values[self.is_number], values[~self.is_number]
        gaps = np.isnan(numbers)
        seen = self._see(numbers)
        levels = self.categories.levels(codes)
        groups = indicators(self._known(levels, seen, gaps), len(self.categories.together))
        misses, added = self.relations.misses(seen, groups, gaps)
        predictions = seen - misses
        widths = self.spreads.factors(np.where(gaps, predictions[CENTRED], seen[CENTRED]), groups)
        if gaps.any():
            widths *= _widening(added, self.tails)
        misses /= widths

        own = self.own_tails.scores(np.abs(seen, out=seen))
        in_row = np.maximum(
            self.tails.scores(np.abs(misses, out=misses), self.handicaps), own - ALONE_DISCOUNT
        )
        bonuses = self.forms.bonuses(numbers)
        in_row += bonuses
        for later, is_broken in zip(self.forms.orders[:, 1], self.forms.out_of_order(numbers), strict=True):
            in_row[later] += CERTAIN * is_broken
        in_row[gaps] = 0

        scores, alone = np.empty(values.shape), np.empty(values.shape)
        scores[self.is_number] = in_row
        alone[self.is_number] = np.where(gaps, 0, own + bonuses)
        for place, column, rarity in zip(np.flatnonzero(~self.is_number), codes, self.rarities, strict=True):
            alone[place] = rarity[np.fmin(column, len(rarity) - 1).astype(np.int64)]
        if len(codes):
            scores[~self.is_number] = np.maximum(alone[~self.is_number], self.categories.scores(levels))
        return Verdict(scores, alone, predictions, widths)

    def likeliest_categories(self, values: np.ndarray) -> np.ndarray:
        """For each column of categories, the code that suits the rest of each row best."""
        numbers = values[self.is_number]
        levels = self.categories.levels(values[~self.is_number])
        remainders = self._remainders(levels, self._see(numbers), np.isnan(numbers))
        codes = [self._likeliest(column, levels, remainders) for column in range(len(self.rarities))]
        return np.reshape(codes, (-1, values.shape[1]))

    def influences(self) -> np.ndarray:
        """How far each feature moves each prediction, in standard deviations; (3, n_numbers, n_features)."""
        weights = self.relations.weights
        n_numbers = weights.shape[1]
        influences = np.zeros((3, n_numbers, len(self.is_number)))
        influences[..., self.is_number] = np.abs(weights - np.eye(n_numbers))
        counts = self.categories.together[0]
        pushes = weights @ self.relations.effects.T.reshape(3, n_numbers, len(counts))
        variances = np.add.reduceat(pushes**2 * counts / counts[0], self.categories.starts[:-1], axis=2)
        influences[..., ~self.is_number] = np.sqrt(variances)
        return influences

    def _see(self, numbers: np.ndarray) -> np.ndarray:
        seen = self.views.see(numbers)
        seen[np.isnan(seen)] = 0
        return seen

    def _remainders(self, levels: np.ndarray, seen: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        groups = indicators(levels, len(self.categories.together))
        return np.where(gaps, 0, self.relations.remainders(seen, groups)[CENTRED]).T

    def _likeliest(self, column: int, levels: np.ndarray, remainders: np.ndarray) -> np.ndarray:
        first, last = self.categories.starts[column : column + 2]
        effects = np.hsplit(self.relations.effects, 3)[CENTRED]
        offered = effects[first : last - 2]
        pulls = offered @ self.relations.precision[CENTRED]
        fit = (remainders + effects[levels[1 + column]]) @ pulls.T - (pulls * offered).sum(axis=1) / 2
        return (fit + self.categories.affinities(column, levels)).argmax(axis=1)

    def _known(self, levels: np.ndarray, seen: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """The likeliest level in place of one never fitted, so that it casts no doubt on the numbers."""
        is_new = self.categories.together[0][levels] == 0
        rows = np.flatnonzero(is_new.any(axis=0))
        if not len(rows):
            return levels
        remainders = self._remainders(levels[:, rows], seen[..., rows], gaps[:, rows])
        known = levels.copy()
        for column in np.flatnonzero(is_new[1:].any(axis=1)).tolist():
            guess = self.categories.starts[column] + self._likeliest(column, levels[:, rows], remainders)
            known[1 + column, rows] = np.where(is_new[1 + column, rows], guess, levels[1 + column, rows])
        return known


def learn_model(values: np.ndarray, features: list[Feature], n_rows: int) -> Model:
    """Fit a sample of shape (n_features, n_sampled), from a table of `n_rows` rows."""
    kinds = np.array([feature.kind for feature in features])
    is_number = kinds != "category"
    numbers = values[is_number]
    gaps = np.isnan(numbers)
    views = learn_views(numbers)
    seen = views.see(numbers)
    least_step = _least_step(numbers, views)
    own_tails = learn_tails(np.abs(seen), least_step)
    seen[np.isnan(seen)] = 0

    named = [feature for feature in features if feature.kind == "category"]
    starts = number_levels(named)
    levels = Categories(starts, np.empty(0)).levels(values[~is_number])
    together = count_together(levels, starts[-1])
    groups = indicators(levels, starts[-1])

    filled, sizes, tails = seen, np.abs(seen), own_tails
    for share in DROPPED:
        worst = np.nan_to_num(tails.scores(sizes)).max(axis=0, initial=0)
        kept = worst.round(6) <= np.quantile(worst.round(6), 1 - share, method="higher")
        kept_together = together - count_together(levels.compress(~kept, axis=1), starts[-1])
        relations = learn_relations(filled, groups, kept_together, kept)
        misses, added = relations.misses(seen, groups, gaps)
        sizes = np.abs(misses)
        if gaps.any():
            filled = seen - misses * gaps
            sizes[:, gaps] = np.nan
            sizes /= _widening(added, learn_tails(sizes, least_step))
        tails = learn_tails(sizes, least_step)

    spreads = learn_spreads(filled[CENTRED], groups, together, sizes)
    n_fitted = len(numbers) + np.count_nonzero(together[0])
    optimism = max(1 - n_fitted / len(kept), 0.1)  # fitted rows miss by less than new ones will
    tails = learn_tails(sizes / (spreads.factors(filled[CENTRED], groups) * optimism), least_step)
    handicaps = _handicaps(tails, views.slopes(numbers))
    forms = learn_forms(numbers, kinds[is_number] == "datetime")
    rare = [rarities(feature, n_rows) for feature in named]
    return Model(
        is_number,
        views,
        forms,
        Categories(starts, together),
        rare,
        relations,
        spreads,
        own_tails,
        tails,
        handicaps,
    )


def _widening(added: np.ndarray, tails: Tails) -> np.ndarray:
    """By what factor misses grow with the variance that gaps add. A usual miss is about two deviations."""
    return np.sqrt(1 + added * (2 / tails.usual) ** 2)


def _handicaps(tails: Tails, slopes: np.ndarray) -> np.ndarray:
    """A view whose misses are ten times those of the column's best view must find ten times rarer ones."""
    misses = np.log10(slopes * (tails.usual + tails.step))
    return misses - misses.min(axis=0)


def _least_step(numbers: np.ndarray, views: Views) -> np.ndarray:
    """In a column that is mostly 0, or is only 0 or 1, the usual other value is no large miss."""
    size = typical_size(numbers)
    is_zero = numbers == 0
    n_present = np.count_nonzero(~np.isnan(numbers), axis=1)
    is_sparse = 2 * is_zero.sum(axis=1) > n_present
    is_flag = is_zero.any(axis=1) & ((is_zero | (numbers == size)).sum(axis=1) == n_present)
    step = (views.see(size) - views.see(0 * size)) * (is_sparse | is_flag)[:, None]
    return np.where(n_present[:, None] > 0, step, FARTHEST)
