"""A fitted model, which scores each value's miss against what the rest of its row implies."""

from typing import NamedTuple

import numpy as np

from .categories import Categories, to_levels
from .forms import Forms
from .regression import Relations, indicators
from .spreads import Spreads
from .tails import CERTAIN, Tails
from .views import CENTRED, Views

ALONE_DISCOUNT = 3.0  # a value that agrees with its row must be a thousand times rarer to be as suspect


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
    handicaps: np.ndarray  # (3, n_numbers, 1) taken off the scores of views that predict a column less well

    def judge(self, values: np.ndarray) -> Verdict:
        """Score values of shape (n_features, n_rows), in which a gap is NaN."""
        scores = np.empty(values.shape)
        alone = np.empty(values.shape)
        codes = values[~self.is_number]
        levels = to_levels(codes, self.categories.starts)
        numbers = self._judge_numbers(values[self.is_number], levels)
        scores[self.is_number] = numbers.scores
        alone[self.is_number] = numbers.alone
        for place, column, rarity in zip(np.flatnonzero(~self.is_number), codes, self.rarities, strict=True):
            alone[place] = rarity[np.fmin(column, len(rarity) - 1).astype(np.int64)]
        scores[~self.is_number] = np.maximum(alone[~self.is_number], self.categories.scores(levels))
        return numbers._replace(scores=scores, alone=alone)

    def _judge_numbers(self, numbers: np.ndarray, levels: np.ndarray) -> Verdict:
        gaps = np.isnan(numbers)
        seen = self.views.see(numbers)
        np.copyto(seen, 0, where=gaps)
        groups = indicators(levels, len(self.categories.together))
        strangers = np.flatnonzero((self.categories.together[0][levels] == 0).any(axis=0))
        misses, added = self.relations.misses(seen, groups, gaps, strangers)
        predictions = seen - misses
        widths = self.spreads.factors(np.where(gaps, predictions[CENTRED], seen[CENTRED]), groups)
        if gaps.any() or len(strangers):
            widths *= self.tails.widening(added)
        misses /= widths
        scores = self.tails.scores(np.abs(misses, out=misses), self.handicaps)

        alone = self.own_tails.scores(np.abs(seen, out=seen))
        scores = np.maximum(scores, alone - ALONE_DISCOUNT)
        bonuses = self.forms.bonuses(numbers)
        scores += bonuses
        alone += bonuses
        for later, is_broken in zip(self.forms.orders[:, 1], self.forms.out_of_order(numbers), strict=True):
            scores[later] += CERTAIN * is_broken
        return Verdict(scores * ~gaps, alone * ~gaps, predictions, widths)

    def likeliest_categories(self, values: np.ndarray) -> np.ndarray:
        """For each column of categories, the code that suits the rest of each row best."""
        codes = np.empty((len(self.rarities), values.shape[1]), np.int64)
        if not len(codes):
            return codes
        starts = self.categories.starts
        levels = to_levels(values[~self.is_number], starts)
        seen = self.views.see(values[self.is_number])
        remainders = self.relations.remainders(seen, indicators(levels, starts[-1]))[CENTRED].T
        remainders[np.isnan(remainders)] = 0
        effects = np.hsplit(self.relations.effects, 3)[CENTRED]
        pulls = effects @ self.relations.precision[CENTRED]
        likelihoods = self.categories.affinities(levels) - (pulls * effects).sum(axis=1) / 2
        for column, own in enumerate(levels[1:]):
            common = slice(starts[column], starts[column + 1] - 2)
            fit = (remainders + effects[own]) @ pulls[common].T
            codes[column] = (likelihoods[:, common] + fit).round(6).argmax(axis=1)
        return codes
