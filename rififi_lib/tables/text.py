"""Columns of text: their gaps, and reading each distinct cell once."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

GAP_WORDS = ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", r"\n", "-", "--", "–", "—", "?"]
GAP_WORDS += [".", "#div/0!", "#value!", "#ref!", "#num!", "#name?"]
# What \s matches in Python. In Arrow's patterns, it matches ASCII only.
SPACES = "\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"


def as_text(values: Any) -> pa.Array:
    """Any values as trimmed text."""
    series = pd.Series(values, dtype=object if isinstance(values, np.ndarray) else None, copy=False)
    if series.dtype == object:
        series = series.map(str, "ignore")  # pandas would decode bytes, which need not be text
    text = pa.chunked_array(pa.array(series.astype("str"), pa.large_string()))
    return pc.utf8_trim_whitespace(text).combine_chunks()


def is_gap(text: pa.Array) -> np.ndarray:
    is_word = pc.is_in(pc.ascii_lower(text), pa.array(GAP_WORDS, text.type))
    return np.asarray(pc.or_(is_word, text.is_null()))


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    """Whether each cell, as a whole, has this pattern."""
    return np.asarray(pc.match_substring_regex(text, f"^(?:{pattern})$").fill_null(False))


def each_once(read: Callable[[str], float], text: pa.Array) -> np.ndarray:
    """`read` of every cell, and NaN for gaps. A column holds far fewer days or odd spellings than cells."""
    return all_distinct(lambda distinct: np.array([*map(read, distinct.to_pylist())], np.float64), text)


def all_distinct(read: Callable[[pa.Array], np.ndarray], text: pa.Array) -> np.ndarray:
    """As `each_once`, for a function that reads many cells at a time."""
    coded = text.dictionary_encode()
    return np.append(read(coded.dictionary), np.nan)[np.asarray(coded.indices.fill_null(-1))]
