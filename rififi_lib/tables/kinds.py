"""A column's kind is what most of its values are. Here it is found, and the column is read as that."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._jit.threads import map_blocks
from .categories import count_categories, find_labels, read_codes, with_categories
from .cells import DTYPE_KINDS, SAMPLE_ROWS, Cells, some_rows, split_cells
from .centuries import find_last_year, in_century
from .conventions import EVIDENCE, Hints, clear_winner, count_evidence, settle
from .features import NOUNS, Feature
from .frames import holds_numbers
from .identifiers import FEW, why_not_categories
from .quantities import SIGNS, common_unit, is_same_unit
from .text import as_text, is_gap, matches
from .times import zone_of

THREAD_CELLS = 2**15  # fewer are not worth handing to another thread
COULD_BE_A_VALUE = r"(?is).*\pN.*|true|false"
MIXED = 0.2  # with a smaller share of values among its words, a column is plain text
ENOUGH_WORDS = 100  # to judge that share by
NOWHERE = np.empty(0, np.int64)


class Column(NamedTuple):
    """A column that has been read."""

    feature: Feature
    values: Any  # numbers, with NaN for gaps and for odd cells
    odd_rows: np.ndarray = NOWHERE
    left_out: str = ""  # the reason, if it is


class Draft(NamedTuple):
    """A column of which the kind is known. Its convention may depend on the other columns."""

    feature: Feature
    given: Any
    cells: Any = None  # Cells, unless it holds categories, or numbers that need no reading
    sample: Any = None  # Cells, if there are any
    evidence: Any = None  # a Counter of conventions, if its text has any


def learn_columns(names: list[str], columns: list[Any], hints: Hints, n_jobs: int | None) -> list[Column]:
    """Find each column's kind, and read it."""
    drafts = _map(lambda place: _draft_new(names[place], columns[place]), columns, n_jobs)
    shown = _table_conventions(drafts)
    return _map(lambda place: _learn(drafts[place], shown, hints), columns, n_jobs)


def read_columns(
    features: list[Feature], columns: list[Any], hints: Hints, n_jobs: int | None
) -> list[Column]:
    """Read new columns as those of these features were read."""
    drafts = _map(lambda place: _draft_known(features[place], columns[place]), columns, n_jobs)
    shown = _table_conventions(drafts)
    return _map(lambda place: _read_known(drafts[place], shown, hints), columns, n_jobs)


def _map(work: Callable[[int], Any], columns: Sequence[Any], n_jobs: int | None) -> list[Any]:
    """On threads, because Arrow releases the GIL."""
    block_size = len(columns) if all(map(holds_numbers, columns)) else 1 + THREAD_CELLS // len(columns[0])
    blocks = map_blocks(
        lambda start, stop: [*map(work, range(start, stop))], len(columns), block_size, n_jobs
    )
    return [each for block in blocks for each in block]


def _draft_new(name: str, column: Any) -> Draft:
    if holds_numbers(column):
        return Draft(Feature(name, "boolean" if column.dtype.kind == "b" else "number"), column)
    if isinstance(column, pd.Categorical) or _holds_words(column):
        return Draft(Feature(name, "category"), column)
    cells = split_cells(column)
    if column.dtype.kind in "Mm":
        zone = zone_of(column) if column.dtype.kind == "M" else ""
        return _draft(Feature(name, DTYPE_KINDS[column.dtype.kind], zone=zone), column, cells)
    feature = _find_kind(name, cells.sample())
    return Draft(feature, column) if feature.kind == "category" else _draft(feature, column, cells)


def _holds_words(column: Any) -> bool:
    """Whether a sample is plainly of no other kind. Trying each kind would take most of a fit's time."""
    if column.dtype.kind != "O":
        return False
    text = as_text(column[some_rows(len(column))])
    n_present = np.sum(~is_gap(text))
    return n_present >= ENOUGH_WORDS and matches(text, COULD_BE_A_VALUE).sum() < MIXED * n_present


def _draft_known(feature: Feature, column: Any) -> Draft:
    if feature.kind == "category" or (feature.kind in ("number", "boolean") and holds_numbers(column)):
        return Draft(feature, column)
    return _draft(feature, column, split_cells(column))


def _draft(feature: Feature, column: Any, cells: Cells) -> Draft:
    sample = cells.sample()
    has_convention = cells.has_text and feature.kind in EVIDENCE
    evidence = count_evidence(feature.kind, sample.text) if has_convention else None
    return Draft(feature, column, cells, sample, evidence)


def _find_kind(name: str, sample: Cells) -> Feature:
    n_cells = len(sample.present)
    n_padded = matches(sample.text, r"0\d{2,}").sum()
    if not n_cells or n_padded > min(n_cells / 4, 1 + n_cells / 50):  # codes such as 007, and no mere slip
        return Feature(name, "category")
    unit = common_unit(sample.text)
    readings = {}
    for kind in ["boolean"] if list(sample.typed) == ["boolean"] else NOUNS:
        readings[kind] = sample.read_as(kind, unit=unit)
        if not np.isnan(readings[kind]).any():
            break
    kind = min(readings, key=lambda kind: np.isnan(readings[kind]).sum())
    fits = ~np.isnan(readings[kind])
    # With few different values and many words, as in 1, 2, 3 and "more", the numbers are labels too.
    if fits.mean() >= 0.9 or (fits.mean() > 0.5 and len(np.unique(readings[kind][fits])) > 10):
        return Feature(name, kind, unit=unit if kind == "number" and sample.has_text else None)
    is_mixed = fits.mean() > MIXED and not unit  # 1Fam and 2Story are labels
    remark = f"it mixes {kind}s with other values, and is read as categories" if is_mixed else ""
    return Feature(name, "category", remark=remark)


def _table_conventions(drafts: list[Draft]) -> dict[str, str]:
    """For each kind, the convention that the table's columns show together."""
    evidence: dict[str, Counter[str]] = {kind: Counter() for kind in EVIDENCE}
    for draft in drafts:
        if draft.evidence:
            evidence[draft.feature.kind].update(draft.evidence)
    return {kind: clear_winner(counts) for kind, counts in evidence.items()}


def _learn(draft: Draft, shown: dict[str, str], hints: Hints) -> Column:
    if draft.feature.kind == "category":
        return _learn_categories(draft.feature, draft.given)
    column = _read(draft, shown, hints)
    if draft.feature.kind == "datetime" and draft.cells.has_text:
        feature = column.feature._replace(last_year=find_last_year(draft.cells.text, column.values))
        column = _in_its_century(column._replace(feature=feature), draft.cells)
    if not len(column.odd_rows):
        return column
    example = str(draft.given[column.odd_rows[0]])[:40]
    remark = f"text such as {example!r} does not fit the column, and is anomalous ({len(column.odd_rows):,}×)"
    return column._replace(feature=column.feature._replace(remark=remark))


def _learn_categories(feature: Feature, given: Any) -> Column:
    labels = find_labels(given)
    if len(labels.distinct) > SAMPLE_ROWS and (
        reason := why_not_categories(len(labels.distinct), len(given), len(given))
    ):
        return Column(feature, None, left_out=reason)  # without the time it takes to count so many
    counts = count_categories(labels)
    if reason := why_not_categories(len(counts), counts.total(), len(given)):
        return Column(feature, None, left_out=reason)
    feature = with_categories(feature, counts, len(given))
    return Column(feature, read_codes(feature, labels))


def _read(draft: Draft, shown: dict[str, str], hints: Hints) -> Column:
    feature, given, cells, sample, evidence = draft
    if cells is None:
        return Column(feature, given)
    if evidence is not None:
        known = hints.stated(feature.kind) or feature.convention or shown[feature.kind]
        convention = settle(feature.name, feature.kind, cells.text, evidence, known, hints)
        feature = feature._replace(convention=convention)
    if feature.kind == "number" and feature.unit is None and cells.has_text:
        unit = common_unit(sample.text)  # fitting saw typed numbers, so no sign is known to be the wrong one
        feature = feature._replace(unit="" if unit in SIGNS else unit)
    values = cells.read_as(feature.kind, feature.convention, feature.unit or "")
    return Column(feature, values, np.flatnonzero(cells.present & np.isnan(values)))


def _read_known(draft: Draft, shown: dict[str, str], hints: Hints) -> Column:
    feature = draft.feature
    if feature.kind == "category":
        return Column(feature, read_codes(feature, find_labels(draft.given)))
    column = _read(draft, shown, hints)
    if len(column.odd_rows):
        _refuse_another_column(column, draft, hints)
    return _in_its_century(column, draft.cells)


def _in_its_century(column: Column, cells: Cells) -> Column:
    if not column.feature.last_year:
        return column
    return column._replace(values=in_century(cells.text, column.values, column.feature.last_year))


def _refuse_another_column(column: Column, draft: Draft, hints: Hints) -> None:
    """Odd cells are anomalies, but a column in another unit or of another kind is a mistake."""
    feature = column.feature
    n_present = draft.cells.present.sum()
    example = str(draft.given[column.odd_rows[0]])
    expects_odd_cells = hints.is_partition or bool(feature.remark)
    if feature.kind == "number" and (n_present > FEW or not expects_odd_cells):
        unit = common_unit(draft.sample.text, least_share=0.5)
        if not is_same_unit(unit, feature.unit or ""):
            before = f"in {feature.unit!r}" if feature.unit else "without a unit"
            raise ValueError(f"Column {feature.name!r} held numbers {before} in fit, but now holds {unit!r}.")
    may_be_strays = draft.given.dtype.kind not in DTYPE_KINDS and (n_present <= FEW or expects_odd_cells)
    if len(column.odd_rows) == n_present and not may_be_strays:
        raise ValueError(f"Column {feature.name!r} held {feature.kind}s in fit, but now holds {example!r}.")
