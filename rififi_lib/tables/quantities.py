"""Numbers as people write them: 1.234,5 and (3), EUR 9.50, 50 kg, >2400 and 10³."""

import math
import re
from collections import Counter
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .text import each_once, matches

SIGNS = "$€£¥₹%"
CURRENCY = (  # "INV 1001" is no amount, so other capitals count only before cents
    r"[A-Z]{0,2}[$]|[€£¥₹₩₽₺₪]|kr\.?|Rs\.?|Fr\.|[A-Z]{3}(?= [-\d,.' ]+[.,]\d\d$)|"
    "EUR|USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR"
)
NO_MONTH = r"(?!(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*$)"
UNIT = (
    rf"{NO_MONTH}(?:(?:sq|cu|fl)\.? )?"
    r"(?:/?[^\W\d_]|[°%‰$€£¥₹₩₽₺₪])(?:[^\s\d()]{0,11}|[^\s\d]{0,5}(?:m[23]|/10+ ?[A-Za-z]+))"
)
POWERS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
LOOKALIKES = str.maketrans("−–－．，０１２３４５６７８９", "---.,0123456789")
POWER_OF_TEN = re.compile(r"(?:(?<=\d) ?[×x·*] ?|(?<![\d.,]))10(?:\^(-?\d+)|(⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+))")
QUANTITY = re.compile(
    rf"(?:[<>≤≥~≈]=? ?)?"  # a bound is read as its number
    rf"(?P<opening>[-+(]? ?(?P<before>{CURRENCY})? ?[-+(]?)"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?[.,]?)(?P<power>[eE][-+]?[0-9]+)?"
    rf"(?P<closing>(?:-(?!\w)|[+)])?) ?(?P<after>{UNIT})?\)?"
)
# Decimal mark and thousands mark, in the order to try them. 2,5 is two and a half in any table.
MARKS = {"decimal point": (".,", ",."), "decimal comma": (",.", ".,")}
DIGITS = {
    marks: re.compile(
        rf"(?:[1-9]\d{{0,2}}(?:[{marks[1]}'’ ]\d\d\d?)*[{marks[1]}'’ ]\d{{3}}|\d*)(?:[{marks[0]}]\d*)?"
    )
    for marks in MARKS["decimal point"]
}
UNIT_SHARE = 0.2  # of a column's cells


def plain_numbers(text: pa.Array) -> np.ndarray | None:
    """The numbers, if every cell is missing or holds a finite one as programs write it. Most columns do."""
    try:
        text[:64].cast("float64")  # Arrow goes on after a failure, and slowly
        numbers = text.cast("float64")
    except pa.ArrowInvalid:
        return None
    return np.array(numbers) if pc.all(pc.is_finite(numbers)).as_py() else None


def read_numbers(text: pa.Array, convention: str, unit: str) -> np.ndarray:
    """NaN for a cell that is no number, or is in another unit. `convention` settles what 1,234 means."""
    order = MARKS[convention or "decimal point"]
    point, group = tuple(order[0])
    if point == "." and (plain := plain_numbers(text)) is not None:
        return plain
    # Arrow reads the column's usual spelling, and Python the rest.
    usual = rf"-?(\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{point}]\d+)?"
    is_usual = matches(text, rf"(\Q{unit}\E ?)?{usual}( ?\Q{unit}\E)?")
    digits = text.filter(is_usual)
    for old, new in [(unit, ""), (group, ""), (point, ".")]:
        digits = pc.replace_substring(digits, old, new) if old else digits
    numbers = np.empty(len(text))
    numbers[is_usual] = pc.ascii_trim_whitespace(digits).cast("float64")
    numbers[~is_usual] = each_once(partial(_read_number, order=order, unit=unit), text.filter(~is_usual))
    return numbers


def _split(cell: str) -> re.Match[str] | None:
    cell = " ".join(cell.split()).translate(LOOKALIKES)
    return QUANTITY.fullmatch(POWER_OF_TEN.sub(_as_exponent, cell))


def _as_exponent(power: re.Match[str]) -> str:
    has_factor = not power[0].startswith("10")
    return ("e" if has_factor else "1e") + (power[1] or power[2]).translate(POWERS)


def _read_number(cell: str, order: tuple[str, str], unit: str) -> float:
    parts = _split(cell)
    if not parts or not is_same_unit(_unit(parts), unit):
        return np.nan
    for marks in order:
        if DIGITS[marks].fullmatch(parts["digits"]):
            digits = re.sub(f"[{marks[1]}'’ ]", "", parts["digits"]).replace(",", ".")
            size = float(digits + (parts["power"] or ""))
            is_negative = "-" in parts["opening"] + parts["closing"] or "(" in parts["opening"]
            return (-size if is_negative else size) if math.isfinite(size) else np.nan
    return np.nan


def _unit(parts: re.Match[str]) -> str:
    return " ".join(filter(None, [parts["before"], parts["after"]]))


def unit_of(cell: str) -> str | None:
    """The unit that is written with a number, or None if the cell is no number."""
    parts = _split(cell)
    if parts and any(pattern.fullmatch(parts["digits"]) for pattern in DIGITS.values()):
        return _unit(parts)
    return None


def is_same_unit(written: str, unit: str) -> bool:
    """Whether a cell's unit fits its column's. A cell may leave it out, and "1 day" fits "2 days"."""
    if not written or (not unit and written in SIGNS):
        return True
    is_plural = min(len(written), len(unit)) > 1 and written.removesuffix("s") == unit.removesuffix("s")
    return written == unit or is_plural


def common_unit(sample: pa.Array, least_share: float = UNIT_SHARE) -> str:
    """The commonest unit of these cells, if over `least_share` of them have it, or else ""."""
    worded = sample.filter(~matches(sample, r"[-+\d.,]*")).drop_null()
    cells = worded.to_pylist()
    written = {cell: unit_of(cell) for cell in set(cells)}
    units = Counter(filter(None, map(written.get, cells)))
    return next((unit for unit, count in units.most_common(1) if count > least_share * len(sample)), "")
