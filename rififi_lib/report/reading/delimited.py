"""CSV and its relatives. CleverCSV finds the dialect, and Python's strict parser reads it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import clevercsv
import numpy as np
import pyarrow as pa

from ..._jit.memory import refuse_beyond_memory
from ...tables.encoding import MOST_COLUMNS
from ...tables.quantities import unit_of
from ...tables.times import DAY
from .grid import Grid, Note

SEPARATORS = [",", ";", "\t", "|"]
SAMPLE_CHARACTERS = 20_000
BATCH_ROWS = 256  # few, or Python's garbage collector would spend longer on them than the parser
QUOTE_ADVICE = 'Put quotes around the whole cell, and write each quote inside it twice: "5"" pipe".'


class Span(NamedTuple):
    """A row with line ends inside quotes."""

    line: int
    n_lines: int
    n_separators: int  # on its lines, if these would be whole rows without the quotes; otherwise 0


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
    if separator is None and delimiter == "," and _share_of_commas_in_numbers(sample.split("\n")) == 1:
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
    plain = re.sub(r'"[^"]*"|, ', "x", sample)
    lines = [line for line in plain.split("\n") if line.strip()]
    n_alike = {}
    for separator in SEPARATORS:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        if 2 * counts.total() >= len(lines):
            n_alike[separator] = max(counts.values(), default=0)
    if not n_alike and 2 * sum(map(_holds_spaced_numbers, lines)) > len(lines):
        return [" "]
    if len(n_alike) > 1 and _share_of_commas_in_numbers(re.split(r"[;\t|\n]", plain)) > 0.5:
        n_alike.pop(",", None)
    return [separator for separator, n in n_alike.items() if n == max(n_alike.values())] or SEPARATORS


def _holds_spaced_numbers(line: str) -> bool:
    """Spaces alone separate no fields: they also stand in names, in dates and in 1 234."""
    n_numbers = sum(unit_of(word) == "" for word in line.split())
    return n_numbers > 1 and unit_of(line) is None and not re.match(DAY, line)


def _share_of_commas_in_numbers(cells: list[str]) -> float:
    """Of the cells with a comma that no space follows, the share that are numbers."""
    with_comma = [cell for cell in cells if re.search(",[^ ]", cell)]
    return sum(unit_of(cell) is not None for cell in with_comma) / max(1, len(with_comma))


def read_grid(text: str, dialect: dict[str, Any]) -> tuple[Grid, list[Note]]:
    """Every cell as text."""
    lines: list[int] = []
    spans: list[Span] = []
    rows = _rows(text, dialect, lines, spans)
    batches = []
    field_limit = csv.field_size_limit(2**31 - 1)
    try:
        while batch := list(islice(rows, BATCH_ROWS)):
            batches.append(pa.array(batch, pa.large_list(pa.large_string())))
    finally:
        csv.field_size_limit(field_limit)
    if not batches:
        raise ValueError("The file holds no rows.")
    return _as_grid(pa.concat_arrays(batches), np.array(lines)), _check_spans(spans)


def _rows(text: str, dialect: dict[str, Any], lines: list[int], spans: list[Span]) -> Iterator[list[str]]:
    """The rows that are not empty. Meanwhile, `lines` gets where each starts, and `spans` the longer ones."""
    reader = csv.reader(io.StringIO(text), strict=True, skipinitialspace=True, **dialect)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line:
                spans.append(_span(line, row, dialect["delimiter"]))
            if any(map(str.strip, row)):
                lines.append(line)
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        message = f"Line {line} has a quote that is out of place or never closed. {QUOTE_ADVICE}"
        raise ValueError(message) from error


def _span(line: int, row: list[str], separator: str) -> Span:
    counts = [part.count(separator) for part in separator.join(row).split("\n") if part]
    usual = max(counts, key=Counter(counts).__getitem__, default=0)
    are_rows = usual >= len(row) - 1 and counts.count(usual) > 2 / 3 * len(counts)
    return Span(line, len(counts), sum(counts) if are_rows else 0)


def _check_spans(spans: list[Span]) -> list[Note]:
    """Two stray quotes make one valid cell of the rows between them. Free text can look so by chance."""
    suspects = [span for span in spans if span.n_separators]
    if not suspects:
        return []
    worst = max(suspects, key=lambda span: span.n_separators)
    message = f"Line {worst.line} opens a quote that seems to take in the rows below it."
    are_most = 2 * sum(span.n_lines for span in suspects) > sum(span.n_lines for span in spans)
    if are_most and worst.n_separators >= 4:
        raise ValueError(f"{message} {QUOTE_ADVICE}")
    return [Note(message, True)]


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
