"""Everything that needs a look, as one table, worst first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..context.explanations import Explanations
from ..tables.encoding import TypedTable
from ..values.checker import MOST_COLUMNS
from .changes import FEWEST_ROWS, LATER, PARTLY, Change, allow_for, find_changes, moved_columns
from .columns import type_afresh
from .models import Models, fit_checker
from .reading.files import File
from .reading.grid import Note
from .repeats import find_repeats
from .traits import common_trait
from .wording import as_expected, cells_at, count_decimals, counted, percent

PUBLISHED = ["line", "column", "value", "expected", "low", "high", "score", "cause", "reason"]
MARK = ["row", "column", "reason"]
ESTIMATES = ["expected", "low", "high"]
KINDS = CHANGE, VALUE, REPEAT, UNUSUAL = "changed column", "suspect value", "repeat", "unusual row"
MOST_REPEATS = 0.1  # of the rows; more are said once
ENOUGH_ROWS = 100  # to learn from


@dataclass(frozen=True)
class Report:
    """A checked file.

    `findings` has the PUBLISHED columns, one of the KINDS as `kind`, the position of its `row` (-1 for a
    change), and `n_rows`, which is above 1 where one finding stands for many rows and `row` is their first.
    `covered` has the `row`, `column`, `kind` and `reason` of the further rows that such findings stand for.
    """

    name: str
    file: File
    X: TypedTable
    models: Models
    changes: list[Change]
    findings: pd.DataFrame
    covered: pd.DataFrame
    rows: pd.DataFrame  # the detector's results for every row
    notes: list[Note]


def check(name: str, file: File, X: TypedTable, models: Models, seed: int) -> Report:
    changes, changed_rows = _locate(find_changes(models, X), file, X, models)
    judges, rest = allow_for(changes, models, X)
    suspects = _suspect_values(judges, rest, X, changes, seed)
    codes, coded_rows = _unknown_codes(models, X)
    repeats, repeated_rows = _repeats(file, X)
    why = judges.detector.explain(rest)
    parts = [
        (CHANGE, _changed_columns(changes)),
        (VALUE, _in_words(suspects, X)),
        (VALUE, codes),
        (REPEAT, repeats),
        (UNUSUAL, _in_words(_unusual_rows(why, suspects["row"], X), X)),
    ]
    findings = _join(parts, file)
    marks = [(VALUE, changed_rows), (VALUE, coded_rows), (REPEAT, repeated_rows)]
    covered = pd.concat([part[MARK].assign(kind=kind) for kind, part in marks]).astype({"row": int})
    notes = _notes(file, X, models)
    return Report(name, file, X, models, changes, findings, covered, _row_results(why), notes)


def _locate(
    changes: list[Change], file: File, X: TypedTable, models: Models
) -> tuple[list[Change], pd.DataFrame]:
    """Where only some rows have changed, say what they share. Also those rows."""
    located = []
    found = [pd.DataFrame(columns=MARK)]
    for change in changes:
        if change.kind == PARTLY and models.checker:
            _, rest = allow_for([other for other in changes if other is not change], models, X)
            suspects = models.checker.suspects(rest)
            suspects = suspects[suspects["column"] == change.column]
            found.append(suspects[MARK])
            trait = common_trait(file, X, suspects["row"].to_numpy(), change.column)
            start = ", ".join(filter(None, [change.reason.removesuffix("."), trait]))
            change = change._replace(reason=f"{start}. They are marked in checked.xlsx.")
        located.append(change)
    return located, pd.concat(found)


def _suspect_values(
    judges: Models, rest: TypedTable, X: TypedTable, changes: list[Change], seed: int
) -> pd.DataFrame:
    """What the fitted checker cannot judge, one that is fitted on this very table does."""
    moved = moved_columns(changes)
    # To the saved checker, next month and a mistyped next year are both merely later.
    later = [change.column for change in changes if change.kind == LATER]
    found = [pd.DataFrame(columns=["row", "column", *ESTIMATES, "score", "cause", "reason"])]
    unjudged = moved + later if judges.checker else X.rows.names
    if unjudged and judges.is_saved and len(X.rows) >= FEWEST_ROWS and len(X.rows.names) <= MOST_COLUMNS:
        afresh = type_afresh(X)
        suspects = fit_checker(afresh, seed).suspects(afresh)
        found.append(suspects[suspects["column"].isin(unjudged)])
    if judges.checker:
        suspects = judges.checker.suspects(rest)
        misdated = found[-1].loc[found[-1]["column"].isin(later), "row"]
        is_said = suspects["column"].isin(later) & suspects["row"].isin(misdated)
        found.append(suspects[~suspects["column"].isin(moved) & ~is_said])
    table = pd.concat([each.astype(dict.fromkeys(ESTIMATES, object)) for each in found])
    return table.drop(columns="value", errors="ignore").sort_values("score", ascending=False, kind="stable")


def _unusual_rows(why: Explanations, already_listed: pd.Series, X: TypedTable) -> pd.DataFrame:
    """Each with the usual range of the column that is most to blame."""
    summary = why.summary
    rows = summary[(summary["kind"] != "regular") & ~summary.index.isin(already_listed)]
    blamed = why.weights.loc[rows.index].to_numpy().argmax(axis=1)
    is_gap = np.isnan(X.rows.take(rows.index.to_numpy())[np.arange(len(rows)), blamed])
    cause = np.where(is_gap, "missing value", UNUSUAL)
    rows = rows.assign(column=why.weights.columns[blamed], expected=None, cause=cause)
    rows.loc[is_gap, "reason"] = [
        f"{name} is empty, which it hardly ever is." for name in rows["column"][is_gap]
    ]
    ranges = why.ranges.rename_axis("row").reset_index().drop_duplicates(["row", "column"])
    table = rows.rename_axis("row").reset_index().astype({"column": str})
    table = table.merge(ranges.astype({"column": str}), "left", ["row", "column"])
    return table.drop(columns="value").sort_values("score", ascending=False, kind="stable")


def _in_words(table: pd.DataFrame, X: TypedTable) -> pd.DataFrame:
    places = {name: place for place, name in enumerate(X.rows.names)}
    decimals = {name: count_decimals(X.rows.column(places[name])) for name in table["column"].unique()}
    texts = [
        as_expected(X.encoding.features[places[name]], decimals[name], *values)
        for name, *values in table[["column", *ESTIMATES]].itertuples(index=False)
    ]
    table = table.reset_index(drop=True)
    return table.assign(**pd.DataFrame(texts, columns=ESTIMATES))


def _changed_columns(changes: list[Change]) -> pd.DataFrame:
    found = [(-1, each.column, each.now, each.then, each.reason) for each in changes if each.kind != LATER]
    return pd.DataFrame(found, columns=["row", "column", "value", "expected", "reason"]).assign(cause=CHANGE)


def _unknown_codes(models: Models, X: TypedTable) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One finding for each code, and the code's further rows."""
    found = []
    further = [pd.DataFrame(columns=MARK)]
    codes = (models.checker or models.detector).unknown_codes_
    for place, code in zip(codes.columns, codes.values, strict=True):
        feature = X.encoding.features[place]
        if len(rows := np.flatnonzero(X.rows.column(place) == code)):
            start = f"{feature.format(code, 6)} stands for unknown in {feature.name}"
            reason = f"{start}, {counted(len(rows), 'row')}, of which this is the first. It is read as a gap."
            found.append((rows[0], len(rows), feature.name, "stands for unknown", reason))
            further.append(pd.DataFrame({"row": rows[1:], "column": feature.name, "reason": f"{start}."}))
    return pd.DataFrame(found, columns=["row", "n_rows", "column", "cause", "reason"]), pd.concat(further)


def _repeats(file: File, X: TypedTable) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The findings, and the further rows where one stands for many."""
    repeats = find_repeats(file, X.encoding)
    copies = repeats[repeats["column"] == ""]
    if len(copies) <= max(FEWEST_ROWS, MOST_REPEATS * len(X.rows)):
        return repeats, copies[:0]
    amount = f"{len(copies):,} rows ({percent(len(copies) / len(X.rows))})"
    reason = f"{amount} repeat an earlier one, and this is the first. " + copies["reason"].iloc[0]
    first = copies[:1].assign(n_rows=len(copies), reason=reason)
    return pd.concat([first, repeats.drop(copies.index)]), copies[1:]


def _join(parts: list[tuple[str, pd.DataFrame]], file: File) -> pd.DataFrame:
    table = pd.concat([part.assign(kind=kind) for kind, part in parts], ignore_index=True)
    table = table.reindex(columns=[*PUBLISHED, "kind", "row", "n_rows"])
    texts = ["column", "value", *ESTIMATES, "cause", "reason", "kind"]
    table[texts] = table[texts].astype("str").fillna("")
    table = table.fillna({"n_rows": 1}).astype({"row": int, "n_rows": int, "score": float})
    in_rows = table[table["row"] >= 0]
    table.loc[in_rows.index, "value"] = cells_at(file.cells, in_rows["row"], in_rows["column"])
    table["line"] = pd.Series(file.lines[in_rows["row"]], in_rows.index, dtype="Int64")
    return table.round({"score": 2})


def _row_results(why: Explanations) -> pd.DataFrame:
    summary = why.summary.rename(columns={"score": "anomaly_score"})
    summary["is_anomaly"] = summary["kind"] != "regular"
    return summary[["anomaly_score", "is_anomaly", "cluster", "kind", "reason"]]


def _notes(file: File, X: TypedTable, models: Models) -> list[Note]:
    """What the reader should know of the reading and of the models."""
    doubts = []
    if not models.is_saved:
        doubts += [f"Column {each.name!r}: {each.remark}." for each in X.encoding.features if each.remark]
    if X.encoding.n_rows < ENOUGH_ROWS:
        doubts.append(f"With only {counted(X.encoding.n_rows, 'row')} to learn from, errors can be missed.")
    if len(X.rows.names) > MOST_COLUMNS:
        doubts.append(f"With over {MOST_COLUMNS:,} columns, single values are not checked. See --columns.")
    elif not models.checker:
        doubts.append(
            "The saved model knows unusual rows only. Single values are checked against this file's other "
            f"rows, if it has {FEWEST_ROWS}. A report without --model saves a model that does both."
        )
    return [*file.notes, *(Note(text, doubtful=True) for text in doubts)]
