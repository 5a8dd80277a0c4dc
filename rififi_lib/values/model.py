"""A fitted model, which scores each value's miss against what the rest of its row implies."""

from typing import NamedTuple

import numpy as np

from .categories import Categories, to_levels
from .forms import Forms
from .labels import Label
from .regression import Relations, indicators
from .spreads import Spreads
from .tails import Tails
from .views import CENTRED, Views

AGREEMENT = 3.0  # a value that agrees with its row's other numbers must be a thousand times rarer


class Verdict(NamedTuple):
    """What the model makes of some rows."""

    scores: np.ndarray  # (n_features, n_rows)
    predictions: np.ndarray  # (3, n_numbers, n_rows) in each view
    widths: np.ndarray  # (3, n_numbers, n_rows) of the misses, against the column's usual ones


class Model(NamedTuple):
    """All that is learnt from a table. Dates, durations and booleans count as numbers."""

    is_number: np.ndarray  # (n_features,)
    views: Views
    bounds: np.ndarray  # (2, 3, n_numbers, 1) of the predictions: a flag is never more than true
    forms: Forms
    categories: Categories
    rarities: list[np.ndarray]  # for each column of categories, each code's score
    relations: Relations
    spreads: Spreads
    own_tails: Tails  # of the values themselves
    group_tails: Tails  # of the values less their categories' effects
    tails: Tails  # of the misses
    handicaps: np.ndarray  # (3, n_numbers, 1) taken off the scores of views that predict a column less well
    labels: tuple[Label, ...] = ()  # the last columns

    def judge(self, values: np.ndarray) -> Verdict:
        """Score values of shape (n_features, n_rows), in which a gap is NaN."""
        codes = values[~self.is_number]
        levels = to_levels(codes, self.categories.starts)
        verdict = self._judge_numbers(values[self.is_number], levels)
        scores = np.empty(values.shape)
        scores[self.is_number] = verdict.scores
        # A label is known to matter to numbers. Nothing says that its pairings with categories will last.
        n_paired = len(codes) - len(self.labels)
        by_category = self._rarities_of(codes)
        pairs = self.categories.scores(levels[: 1 + n_paired])
        by_category[:n_paired] = np.maximum(by_category[:n_paired], pairs)
        scores[~self.is_number] = by_category
        return verdict._replace(scores=scores)

    def scores_alone(self, values: np.ndarray) -> np.ndarray:
        """Each value's score if the rest of its row is ignored."""
        numbers = values[self.is_number]
        scores = np.empty(values.shape)
        sizes = np.abs(self.views.see(numbers))
        scores[self.is_number] = self.own_tails.scores(sizes) + self.forms.bonuses(numbers)
        scores[~self.is_number] = self._rarities_of(values[~self.is_number])
        return np.fmax(scores, 0)

    def _rarities_of(self, codes: np.ndarray) -> np.ndarray:
        scores = np.empty(codes.shape)
        for column, rarities in enumerate(self.rarities):
            scores[column] = rarities[np.fmin(codes[column], len(rarities) - 1).astype(np.int64)]
        return scores

    def _judge_numbers(self, numbers: np.ndarray, levels: np.ndarray) -> Verdict:
        seen = self.views.see(numbers)
        gaps = np.isnan(seen)
        np.copyto(seen, 0, where=gaps)
        groups = indicators(levels, len(self.categories.together))
        strangers = np.flatnonzero((self.categories.together[0][levels] == 0).any(axis=0))
        remainders = self.relations.remainders(seen, groups)
        misses, added = self.relations.misses(seen, remainders, gaps, strangers)
        predictions = np.subtract(seen, misses, out=misses).clip(*self.bounds, out=misses)
        widths = self.spreads.factors(np.where(gaps[CENTRED], predictions[CENTRED], seen[CENTRED]), groups)
        misses = np.subtract(seen, predictions, out=seen)
        if gaps.any() or len(strangers):
            widths *= self.tails.widening(added)
            np.copyto(misses, 0, where=gaps)
            np.copyto(remainders, 0, where=gaps)
        misses /= widths
        scores = self.tails.scores(np.abs(misses, out=misses), self.handicaps)

        # A total that was worked out from a wrong price agrees with it, so numbers alone clear no value.
        remainders[..., strangers] = 0
        remainders /= np.maximum(widths, 1)
        scores = np.maximum(scores, self.group_tails.scores(np.abs(remainders, out=remainders), AGREEMENT))
        scores += self.forms.bonuses(numbers)
        return Verdict(scores, predictions, widths)

    def likeliest_categories(self, values: np.ndarray) -> np.ndarray:
        """For each column of categories, the code that suits each row better than all the rest, or NaN."""
        codes = np.empty((len(self.rarities), values.shape[1]))
        if not len(codes):
            return codes
        starts = self.categories.starts
        levels = to_levels(values[~self.is_number], starts)
        seen = self.views.see(values[self.is_number])
        remainders = self.relations.remainders(seen, indicators(levels, starts[-1]))[CENTRED].T
        remainders[np.isnan(remainders)] = 0
        # A label would vouch for itself through its own number.
        is_labelled = np.isin(np.flatnonzero(self.is_number), [label.place for label in self.labels])
        effects = np.hsplit(self.relations.effects, 3)[CENTRED] * ~is_labelled
        pulls = effects @ self.relations.precision[CENTRED]
        likelihoods = self.categories.affinities(levels) - (pulls * effects).sum(axis=1) / 2
        for column, own in enumerate(levels[1:]):
            common = slice(starts[column], starts[column + 1] - 2)
            fits = likelihoods[:, common] + (remainders + effects[own]) @ pulls[common].T
            is_likely = np.exp(fits - fits.max(axis=1, keepdims=True)).sum(axis=1) < 2
            codes[column] = np.where(is_likely, fits.argmax(axis=1), np.nan)
        return codes
