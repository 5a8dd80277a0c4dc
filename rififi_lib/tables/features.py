"""One column as one float64 feature, and back."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._jit.memory import plain
from .._jit.threads import kernel
from .columns import holds_numbers, seconds
from .text import PARSERS, as_text, evident_convention, is_gap, kind_of, settle

SAMPLE_ROWS = 2048
DTYPE_KINDS = {"f": "number", "i": "number", "u": "number", "b": "boolean", "M": "datetime", "m": "duration"}
OBJECT_KINDS = {
    **dict.fromkeys(["floating", "integer", "mixed-integer-float", "decimal"], "number"),
    **dict.fromkeys(["datetime", "datetime64", "date", "period"], "datetime"),
    **dict.fromkeys(["timedelta", "timedelta64"], "duration"),
    "boolean": "boolean",
}
NOTHING = np.empty(0)


class Feature(NamedTuple):
    """A used column. Booleans are 0 and 1, dates and durations are seconds, and a category is its code."""

    name: str
    kind: str = "number"  # or "boolean", "datetime", "duration", "category"
    categories: tuple[str, ...] = ()  # the commonest first
    shares: np.ndarray = NOTHING  # (n_categories,) of the training rows
    codes: np.ndarray = NOTHING  # (n_categories + 1,) ascending; the last stands for any unseen category
    convention: str = ""  # for text: "decimal comma", "day first", ...
    zone: str = ""  # of dates
    remark: str = ""  # what the user should know about how it was read

    def ranks(self, values: np.ndarray) -> np.ndarray:
        """Each code's place in `categories`: n_categories if it is unseen, and one more for a gap."""
        return np.searchsorted(self.codes, values)

    def value(self, x: float) -> Any:
        """A feature value in the user's terms. A gap and an unseen category are None."""
        if np.isnan(x):
            return None
        if self.kind == "category":
            return (*self.categories, None)[np.searchsorted(self.codes[:-1], x)]
        if self.kind == "datetime":
            moment = pd.Timestamp(round(x * 1e3), unit="ms")
            return moment.tz_localize("UTC").tz_convert(self.zone) if self.zone else moment
        if self.kind == "duration":
            return pd.Timedelta(round(x * 1e6), unit="us")
        return bool(x >= 0.5) if self.kind == "boolean" else float(x)

    def format(self, x: float, digits: int = 4) -> str:
        """A feature value as text for a sentence or an axis. A number keeps every digit before its point."""
        value = self.value(x)
        if value is None:
            return "missing" if np.isnan(x) else "an unseen category"
        if self.kind == "datetime":
            return value.strftime("%Y-%m-%d %H:%M:%S").removesuffix(":00").removesuffix(" 00:00")
        if self.kind == "duration":
            return str(value.round("s") if abs(x) >= 60 else value).removeprefix("0 days ")
        if self.kind == "number":
            return f"{x:.0f}" if 10 ** (digits - 1) <= abs(x) < 1e15 else f"{x:.{digits}g}"
        return str(value)

    def converter(self, column: Any) -> Callable[[Any], np.ndarray] | None:
        """What turns parts of `column` into feature values; None if they are such already."""
        if self.kind == "category":
            return self._coder()
        if holds_numbers(column) and self.kind in ("number", "boolean"):
            return None
        kind = stored_kind(column)
        if kind == self.kind or {kind, self.kind} == {"number", "boolean"}:
            return CONVERTERS[kind]
        sample = text_sample(column)
        sample = sample[~is_gap(sample)]
        if sample.empty:
            return lambda part: np.full(len(part), np.nan)
        if kind in ("text", "category") and self.kind in PARSERS:
            parse, convention = PARSERS[self.kind], self.convention or settle(self.name, self.kind, sample)
            if self.remark or not np.isnan(parse(sample, convention)).all():
                return lambda part: parse(as_text(part), convention)
        raise ValueError(f"Column {self.name!r} held {self.kind}s in fit, but now holds {sample.iloc[0]!r}.")

    def _coder(self) -> Callable[[Any], np.ndarray]:
        known = dict(zip(self.categories, self.codes.tolist(), strict=False)) | {"": np.nan}

        def code(part: Any) -> np.ndarray:
            places, names = _factorize(part)
            return np.array([*(known.get(name, self.codes[-1]) for name in names), np.nan]).take(places)

        return code


def _to_numbers(part: Any) -> np.ndarray:
    if isinstance(part, np.ndarray):
        return np.where(pd.isna(part), np.nan, part).astype(np.float64)
    return part.to_numpy(np.float64, na_value=np.nan)


def _to_moments(part: Any) -> np.ndarray:
    part = part.to_timestamp() if isinstance(part.dtype, pd.PeriodDtype) else part
    return seconds(part if part.dtype.kind == "M" else pd.to_datetime(part, utc=True))


CONVERTERS = {"number": _to_numbers, "boolean": _to_numbers, "datetime": _to_moments, "duration": seconds}


def stored_kind(column: Any) -> str:
    """The kind that a column's type declares, or "text"."""
    dtype = column.dtype
    if dtype.kind in DTYPE_KINDS:
        return DTYPE_KINDS[dtype.kind]
    if dtype.kind == "c":
        raise ValueError("Complex data not supported. Use two columns, for the real and the imaginary part.")
    if dtype.name.startswith(("category", "dictionary")):
        return "category"
    if dtype.name.startswith("decimal"):
        return "number"
    return OBJECT_KINDS.get(pd.api.types.infer_dtype(column), "text")


def _factorize(part: Any) -> tuple[np.ndarray, list[str]]:
    """Each value's place among the distinct ones, or -1 for a gap, and their names."""
    if part.dtype.name.startswith("dictionary"):
        part = part.__arrow_array__().to_pandas().array
    try:
        is_coded = isinstance(part, pd.Categorical) and len(part.categories) <= len(part)
        places, distinct = (part.codes, part.categories) if is_coded else pd.factorize(part)
    except (TypeError, NotImplementedError):  # cells that hold lists
        places, distinct = pd.factorize(as_text(part))
    # One gap turns a column of whole numbers into floats, which must not make 1 another category.
    values = (
        int(each) if isinstance(each, float) and each.is_integer() else each for each in distinct.tolist()
    )
    return places, [str(each).strip() for each in values]


def some_rows(n_rows: int, size: int = SAMPLE_ROWS) -> np.ndarray:
    """The same scattered rows every time. Even steps could fall in with a pattern in the table."""
    return np.sort(np.random.default_rng(0).choice(n_rows, min(n_rows, size), replace=False))


def some_cells(column: Any) -> Any:
    present = column[~gaps] if (gaps := pd.isna(column)).any() else column
    return present[some_rows(len(present))]


def text_sample(column: Any) -> pd.Series:
    return as_text(some_cells(column)).dropna()


def infer_features(names: list[str], columns: list[Any], stated: Mapping[str, str]) -> list[Feature]:
    """Each column's kind. `stated` gives, for a kind, the convention of text that does not show its own."""
    features, samples = [], {}
    for place, (name, column) in enumerate(zip(names, columns, strict=True)):
        kind, remark, zone = stored_kind(column), "", ""
        if kind == "text":
            samples[place] = text_sample(column)
            kind, remark = kind_of(samples[place])
        elif kind == "datetime" and column.dtype.kind == "M":
            zone = str(pd.DatetimeIndex(column[:1]).tz or "")
        features.append(Feature(name, kind, zone=zone, remark=remark))
    for kind in PARSERS if samples else ():
        alike = {place: sample for place, sample in samples.items() if features[place].kind == kind}
        fallback = stated.get(kind) or evident_convention(kind, alike.values())
        for place, sample in alike.items():
            features[place] = features[place]._replace(
                convention=settle(names[place], kind, sample, fallback)
            )
    return features


@kernel
def _count(places: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Add up how often each place occurs, and return those that do, in order of first appearance."""
    seen, n_seen = np.empty(len(sizes), np.int64), 0
    for place in places:
        if not sizes[place]:
            seen[n_seen], n_seen = place, n_seen + 1
        sizes[place] += 1
    return seen[:n_seen]


def count_categories(column: Any) -> Counter[str]:
    """In order of first appearance, and without gaps and blanks."""
    places, names = _factorize(column)
    sizes, counts = np.zeros(len(names) + 1, np.int64), Counter[str]()
    for place in _count(plain(places), sizes):
        if place >= 0 and names[place]:
            counts[names[place]] += int(sizes[place])
    return counts


def with_categories(feature: Feature, column: Any) -> Feature:
    """Count a column's categories, and give each a code that lies further out the rarer it is.

    Trees then cut rare categories off early. Equal counts go by first appearance, so spelling plays no part.
    """
    counts = count_categories(column)
    categories = tuple(name for name, _ in counts.most_common())
    with_unseen = np.array([*map(counts.get, categories), 0.5])
    codes = np.linspace(0, 1, len(with_unseen)) + np.log(with_unseen[0] / with_unseen)
    shares, remark = with_unseen[:-1] / len(column), feature.remark or _lookalikes(categories)
    return feature._replace(categories=categories, shares=shares, codes=codes, remark=remark)


def _lookalikes(names: tuple[str, ...]) -> str:
    """Case can be a slip or a meaning, as in mW and MW, so both categories stay, and the user is told."""
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(name.casefold().rstrip("."), name)) != name:
            return f"{other!r} and {name!r} are read as different categories"
    return ""
