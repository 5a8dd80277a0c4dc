"""From the facts about a suspect value to its cause, and a sentence that a reader can check."""

import math
import re
from typing import Any, NamedTuple

from ..tables.features import Feature
from .labels import LabelFeature
from .spelling import is_near_enough_to_offer, likely_spelling

CODE = re.compile(r"0|-1|-9|-?99+(\.9+)?")
NARROW = 3  # high over low; any number is a power of ten away from a range that is much wider
FACTORS = {1: "Ten", 2: "A hundred", 3: "A thousand", 6: "A million"}
YEARS = (1800, 2100)
ALL_DIGITS = 12  # further ones are noise: steps of 0.01 do not add up exactly


class Case(NamedTuple):
    """The facts about a suspect value."""

    row: int
    column: str
    feature: Feature  # the column, or its time of day
    cell: Any  # as the user gave it, if it is odd or an unseen category
    score: float
    is_odd_alone: bool
    numbers: list[float]  # the value, what was expected, low and high: seconds or codes for some kinds
    witnesses: list[str]  # the columns that the expectation rests on most
    partner: str  # a column with which a swap mends the row
    broken_order: tuple[str, ...]
    missed_step: float  # the step of the column's values, if this one lies between two
    median: float


class Finding(NamedTuple):
    """A line of `ValueChecker.suspects`."""

    row: int
    column: str
    value: Any
    expected: Any
    low: Any
    high: Any
    score: float
    cause: str
    reason: str


def describe(case: Case, row: int) -> Finding:
    describe_kind = _describe_category if case.feature.kind == "category" else _describe_number
    if isinstance(case.feature, LabelFeature):
        describe_kind = _describe_label
    (value, expected, low, high), cause, reason = describe_kind(case)
    return Finding(row, case.column, value, expected, low, high, case.score, cause, reason)


def _describe_category(case: Case) -> tuple[list[Any], str, str]:
    feature = case.feature
    code = int(case.numbers[0])
    name = feature.categories[code] if case.cell is None else str(case.cell)
    start = f"{feature.name} is {name!r}"
    spelling = likely_spelling(name, feature, feature.shares[code] if case.cell is None else 0)
    if spelling >= 0 and is_near_enough_to_offer(name, feature.categories[spelling]):
        right = feature.categories[spelling]
        return [name, right, None, None], "misspelt category", f"{start}. A misspelling of {right!r}?"
    if case.is_odd_alone or case.cell is not None:
        how = "which is rare" if case.cell is None else "which was not seen in fitting"
        return [name, None, None, None], "rare category", f"{start}, {how}."
    expected = feature.value(case.numbers[1])
    if expected in (None, name):
        return _misfit(case, name, start)
    return [name, expected, None, None], "broken relation", f"{start}; {_source(case)}we expect {expected!r}."


def _describe_label(case: Case) -> tuple[list[Any], str, str]:
    """A label is neither rare nor misspelt, since a rare one is judged as a number."""
    value, code, *_ = case.numbers
    expected = case.feature.value(code)
    start = f"{case.feature.name} is {value:.15g}"
    if expected in (None, value):
        return _misfit(case, value, start)
    reason = f"{start}; {_source(case)}we expect {expected:.15g}."
    return [value, expected, None, None], "broken relation", reason


def _describe_number(case: Case) -> tuple[list[Any], str, str]:
    feature = case.feature
    value, *ends = case.numbers
    if feature.kind == "number":
        ends = [float(f"{end:.{ALL_DIGITS + 2}g}") for end in ends]
    if case.cell is None:
        given = feature.value(value)
        text = _format(case, value, ALL_DIGITS)
        cause, remark = _cause(case)
        # A flag may be doubted and yet be the likelier of two, and a count may have to be 2.4.
        if text == _format(case, ends[0], ALL_DIGITS) or (_holds(case, value) and not remark):
            return _misfit(case, given, f"{feature.name} is {text}")
    else:
        given = case.cell
        text = repr(str(given))
        cause, remark = "unreadable", f"It is {feature.format(feature.odd)}."
    reason = f"{feature.name} is {text}; {_source(case)}we expect {_format_range(case)}. {remark}"
    return [given, *map(feature.value, ends)], cause, reason.rstrip()


def _misfit(case: Case, value: Any, start: str) -> tuple[list[Any], str, str]:
    """For a value that disagrees with its row, although its range holds it."""
    reason = f"{start}, which does not go with {_witnesses(case) or 'its row'}."
    return [value, None, None, None], "broken relation", reason


def _cause(case: Case) -> tuple[str, str]:
    """The first of the plain explanations that fits, and a remark on it."""
    if case.broken_order:
        return "dates out of order", f"Here {case.broken_order[1]} comes before {case.broken_order[0]}."
    is_number = case.feature.kind == "number"
    is_in_range = _holds(case, case.numbers[0])
    steps = (
        f"Other values come in steps of {case.missed_step:.6g}. " if is_number and case.missed_step else ""
    )
    if case.partner:
        return "swapped columns", f"{steps}Swapped with {case.partner}?"
    if is_number and not is_in_range and (slip := _slip(case)):
        return slip
    if steps:
        return "between steps", steps
    return ("broken relation" if case.witnesses and not case.is_odd_alone else "extreme value"), ""


def _slip(case: Case) -> tuple[str, str] | None:
    """A cause that the digits show."""
    value, expected, low, high = case.numbers
    is_narrow = low * high > 0 and 1 / NARROW < high / low < NARROW
    if _holds(case, -value) and (is_narrow or value != -1):
        return "sign", "The wrong sign?"
    if CODE.fullmatch(f"{value:.{ALL_DIGITS}g}"):
        return "code for unknown", "A code for unknown?"
    if is_narrow and 1e-30 < value / expected < 1e30:
        power = round(math.log10(value / expected))
        if _holds(case, value / 10**power):
            factor = FACTORS.get(abs(power), f"{10 ** abs(power):,}")
            guess = "other units" if power % 3 == 0 else "a decimal slip"
            return "power of ten", f"{factor} times too {'large' if power > 0 else 'small'}: {guess}?"
    return None


def _holds(case: Case, number: float) -> bool:
    slack = abs(number) / 10**ALL_DIGITS
    return case.numbers[2] - slack <= number <= case.numbers[3] + slack


def _source(case: Case) -> str:
    return f"from {_witnesses(case)} " if case.witnesses else ""


def _witnesses(case: Case) -> str:
    return " and ".join(filter(None, [", ".join(case.witnesses[:-1]), *case.witnesses[-1:]]))


def _format_range(case: Case) -> str:
    """With the digits that it takes to tell the ends apart."""
    _, expected, low, high = case.numbers
    fineness = abs(expected) / abs(high - low) if high != low else math.inf
    digits = 3 + int(math.log10(min(max(fineness / 2, 1), 10 ** (ALL_DIGITS - 3))))
    middle, first, last = (_format(case, end, digits) for end in (expected, low, high))
    return middle if first == last else f"{middle} ({first} to {last})"


def _format(case: Case, number: float, digits: int) -> str:
    if case.feature.kind != "number":
        return case.feature.format(number)
    comma = "" if YEARS[0] < case.median < YEARS[1] else ","
    rounded = float(f"{number:.{digits}g}")
    return f"{rounded:z{comma}.15g}"
