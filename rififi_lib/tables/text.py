"""Numbers, dates and times that were written as text."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .columns import seconds

GAP_WORDS = ["na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", r"\n", "-", "--", "–", "—", "?", "."]
GAP_WORDS += ["#div/0!", "#value!", "#ref!", "#num!", "#name?"]
# What \s matches. Given \s itself, pandas would leave Arrow for a loop in Python.
SPACES = "\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?"
DAY = (  # 31/1/24, 31 Jan 2024, 2024/1/31 or Jan 31, 2024
    r"\d\d?(?:[-/.]\d\d?[-/.]|[-/ ][A-Za-z]{3,9}[-/ ])(?:\d{4}|\d\d)"
    r"|\d{4}[-/.]\d\d?[-/.]\d\d?|[A-Za-z]{3,9}\.? \d\d?,? \d{4}"
)


class Doubt(NamedTuple):
    """Spellings with two meanings, and the spellings that show which one a table uses."""

    pattern: str
    evidence: dict[str, str]
    advice: str


DOUBTS = {
    "number": Doubt(
        r"^\D*[1-9]\d{0,2},\d{3}\D*$",
        {
            "decimal point": r"^\D*(0?|\d{4,})\.\d+\D*$|^[^.]*\d\.(\d\d?|\d{4,})\D*$|,\d{3}[.,]\d",
            "decimal comma": r"^\D*(0?|\d{4,}),\d+\D*$|^[^,]*\d,(\d\d?|\d{4,})\D*$|\.\d{3}[.,]\d",
        },
        "Convert the column to numbers, or give `rififi report` --decimal point or --decimal comma.",
    ),
    "datetime": Doubt(
        r"^\d\d?[-/]\d\d?[-/]",
        {
            "day first": r"^(1[3-9]|[23]\d)[-/]\d\d?[-/]|^\d\d?\.\d\d?\.",
            "month first": r"^\d\d?[-/](1[3-9]|[23]\d)[-/]",
        },
        "Convert the column to dates, or give `rififi report` --first day or --first month.",
    ),
}


def as_text(values: Any) -> pd.Series:
    """Any values as trimmed text, with blanks as gaps."""
    text = (
        pd.Series(values, dtype=object if isinstance(values, np.ndarray) else None).astype("str").str.strip()
    )
    return text.mask(blank) if (blank := text == "").any() else text


def is_gap(text: pd.Series) -> pd.Series:
    return text.isna() | text.str.lower().isin(GAP_WORDS)


def plain_numbers(text: pd.Series) -> np.ndarray | None:
    """The numbers, if every cell is missing or holds a finite one as programs write it. Most columns do."""
    cells = pa.array(text, pa.large_string())
    try:
        cells[:64].cast("float64")  # Arrow goes on after a failure, and slowly
        numbers = cells.cast("float64")
    except pa.ArrowInvalid:
        return None
    return numbers.to_numpy(zero_copy_only=False) if pc.all(pc.is_finite(numbers)).as_py() else None


def _numbers(text: pd.Series, convention: str) -> np.ndarray:
    """Most cells hold a bare number, which takes a tenth as long to read as one in any spelling."""
    marks = ",." if convention == "decimal comma" else ".,"
    bare = text.str.fullmatch(f"-?[0-9]+([{marks[0]}][0-9]+)?")
    numbers = text.where(bare).str.replace(",", ".").astype("float64[pyarrow]").to_numpy(float, True, np.nan)
    if (others := text.notna() & ~bare).any():
        numbers[others] = _spelt_numbers(text[others], marks)
    return numbers


def _spelt_numbers(text: pd.Series, marks: str) -> np.ndarray:
    text = text.str.replace("[$€£¥%]", "", regex=True).str.replace("−", "-").str.strip()
    text = text.str.replace(r"^\((.*)\)$", r"-\1", regex=True)  # an accountant's negative
    text = text.str.replace(r"^([\d.,]+)-$", r"-\1", regex=True)
    numbers = np.full(len(text), np.nan)
    # The convention only breaks ties: 2,5 is two and a half in any table.
    for mark, other in zip(marks, reversed(marks), strict=True):
        group = f"[{other}'’{SPACES}]"
        digits = rf"([1-9]\d{{0,2}}({group}\d\d\d?)*{group}\d{{3}}|\d+)([{mark}]\d*)?|[{mark}]\d+"
        fits = text.str.fullmatch(rf"[-+]? ?(({digits})([eE][-+]?\d+)?|[Ii]nf(inity)?)") & np.isnan(numbers)
        plain = text[fits].str.replace(group, "", regex=True).str.replace(mark, ".")
        numbers[fits] = plain.astype("float64[pyarrow]")
    return numbers


def _moments(text: pd.Series, **how: Any) -> np.ndarray:
    return seconds(pd.to_datetime(text, errors="coerce", utc=True, **how).array)


def _each_once(text: pd.Series, **how: Any) -> np.ndarray:
    """Free-form dates are slow to read, but a table holds few different days, and few times of day."""
    places, distinct = pd.factorize(text, use_na_sentinel=False)
    return _moments(pd.Series(distinct), format="mixed", **how)[places]


def _times(text: pd.Series, convention: str = "") -> np.ndarray:
    return _each_once("1970-01-01 " + text.where(text.str.fullmatch(CLOCK)))


def _dates(text: pd.Series, convention: str) -> np.ndarray:
    text = text.str.removesuffix(" UTC")
    moments = _moments(text.where(text.str.match(r"\d{4}[-/.]\d\d?[-/.]\d")), format="ISO8601").copy()
    others = text.str.fullmatch(f"({DAY})(,? {CLOCK})?") & np.isnan(moments)
    day = text[others].str.replace(f",? {CLOCK}$", "", regex=True)
    clock = text[others].str.replace(f"^({DAY}),? ?", "", regex=True).replace("", "0:00")
    moments[others] = _each_once(day, dayfirst=convention == "day first") + _times(clock)
    return moments


def _truths(text: pd.Series, convention: str) -> np.ndarray:
    return text.str.lower().map({"false": 0, "true": 1, "0": 0, "1": 1}).to_numpy(np.float64)


PARSERS: dict[str, Callable[[pd.Series, str], np.ndarray]] = {
    "number": _numbers,
    "datetime": _dates,
    "duration": _times,
    "boolean": _truths,
}


def kind_of(sample: pd.Series) -> tuple[str, str]:
    """What a column of text holds, and a remark if some of its values suggest otherwise."""
    has_codes = sample.str.fullmatch(r"0\d{2,}").any()  # such as 007
    if not has_codes and plain_numbers(sample) is not None:
        return "number", ""
    sample = sample[~is_gap(sample)]
    if len(sample) and sample.str.fullmatch("true|false", case=False).all():
        return "boolean", ""
    if has_codes or not sample.str.contains(r"\d").any():
        return "category", ""
    for kind, parse in PARSERS.items():
        fits = ~np.isnan(parse(sample, ""))
        example = repr(sample.iloc[fits.argmin()])
        if fits.all():
            return kind, ""
        if fits.mean() >= 0.9 or (fits.mean() > 0.5 and sample[fits].nunique() > 10):
            return kind, f"text such as {example} is read as a gap"
        if fits.mean() > 0.2:
            return "category", f"it mixes {kind}s with text such as {example}, and is read as categories"
    return "category", ""


def evident_convention(kind: str, samples: Iterable[pd.Series]) -> str:
    """The convention that most of the telling values follow, or "" if none tells."""
    evidence = DOUBTS[kind].evidence if kind in DOUBTS else {}
    text = pa.chunked_array([pa.array(sample) for sample in samples], pa.large_string())
    shown = [name for name in evidence if pc.any(pc.match_substring_regex(text, evidence[name])).as_py()]
    if len(shown) < 2:  # counting takes far longer than finding
        return "".join(shown)
    return max(shown, key=lambda name: pc.sum(pc.count_substring_regex(text, evidence[name])).as_py())


def settle(name: str, kind: str, sample: pd.Series, fallback: str = "") -> str:
    """A column's convention: what its own values show, or else `fallback`. A doubt is never guessed."""
    convention = evident_convention(kind, [sample]) or fallback
    if kind in DOUBTS and not convention:
        for value in sample[sample.str.contains(DOUBTS[kind].pattern)]:
            raise ValueError(
                f"Column {name!r} holds {value!r}, which has two meanings. {DOUBTS[kind].advice}"
            )
    return convention
