"""CSV and its relatives. CleverCSV finds the dialect, and Python's strict parser reads it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import clevercsv
import numpy as np
import pyarrow as pa

from ..._jit.memory import refuse_beyond_memory
from ...tables.encoding import MOST_COLUMNS
from ...tables.quantities import unit_of
from .grid import Grid

SEPARATORS = [",", ";", "\t", "|"]
SAMPLE_CHARACTERS = 20_000
BATCH_ROWS = 256  # few, or Python's garbage collector would spend longer on them than the parser
QUOTE_ADVICE = 'Put quotes around the whole cell, and write each quote inside it twice: "5"" pipe".'


def find_dialect(text: str, separator: str | None) -> dict[str, Any]:
    """The arguments for `csv.reader`."""
    separator = "\t" if separator in ("tab", r"\t") else separator
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise ValueError(f"--separator must be one character, or tab; got {separator!r}.")
    end = text.find("\n", SAMPLE_CHARACTERS)
    sample = (text if end < 0 else text[:end])[: 10 * SAMPLE_CHARACTERS]
    candidates = [separator] if separator else _likely_separators(sample)
    found = clevercsv.Detector().detect(sample, candidates)
    if len(candidates) > 1 and found is None:
        raise ValueError("The fields could be separated in several ways. Give --separator.")
    delimiter = (found and found.delimiter) or candidates[0]
    if separator is None and delimiter == "," and _may_be_one_column(sample):
        raise ValueError(
            "Each line could be one number with a comma in it, or several numbers. "
            "Give --separator ';' for one column, or --separator ',' for several."
        )
    return {
        "delimiter": delimiter,
        "quotechar": "'" if found and found.quotechar == "'" else '"',
        "escapechar": "\\" if found and found.escapechar == "\\" else None,
    }


def _likely_separators(sample: str) -> list[str]:
    """Those that split the most lines alike. Given all, CleverCSV would split cells such as 2,5 kg."""
    lines = [line for line in re.sub(r'"[^"]*"|, ', "x", sample).split("\n") if line.strip()]
    n_alike = {}
    for separator in SEPARATORS:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        n_alike[separator] = max(counts.values(), default=0)
    most = max(n_alike.values())
    if 2 * most < len(lines):
        return SEPARATORS
    best = [separator for separator in SEPARATORS if n_alike[separator] == most]
    return [separator for separator in best if separator != ","] or best  # only commas have other uses


def _may_be_one_column(sample: str) -> bool:
    """Whether every comma could lie inside a number that is alone on its line."""
    with_comma = [line for line in sample.split("\n") if "," in line]
    return bool(with_comma) and None not in map(unit_of, with_comma)


def read_grid(text: str, dialect: dict[str, Any]) -> Grid:
    """Every cell as text."""
    lines: list[int] = []
    rows = _rows(text, dialect, lines)
    batches = []
    field_limit = csv.field_size_limit(2**31 - 1)
    try:
        while batch := list(islice(rows, BATCH_ROWS)):
            batches.append(pa.array(batch, pa.large_list(pa.large_string())))
    finally:
        csv.field_size_limit(field_limit)
    if not batches:
        raise ValueError("The file holds no rows.")
    return _as_grid(pa.concat_arrays(batches), np.array(lines))


def _rows(text: str, dialect: dict[str, Any], lines: list[int]) -> Iterator[list[str]]:
    """The rows that are not empty. The line on which each starts is added to `lines`."""
    reader = csv.reader(io.StringIO(text), strict=True, skipinitialspace=True, **dialect)
    line = 1
    swallowing = []  # the lines of rows with a cell that looks like several rows
    n_spanning = 0
    try:
        for row in reader:
            if reader.line_num > line:
                n_spanning += 1
                if _swallows_rows(row, dialect["delimiter"]):
                    swallowing.append(line)
            if any(map(str.strip, row)):
                lines.append(line)
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"Line {line} has a quote that is out of place or never closed. {QUOTE_ADVICE}"
        ) from error
    if 2 * len(swallowing) > n_spanning:  # among many cells of several lines, a few look so by chance
        raise ValueError(
            f"Line {swallowing[0]} opens a quote that takes in the rows below it. {QUOTE_ADVICE}"
        )


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Whether a row that spans lines would be as many whole rows without its quotes, as after a stray one."""
    counts = [line.count(separator) for line in separator.join(row).split("\n") if line]
    return len(set(counts)) == 1 and counts[0] >= len(row) - 1 and sum(counts) >= 4


def _as_grid(rows: pa.Array, lines: np.ndarray) -> Grid:
    starts = np.asarray(rows.offsets)
    widths = np.diff(starts)
    if widths.max() > MOST_COLUMNS:
        raise ValueError(
            f"Line {lines[widths.argmax()]} has {widths.max():,} fields, and the limit is {MOST_COLUMNS:,}."
        )
    refuse_beyond_memory(16 * len(rows) * int(widths.max()), "This file", "Read it with Dask.")
    columns = [rows.values.take(pa.array(starts[:-1] + j, mask=widths <= j)) for j in range(widths.max())]
    cells = pa.table(columns, list(map(str, range(len(columns))))).to_pandas()
    return Grid(cells, lines, widths)
