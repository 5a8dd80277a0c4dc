"""`ValueChecker`: which value is wrong, and what it should have been."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from .._jit.blas import single_threaded_blas
from .._jit.threads import map_blocks
from ..base import Detector, draw_seed
from ..scoring import check_contamination, cutoff_for_share
from ..tables.calendar import learn_calendar
from ..tables.conventions import Hints
from ..tables.frames import is_dask
from ..tables.rows import Rows
from ..tables.unknown_codes import learn_unknown_codes
from .blame import N_CANDIDATES, assign_blame
from .categories import MOST_LEVELS
from .evidence import Evidence
from .findings import Finding, describe
from .labels import learn_labels
from .learning import learn_model
from .reading import Reader, read_block
from .tails import CERTAIN, DIGITS

ROWS_PER_FALSE_ALARM = 200
MOST_COLUMNS = 1000  # scoring a row takes time in proportion to their square
FEWEST_SAMPLED = 5000
SAMPLED_VALUES = 2**17
ROWS_PER_WEIGHT = 20  # the sample grows with the columns and categories, so that each is fitted well
BLOCK_VALUES = 2**15  # so that a block's views stay in the cache
BLOCK_LEVELS = 2**21  # blame weighs every level for every row


class ValueChecker(Detector):
    """Finds the values that disagree with the rest of their row, and says what was expected.

    A value's score is minus log10 of the share of right values that would miss their prediction by as much.
    A row is as suspect as its worst value. docs/values.md describes the method.

    Parameters
    ----------
    contamination : "auto" or float, default="auto"
        The share of the training rows to flag. "auto" flags a value if a miss as large would turn up in
        fewer than one in 200 rows without errors.
    random_state : int, RandomState or None, default=None
        Draws the rows that a large table is fitted on. A table of up to 5,000 rows is used whole.
    n_jobs : int or None, default=-1
        Threads. The results do not depend on them.

    Attributes
    ----------
    unknown_codes_ : UnknownCodes
        Values such as -999 that are read as gaps. Its `columns` are places in `encoding_.features`, its
        `values` are the codes, and its `shares` say how common each is.
    offset_ : float
        Minus the cut-off.
    """

    _takes_category_codes = True

    def __init__(
        self, contamination: Any = "auto", random_state: Any = None, n_jobs: int | None = -1
    ) -> None:
        self.contamination = contamination
        self.random_state = random_state
        self.n_jobs = n_jobs

    def value_scores(self, X: Any) -> Any:
        """A frame of shape (n_rows, n_used_columns). Larger is more to blame, and a gap scores 0.

        A Dask frame or array gives a lazy one of its own kind.
        """
        scores = self._per_row(self._value_scores, X, "column")
        names = [feature.name for feature in self.encoding_.features]
        if hasattr(scores, "columns"):
            scores.columns = names
        return pd.DataFrame(scores, columns=names, copy=False) if isinstance(scores, np.ndarray) else scores

    def suspects(self, X: Any) -> pd.DataFrame:
        """A line for each value past the cut-off, worst first. For Dask input too, it is a pandas frame.

        Its columns are `row` (the label in a frame's index, or else the position), `column`, `value`,
        `expected`, `low`, `high`, `score`, `cause` and `reason`. 99 right values in 100 would lie from `low`
        to `high`. A category has no such range.
        """
        self._check_fitted()
        return self._suspects_by_partition(X) if is_dask(X) else self._suspects(self._read(X))

    def _check_parameters(self) -> None:
        check_contamination(self.contamination)

    @single_threaded_blas()
    def _fit(self, rows: Rows) -> None:
        features = self.encoding_.features
        if len(features) > MOST_COLUMNS:
            raise ValueError(
                f"X has {len(features):,} columns, and ValueChecker's limit is {MOST_COLUMNS:,}. "
                "Check groups of related columns separately."
            )
        sample = self.encoding_.hide_odd_cells(self._sample(rows))
        self.unknown_codes_ = learn_unknown_codes(sample, features)
        self.unknown_codes_.warn(features)
        self.calendar_ = learn_calendar(rows, sample, self.encoding_, self.unknown_codes_)
        labels = learn_labels(self.unknown_codes_.hide(sample), features)
        reader = Reader(self.encoding_, self.unknown_codes_, self.calendar_, labels)
        self.model_ = learn_model(reader.values(sample), reader.columns, labels, len(rows))
        if self.contamination == "auto":
            self.offset_ = -float(np.log10(ROWS_PER_FALSE_ALARM * len(features)))
        else:
            self.offset_ = -cutoff_for_share(self._score(rows), self.contamination)

    def _sample(self, rows: Rows) -> np.ndarray:
        features = self.encoding_.features
        n_levels = min(sum(len(feature.categories) for feature in features), MOST_LEVELS)
        n_weights = len(features) + n_levels
        size = max(FEWEST_SAMPLED, SAMPLED_VALUES // len(features), ROWS_PER_WEIGHT * n_weights)
        rng = np.random.default_rng(draw_seed(self.random_state))
        if len(rows) <= size:
            return rows.block(0, len(rows))
        return rows.take(np.sort(rng.choice(len(rows), size, replace=False)), self.n_jobs)

    @property
    def _reader(self) -> Reader:
        return Reader(self.encoding_, self.unknown_codes_, self.calendar_, self.model_.labels, self.model_)

    def _block_size(self, n_copies: int = 1) -> int:
        by_features = BLOCK_VALUES // len(self.encoding_.features)
        by_levels = BLOCK_LEVELS // len(self.model_.categories.together)
        return max(64, min(by_features, by_levels) // n_copies)

    def _judge(self, rows: Rows, start: int, stop: int, with_blame: bool = False) -> np.ndarray:
        """Scores of shape (n_rows, n_features). Blame only moves a row's worst score to another column."""
        block, is_odd = read_block(self.encoding_, rows, start, stop)
        values = self._reader.values(block)
        verdict = self.model_.judge(values)
        scores = verdict.scores
        if with_blame:
            scores, _ = assign_blame(self.model_, values, verdict, -self.offset_)
        scores = self._reader.by_feature(scores)
        scores[is_odd] = CERTAIN
        return scores

    @single_threaded_blas()
    def _score(self, rows: Rows) -> np.ndarray:
        scores = np.empty(len(rows))

        def score_block(start: int, stop: int) -> None:
            scores[start:stop] = self._judge(rows, start, stop).max(axis=1).round(DIGITS)

        map_blocks(score_block, len(rows), self._block_size(), self.n_jobs)
        return scores

    @single_threaded_blas()
    def _value_scores(self, rows: Rows) -> np.ndarray:
        scores = np.empty((len(rows), len(rows.names)))

        def score_block(start: int, stop: int) -> None:
            scores[start:stop] = self._judge(rows, start, stop).round(DIGITS)

        map_blocks(score_block, len(rows), self._block_size(), self.n_jobs)
        flagged = np.flatnonzero(scores.max(axis=1) > -self.offset_)

        def blame_block(start: int, stop: int) -> None:
            some = replace(rows, index=None).subset(flagged[start:stop])
            scores[flagged[start:stop]] = self._judge(some, 0, len(some), with_blame=True).round(DIGITS)

        if len(flagged):
            map_blocks(blame_block, len(flagged), self._block_size(N_CANDIDATES), self.n_jobs)
        return scores

    @single_threaded_blas()
    def _suspects(self, rows: Rows) -> pd.DataFrame:
        flagged = np.flatnonzero(self._score(rows) > -self.offset_)

        def examine(start: int, stop: int) -> list[Finding]:
            some = flagged[start:stop]
            cases = Evidence(self.model_, self._reader, rows.subset(some), -self.offset_).cases()
            return [describe(case, int(some[case.row])) for case in cases]

        if len(flagged):
            parts = map_blocks(examine, len(flagged), self._block_size(N_CANDIDATES), self.n_jobs)
            findings = sorted(chain.from_iterable(parts), key=lambda finding: -finding.score)
            table = pd.DataFrame(findings, columns=Finding._fields)
        else:
            table = pd.DataFrame(columns=Finding._fields).astype({"row": np.int64, "score": float})
        if rows.index is not None:
            table["row"] = rows.index[table["row"].to_numpy()].to_flat_index()
        return table

    def _suspects_by_partition(self, X: Any) -> pd.DataFrame:
        import dask

        def examine(partition: Any) -> tuple[int, pd.DataFrame | None]:
            if not len(partition):
                return 0, None
            return len(partition), self._suspects(self._read(partition, Hints(is_partition=True)))

        is_frame = hasattr(X, "columns")
        partitions = X.to_delayed() if is_frame else X.rechunk({1: -1}).to_delayed().ravel()
        lengths, found = zip(*dask.compute(*map(dask.delayed(examine), partitions)), strict=True)
        tables = list(found)
        if not is_frame:
            starts = np.cumsum([0, *lengths])
            tables = [
                table.assign(row=table["row"] + start)
                for table, start in zip(tables, starts, strict=False)
                if table is not None
            ]
        return pd.concat(tables).sort_values("score", ascending=False, kind="stable", ignore_index=True)
