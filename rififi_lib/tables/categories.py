"""Columns of categories, and their codes."""

from collections import Counter
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from .features import Feature
from .frames import holds_numbers
from .text import GAP_WORDS, as_text

LONGEST_CODE = 5  # letters, as in LATAM


class Labels(NamedTuple):
    """A column as its distinct values, in order of first appearance."""

    places: np.ndarray  # (n_rows,) each cell's place among them, or -1 for a gap
    distinct: Any

    def names(self) -> list[str]:
        # One gap turns a column of whole numbers into floats, which must not make 1 another category.
        values = self.distinct.tolist()
        values = [int(each) if isinstance(each, float) and each.is_integer() else each for each in values]
        return [str(each).strip() for each in values]


def find_labels(column: Any) -> Labels:
    try:
        return Labels(*pd.factorize(column))
    except TypeError:  # cells that hold lists
        return Labels(*pd.factorize(as_text(column).to_pandas()))


def count_categories(labels: Labels) -> Counter[str]:
    """Without gaps. The same letters can be stored in several ways, and the commonest stands for them all."""
    sizes = np.bincount(labels.places + 1, minlength=len(labels.distinct) + 1)[1:]
    names = labels.names()
    keys = [normalize("NFKC", name) for name in names]
    spellings = {keys[place]: names[place] for place in np.argsort(sizes, kind="stable").tolist()}
    counts: Counter[str] = Counter()
    for key, size in zip(keys, sizes.tolist(), strict=True):
        counts[spellings[key]] += size
    gap_words = [name for name in counts if name.lower() in GAP_WORDS]
    others = counts.keys() - gap_words
    for word in gap_words:
        if not _is_one_of(word, others):
            del counts[word]
    return counts


def _is_one_of(word: str, others: set[str]) -> bool:
    """Whether a word for a gap is written like most other categories: NA beside EU, or - beside +."""
    if not 0 < len(word) <= 3 or word.islower():
        return False
    alike = [
        name for name in others if len(word) <= len(name) <= LONGEST_CODE and _style(name) == _style(word)
    ]
    return 2 * len(alike) >= max(1, len(others))


def _style(name: str) -> tuple[bool, ...]:
    return name.isupper(), name.istitle(), name.isalpha(), any(map(str.isalnum, name))


def with_categories(feature: Feature, counts: Counter[str], n_rows: int) -> Feature:
    """Give each category a code, and a position that lies further out the rarer it is.

    Trees then cut rare categories off early. Equal counts go by first appearance, so spelling plays no part.
    """
    categories = tuple(name for name, _ in counts.most_common())
    with_unseen = np.array([*map(counts.get, categories), 0.5])
    return feature._replace(
        categories=categories,
        shares=with_unseen[:-1] / n_rows,
        positions=np.linspace(0, 1, len(with_unseen)) + np.log(with_unseen[0] / with_unseen),
        remark=feature.remark or _lookalikes(categories),
    )


def _lookalikes(names: tuple[str, ...]) -> str:
    """Case can be a slip or a meaning, as in mW and MW, so both categories stay, and the user is told."""
    seen: dict[str, str] = {}
    for name in names:
        other = seen.setdefault(name.casefold().rstrip("."), name)
        if other != name:
            return f"{other!r} and {name!r} are read as different categories"
    return ""


def read_codes(feature: Feature, labels: Labels) -> np.ndarray:
    """Each cell's code."""
    exact = {name: code for code, name in enumerate(feature.categories)}
    known = {normalize("NFKC", name): code for name, code in exact.items()} | exact
    if holds_numbers(labels.distinct):  # pandas and spreadsheets turn the code 007 into 7
        known = {name.lstrip("0") or "0": code for name, code in exact.items()} | known

    def code(name: str) -> float:
        otherwise = np.nan if name.lower() in GAP_WORDS else len(feature.categories)
        return known[name] if name in known else known.get(normalize("NFKC", name), otherwise)

    return np.array([*map(code, labels.names()), np.nan]).take(labels.places)
