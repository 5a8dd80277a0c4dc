"""Suspect values as a table: what each is, what was expected, and why."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..tables.calendar import DAY, HOUR
from ..tables.rows import Rows
from .blame import assign_blame
from .causes import Suspect, find_swaps, plain_cause
from .expectation import expect
from .model import Model
from .reading import Reader, read_block
from .spelling import likely_spelling
from .tails import CERTAIN, DIGITS

MOST_WITNESSES = 3
LEAST_INFLUENCE = 0.1  # of the strongest witness's
YEARS = (1800, 2100)


class Finding(NamedTuple):
    """A line of `ValueChecker.suspects`. `row` is a position among the rows given."""

    row: int
    column: str
    value: Any
    expected: Any
    low: Any
    high: Any
    score: float
    cause: str
    reason: str


class Inquiry:
    """Some flagged rows under examination. A case is one suspect value, by its place in `self.columns`."""

    def __init__(self, model: Model, reader: Reader, rows: Rows, cutoff: float) -> None:
        self.model = model
        self.reader = reader
        self.rows = rows
        self.cutoff = cutoff
        self.features = reader.columns
        self.sources = reader.sources
        self.block, self.is_odd = read_block(reader.encoding, rows, 0, len(rows))
        self.values = reader.values(self.block)
        self.verdict = model.judge(self.values)
        self.scores, sound_rows = assign_blame(model, self.values, self.verdict, cutoff)
        self.scores[: len(self.is_odd.T)][self.is_odd.T] = CERTAIN
        self.columns, self.places = np.nonzero(self.scores.round(DIGITS) > cutoff)

        kinds = np.array([feature.kind for feature in self.features])
        cases = self.values[:, self.places]
        scores = self.verdict.scores[:, self.places]
        self.partners = find_swaps(model, cases, scores, self.columns, kinds, cutoff)
        context, self.shifts = self._sound_context(sound_rows)
        self.expectation = expect(model, context)

    def _sound_context(self, sound_rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each case's row without its other wrong values, and how far its sound dates were moved back."""
        cases = np.arange(len(self.columns))
        context = sound_rows[:, self.places]
        shifts = np.zeros(len(cases))
        if len(dates := self.reader.calendar.dates):  # a wrong date must have no say in that move
            sound = np.where(self.cutoff < self.scores[: self.block.shape[1]].T, np.nan, self.block)[
                self.places
            ]
            moved = self.reader.values(sound)[dates]
            context[dates] = moved
            shifts = np.nan_to_num(sound.T[dates] - moved).max(axis=0)
        context[self.columns, cases] = self.values[self.columns, self.places]
        swapped = cases[self.partners >= 0]
        context[self.partners[swapped], swapped] = self.values[self.columns[swapped], self.places[swapped]]
        return context, shifts

    def findings(self) -> Iterator[Finding]:
        for case, (column, row) in enumerate(zip(self.columns.tolist(), self.places.tolist(), strict=True)):
            describe = self._number if self.model.is_number[column] else self._category
            name = self.features[self.sources[column]].name
            *values, cause, reason = describe(case, column, row)
            yield Finding(row, name, *values, round(self.scores[column, row], DIGITS), cause, reason)

    def _category(self, case: int, column: int, row: int) -> tuple[Any, Any, None, None, str, str]:
        feature = self.features[column]
        code = int(self.values[column, row])
        is_seen = code < len(feature.categories)
        name = feature.categories[code] if is_seen else str(self.rows.cell(row, column))
        start = f"{feature.name} is {name!r}"
        if self.verdict.alone[column, row] == CERTAIN:
            right = feature.categories[likely_spelling(name, feature, feature.shares[code] if is_seen else 0)]
            return name, right, None, None, "misspelt category", f"{start}. A misspelling of {right!r}?"
        right = feature.categories[int(self.expectation.expected[column, case])]
        if self.verdict.alone[column, row] > self.cutoff or right == name:
            how = "which is rare" if is_seen else "which was not seen in fitting"
            return name, None, None, None, "rare category", f"{start}, {how}."
        # Those that the repair calms most are those that the category disagreed with.
        calmed = self.verdict.scores[:, row] - self.scores[:, row]
        calmed[column] = 0
        reason = f"{start}; {self._from(calmed, 0)}we expect {right!r}."
        return name, right, None, None, "broken relation", reason

    def _number(self, case: int, column: int, row: int) -> tuple[Any, Any, Any, Any, str, str]:
        feature = self.features[column]
        source = self.sources[column]
        expected, low, high, view = (part[column, case] for part in self.expectation)
        partner = self.partners[case]
        if partner >= 0:
            expected = self.values[partner, row]
            low, high = min(low, expected), max(high, expected)
        value = self.block[row, source]
        ends = np.array([expected, low, high])
        if feature.kind == "datetime":
            ends += self.shifts[case]
            origin, step = (
                part[self._number_place[column], 0]
                for part in (self.model.forms.origin, self.model.forms.step)
            )
            unit = DAY if step >= DAY - HOUR else 60 if step >= 60 else 1e-3
            ends = origin + ((ends - origin) / unit).round() * unit
        elif feature.kind == "number":
            ends = np.array([float(f"{end:.14g}") for end in ends])  # steps of 0.01 do not add up exactly
        stored = ends if source == column else ends + value - self.values[column, row]
        if source != column or column in self.reader.calendar.times:
            ends = ends % DAY
            stored = ends if source == column else stored
        suspect = Suspect(
            float(value if source == column else self.values[column, row] % DAY), *ends.tolist()
        )

        influences = self._influences[int(view), self._number_place[column]]
        because = self._from(influences, self.model.tails.usual[int(view), self._number_place[column], 0])
        is_odd = self.is_odd[row, source]
        shown = self.rows.cell(row, source) if is_odd else self.features[source].value(value)
        if is_odd:
            start = repr(str(shown))
            cause, remark = "unreadable", f"It is {feature.format(feature.odd)}."
        else:
            start = self._format(column, suspect.value, 12)
            cause, remark = self._cause(suspect, column, row, partner, bool(because))
        reason = f"{feature.name} is {start}; {because}we expect {self._range(column, suspect)}. {remark}"
        return shown, *map(self.features[source].value, stored.tolist()), cause, reason.rstrip()

    def _cause(
        self, suspect: Suspect, column: int, row: int, partner: int, has_witness: bool
    ) -> tuple[str, str]:
        forms = self.model.forms
        place = self._number_place[column]
        for earlier, later in np.flatnonzero(self.model.is_number)[forms.orders].tolist():
            if column in (earlier, later) and self.values[later, row] < self.values[earlier, row]:
                first, second = self.features[earlier].name, self.features[later].name
                return "dates out of order", f"In this row {second} comes before {first}."
        if partner >= 0:
            return "swapped columns", f"Swapped with {self.features[partner].name}?"
        if self.features[column].kind == "number" and (plain := plain_cause(suspect)):
            return plain
        if forms.off_step[place, 0] and self._is_off_step[place, row] and suspect.holds(suspect.value):
            step = np.format_float_positional(forms.step[place, 0], 6, fractional=False, trim="-")
            return "between steps", f"Other values come in steps of {step}." if self.features[
                column
            ].kind == "number" else ""
        if has_witness and self.verdict.alone[column, row] <= self.cutoff:
            return "broken relation", ""
        return "extreme value", ""

    def _from(self, influences: np.ndarray, usual_miss: float) -> str:
        """The columns that an expectation rests on most, as the start of a clause."""
        least = max(LEAST_INFLUENCE * influences.max(), usual_miss / 4)
        strongest = sorted(np.argsort(-influences)[:MOST_WITNESSES].tolist())
        names = [self.features[place].name for place in strongest if influences[place] > least]
        return f"from {' and '.join(filter(None, [', '.join(names[:-1]), names[-1]]))} " if names else ""

    def _range(self, column: int, suspect: Suspect) -> str:
        """With the digits that it takes to tell the ends apart, and from the value."""
        width = suspect.high - suspect.low or abs(suspect.value - suspect.expected)
        ratio = abs(suspect.expected) / width if width > 0 else 1e12
        digits = 12 if suspect.low == suspect.high else 3 + int(math.log10(min(max(ratio, 1), 1e9)))
        expected, low, high = (self._format(column, end, digits) for end in suspect[1:])
        return expected if low == high else f"{expected} ({low} to {high})"

    def _format(self, column: int, number: float, digits: int) -> str:
        feature = self.features[column]
        if feature.kind != "number":
            return feature.format(number)
        typical = self.model.views.centre[0, self._number_place[column], 0]
        comma = "" if YEARS[0] < typical < YEARS[1] else ","
        is_long = 10 ** (digits - 1) <= abs(number) < 1e15
        return f"{number + 0.0:{comma}.0f}" if is_long else f"{number + 0.0:{comma}.{digits}g}"

    @cached_property
    def _number_place(self) -> list[int]:
        return (self.model.is_number.cumsum() - 1).tolist()

    @cached_property
    def _is_off_step(self) -> np.ndarray:
        return self.model.forms.is_off_step(self.values[self.model.is_number])

    @cached_property
    def _influences(self) -> np.ndarray:
        return self.model.influences()
