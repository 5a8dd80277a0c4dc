"""The facts about each suspect value of some flagged rows, gathered for all of them at once."""

import numpy as np

from ..tables.calendar import DAY, HOUR
from ..tables.rows import Rows
from .blame import assign_blame
from .expectation import expect
from .findings import Case
from .forms import snap
from .labels import LabelFeature
from .model import Model
from .reading import Reader, read_block
from .swaps import find_swaps
from .tails import CERTAIN, DIGITS, IN_RANGE
from .witnesses import strongest, witnesses_of_number

LONGEST = 1e12  # seconds; pandas holds no much longer duration


class Evidence:
    """The suspect values are at `columns` and `places`, in the order of the rows."""

    def __init__(self, model: Model, reader: Reader, rows: Rows, cutoff: float) -> None:
        self.model = model
        self.reader = reader
        self.rows = rows
        self.cutoff = cutoff
        self.features = reader.columns
        self.kinds = np.array([feature.kind for feature in self.features])
        self.is_label = np.array([isinstance(feature, LabelFeature) for feature in self.features])
        self.block, is_odd = read_block(reader.encoding, rows, 0, len(rows))
        self.values = reader.values(self.block)
        self.verdict = model.judge(self.values)
        scores, self.sound = assign_blame(model, self.values, self.verdict, cutoff)
        scores[: self.block.shape[1]][is_odd.T] = CERTAIN
        self.alone = model.scores_alone(self.values)
        self.scores = scores.round(DIGITS)
        self.places, self.columns = np.nonzero(cutoff < self.scores.T)

    def cases(self) -> list[Case]:
        columns, places = self.columns, self.places
        first_scores = self.verdict.scores[:, places]
        partners = find_swaps(
            self.model, self.values[:, places], first_scores, columns, self.kinds, self.cutoff
        )
        numbers, views = self._numbers(partners)
        names = [feature.name for feature in self.features]
        sources = self.reader.sources[columns].tolist()
        forms = self.model.forms
        is_off_step = forms.is_off_step(self.values[self.model.is_number]) & (forms.off_step > 0)
        facts = {
            "row": places.tolist(),
            "column": [names[source] for source in sources],
            "feature": [self.features[column] for column in columns.tolist()],
            "cell": [
                self.rows.cell(*at) if is_unread else None
                for *at, is_unread in zip(places, sources, self._is_unread(), strict=True)
            ],
            "score": self.scores[columns, places].tolist(),
            "is_odd_alone": (self.alone[columns, places] > self.cutoff).tolist(),
            "numbers": numbers.T.tolist(),
            "witnesses": self._witnesses(views),
            "partner": [names[partner] if partner >= 0 else "" for partner in partners.tolist()],
            "broken_order": self._broken_orders(names),
            "missed_step": self._by_feature(is_off_step * forms.step)[columns, places].tolist(),
            "median": self._by_feature(self.model.views.centre[0])[columns, 0].tolist(),
        }
        return list(map(Case, *(facts[field] for field in Case._fields)))

    def _by_feature(self, of_numbers: np.ndarray) -> np.ndarray:
        """With a row of zeros for each column of categories."""
        padded = np.zeros((len(self.features), of_numbers.shape[1]))
        padded[self.model.is_number] = of_numbers
        return padded

    def _is_unread(self) -> np.ndarray:
        """Whether only the cell itself tells what a value is: it is odd, or an unseen category."""
        first_unseen = np.array([len(feature.categories) or np.inf for feature in self.features])
        return ~(self.values[self.columns, self.places] < first_unseen[self.columns])

    def _numbers(self, partners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each value, what was expected, low and high, of shape (4, n_cases); and the view that says so."""
        columns, places = self.columns, self.places
        cases = np.arange(len(columns))
        swapped = np.flatnonzero(partners >= 0)
        context, shifts = self._sound_rows()
        given = self.values[columns, places]
        context[columns, cases] = np.where(self.model.is_number[columns], given, context[columns, cases])
        context[partners[swapped], swapped] = given[swapped]
        expected, low, high, views = np.array(expect(self.model, context))[:, columns, cases]
        expected[swapped] = self.values[partners[swapped], places[swapped]]
        # A wide range ends where the column's values do.
        sources = self.reader.sources[columns]
        lowest = self.reader.encoding.low[sources]
        highest = self.reader.encoding.high[sources]
        is_within = (self.kinds[columns] == "number") & (lowest <= expected) & (expected <= highest)
        low, high = np.where(is_within, np.clip([low, high], lowest, highest), [low, high])
        numbers = np.array([given, expected, np.minimum(low, expected), np.maximum(high, expected)])

        is_date = self.kinds[columns] == "datetime"
        is_recoded = is_date | self.is_label[columns]
        numbers[0, is_recoded] = self.block[places, sources][is_recoded]
        numbers[1:, is_date] += shifts[is_date]
        is_time = is_date | (self.kinds[columns] == "duration")
        origin, step = (
            self._by_feature(part)[columns, 0] for part in (self.model.forms.origin, self.model.forms.step)
        )
        unit = np.select([step >= DAY - HOUR, step >= 60, step >= 1], [DAY, 60, 1], 1e-6)
        numbers[1:, is_time] = snap(numbers[1:].clip(-LONGEST, LONGEST), origin, unit)[:, is_time]
        is_clock = (columns >= self.block.shape[1]) & is_time | np.isin(columns, self.reader.calendar.times)
        numbers[:, is_clock] %= DAY
        return numbers, np.nan_to_num(views).astype(np.int64)

    def _sound_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Each case's row without its suspects, and how far its other dates were moved back."""
        rows = self.sound[:, self.places]
        dates = self.reader.calendar.dates
        if not len(dates):
            return rows, np.zeros(len(self.places))
        is_suspect = self.cutoff < self.scores[: self.block.shape[1]].T
        sound = np.where(is_suspect, np.nan, self.block)[self.places]  # a wrong date has no say in that move
        rows[dates] = self.reader.values(sound)[dates]
        return rows, np.nan_to_num(np.fmax.reduce(sound.T[dates] - rows[dates]))

    def _witnesses(self, views: np.ndarray) -> list[list[str]]:
        """For each case, the columns that its expectation rests on most."""
        is_absent = (self.scores > self.cutoff) | np.isnan(self.values)
        as_numbers = self.values[self.reader.sources[self.is_label]]
        is_absent[self.is_label] |= ~np.isnan(as_numbers)  # a rare label is a number
        covariances = np.linalg.inv(self.model.relations.pooled_precision)
        calmed = self.verdict.scores - self.scores
        found: dict[tuple[int, int, bytes], list[int]] = {}
        witnesses = []
        for view, column, place in zip(
            views.tolist(), self.columns.tolist(), self.places.tolist(), strict=True
        ):
            absent = is_absent[:, place]
            if not self.model.is_number[column]:  # a category disagreed with the values that its repair calms
                some = strongest(calmed[:, place] * ~absent, 1)
            elif (key := (view, column, absent.tobytes())) in found:
                some = found[key]
            else:
                some = found[key] = witnesses_of_number(self.model, covariances, view, column, absent)
            names = [self.features[witness].name for witness in some]
            witnesses.append(names or ["the rest of its row"] * bool(self.alone[column, place] < IN_RANGE))
        return witnesses

    def _broken_orders(self, names: list[str]) -> list[tuple[str, ...]]:
        """For a date on the wrong side of another, their names in the usual order."""
        broken: list[tuple[str, ...]] = [()] * len(self.columns)
        for earlier, later in np.flatnonzero(self.model.is_number)[self.model.forms.orders]:
            is_party = (self.columns == earlier) | (self.columns == later)
            for case in np.flatnonzero(is_party & (self.values[later] < self.values[earlier])[self.places]):
                broken[case] = names[earlier], names[later]
        return broken
