"""Text with two meanings, such as 1,234 and 01/02/2024. A doubt is settled by evidence, and never guessed."""

from collections import Counter
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from .text import matches
from .times import SHORT_DATE

DOUBTFUL = {
    "number": r"\D*[1-9]\d{0,2}[.,]\d{3}(\D.*)?",
    "datetime": rf"(0?\d|1[012])[-/](0?\d|1[012])[-/].*|{SHORT_DATE}",
}


def _shows_decimal(point: str, group: str) -> str:
    """The pattern of numbers in which `point` can only be the decimal mark."""
    no_thousands_before = rf"\D*(0?|\d{{4,}})[{point}]\d+"
    no_thousands_after = rf"[^{point}]*\d[{point}](\d\d?|\d{{4,}})"
    after_thousands = rf".*\d[{group}'’\pZ]\d{{3}}[{point}]\d+"
    millions = rf".*\d[{group}]\d{{3}}[{group}]\d{{3}}"
    return rf"({no_thousands_before}|{no_thousands_after}|{after_thousands}|{millions})([^\d.,].*)?"


EVIDENCE = {
    "number": {"decimal point": _shows_decimal(".", ","), "decimal comma": _shows_decimal(",", ".")},
    "datetime": {
        "day first": r"(1[3-9]|[23]\d)[-/]\d\d?[-/].*|\d\d?\. ?\d\d?\..*",
        "month first": r"\d\d?[-/](1[3-9]|[23]\d)[-/].*",
    },
}
STARTS_WITH_YEAR = r"(00|3[2-9]|[4-9]\d)[-/.].*"
MOST_DATES = 0.9  # the others may be slips
ADVICE = {
    "number": "Convert the column to numbers, or give `rififi report` --decimal point or --decimal comma.",
    "datetime": "Convert the column to dates, or give `rififi report` --first day, month or year.",
}


class Hints(NamedTuple):
    """What is known of a table's text before its columns are read."""

    decimal: str | None = None  # "point" or "comma"
    first: str | None = None  # "day", "month" or "year"
    doubt_points: bool = False  # whether 1.234 may be a thousand, as in a file that avoids commas
    is_partition: bool = False  # a part of a table may hold nothing but a column's odd values

    def stated(self, kind: str) -> str:
        if kind == "number":
            return f"decimal {self.decimal}" if self.decimal else ""
        return f"{self.first} first" if self.first else ""


def count_evidence(kind: str, text: pa.Array) -> Counter[str]:
    """For each convention, the number of different cells that show it."""
    distinct = text.unique()
    if kind == "datetime" and _may_start_with_year(distinct):
        n_years = int(matches(distinct, STARTS_WITH_YEAR).sum())
        return Counter({"year first": n_years if n_years > 1 else 0})  # 32/01/24 alone may be a slip
    return Counter({name: int(matches(distinct, shows).sum()) for name, shows in EVIDENCE[kind].items()})


def _may_start_with_year(dates: pa.Array) -> bool:
    """Whether most dates are like 24/03/15, and neither order nor range shows that the year is last."""
    short = dates.filter(matches(dates, SHORT_DATE))
    if len(short) <= MOST_DATES * len(dates.drop_null()):
        return False
    if matches(short, STARTS_WITH_YEAR).mean() > 1 - MOST_DATES:
        return True
    first, month, last = (short.to_pandas().str[start : start + 2] for start in (0, 3, 6))
    if _in_order(first + month + last) != _in_order(last + month + first):
        return _in_order(first + month + last)
    runs_through_a_month = first.between("01", "07").any() and first.between("28", "31").any()
    return not runs_through_a_month or first.nunique() <= last.nunique()


def _in_order(dates: pd.Series) -> bool:
    return dates.is_monotonic_increasing or dates.is_monotonic_decreasing


def clear_winner(evidence: Counter[str]) -> str:
    """The convention that over two thirds of the telling cells show, or ""."""
    return next((name for name, count in evidence.items() if 3 * count > 2 * evidence.total()), "")


def settle(name: str, kind: str, text: pa.Array, own: Counter[str], given: str, hints: Hints) -> str:
    """A column's convention, or "" if it needs none.

    Its `own` evidence comes first, but one cell may be a slip, and does not overrule a `given` convention.
    """
    if given == "year first":  # few dates could show it, and it says nothing about 01/02/2024
        if matches(text, SHORT_DATE).any():
            return given
        given = ""
    if clear_winner(own) and (own.total() > 1 or not given):
        return clear_winner(own)
    if given:
        return given
    doubtful = text.filter(matches(text, DOUBTFUL[kind]))
    if not len(doubtful):
        return ""
    if shown := clear_winner(count_evidence(kind, text)) or _shown_by_zeros(text, doubtful):
        return shown
    if kind == "number" and not hints.doubt_points:
        doubtful = doubtful.filter(matches(doubtful, r".*\d,\d.*"))
    if len(doubtful):
        raise ValueError(
            f"Column {name!r} holds {doubtful[0].as_py()!r}, which has two meanings. {ADVICE[kind]}"
        )
    return "decimal point"


def _shown_by_zeros(text: pa.Array, doubtful: pa.Array) -> str:
    """Beside 987, 1.050 is a thousand: as decimals they would be 987 and 1.05, or 987.000 and 1.050."""
    if not matches(text, r"[^\d.,]*[1-9]\d\d[^\d.,]*").any():
        return ""
    marks = {"decimal comma": ".", "decimal point": ","}
    padded = {name: int(matches(doubtful, rf"\D*\d+[{mark}]\d\d0\D*").sum()) for name, mark in marks.items()}
    return clear_winner(Counter(padded))
