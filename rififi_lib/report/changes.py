"""Columns that have moved since a model was fitted. Each is one finding, and not one for every row."""

import copy
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..tables.cells import some_rows
from ..tables.encoding import RARE_GAPS, TypedTable
from ..tables.features import Feature
from .models import SAMPLE_ROWS, Models
from .wording import as_text, counted, percent

FEWEST_ROWS = 20  # in fewer, wrong values cannot be told from a change
MOST = 0.5  # of the rows
FLOOD = 0.2  # of the rows, all blamed on one column
NEW_CATEGORIES = 0.05  # of the rows
MOST_CATEGORY_COLUMNS = 50
MOST_NAMED = 3  # categories in one phrase
N_BARS = 8
GAP = "(empty)"
MOVED, GAPS, LATER = "moved", "gaps", "later"  # later dates are shown, but are no finding
PARTLY = "partly"  # moved in so few rows that the saved checker can still say in which


class Change(NamedTuple):
    """How one column differs from what was fitted."""

    column: str
    then: str  # its usual values
    now: str
    reason: str
    bars: pd.DataFrame  # the share of rows `then` and `now`, for each category or range of values
    kind: str  # MOVED, PARTLY, GAPS or LATER


class Sides(NamedTuple):
    """A column then and now."""

    feature: Feature
    then: pd.Series  # the share of the rows that have each value, sorted by value; gaps are left out
    now: pd.Series
    gaps_then: float
    gaps_now: float
    has_new_gaps: bool


def find_changes(models: Models, X: TypedTable) -> list[Change]:
    """Columns whose own values have moved, and then those that have moved against the rest of their rows."""
    if not models.is_saved or len(X.rows) < FEWEST_ROWS:
        return []
    drawn = some_rows(len(X.rows), SAMPLE_ROWS)
    columns = {name: _both_sides(models, X, place, drawn) for place, name in enumerate(X.rows.names)}
    found = (_change_of_values(sides) or _change_of_gaps(sides) for sides in columns.values())
    changes = {change.column: change for change in found if change}
    X = X.subset(drawn)
    for name, what in _moves_within_categories(models, X).items():
        changes.setdefault(name, _change(columns[name], what))
    while flood := _find_flood(models, X, changes.values()):
        name, what, kind = flood
        changes[name] = _change(columns[name], what, kind)
    return sorted(changes.values(), key=lambda change: change.kind == LATER)


def moved_columns(changes: Iterable[Change]) -> list[str]:
    return [change.column for change in changes if change.kind in (MOVED, PARTLY)]


def allow_for(changes: Collection[Change], models: Models, X: TypedTable) -> tuple[Models, TypedTable]:
    """Copies in which a moved column is all gaps, and a gap in any changed column is harmless."""
    moved = moved_columns(changes)
    if not models.checker:  # the detector may then be of a release that took later dates for anomalies
        moved += [change.column for change in changes if change.kind == LATER]
    has_gaps = np.isin(X.rows.names, [*moved, *(change.column for change in changes if change.kind == GAPS)])
    encoding = X.encoding._replace(complete=X.encoding.complete & ~has_gaps)
    detector = copy.copy(models.detector)
    detector.encoding_ = encoding
    checker = copy.copy(models.checker)
    if checker and any(change.kind == LATER for change in changes):
        # To a model of format 3, a date that was a stray still is one, even once its day has come.
        for model in (detector, checker):
            model.calendar_ = model.calendar_._replace(strays=[])
    gaps = np.full(len(X.rows), np.nan)
    columns = [gaps if name in moved else X.rows.column(place) for place, name in enumerate(X.rows.names)]
    rows = replace(X.rows, values=columns) if moved else X.rows
    return models._replace(detector=detector, checker=checker), replace(X, encoding=encoding, rows=rows)


def _moves_within_categories(models: Models, X: TypedTable) -> dict[str, str]:
    """A rise in all prices is lost among cheap and dear products, but plain within each."""
    then = pd.DataFrame(models.sample, columns=X.rows.names)
    now = pd.DataFrame(X.rows.block(0, len(X.rows)), columns=X.rows.names)
    numbers = [each.name for each in X.encoding.features if each.kind in ("number", "duration")]
    categories = [each.name for each in X.encoding.features if each.kind == "category"]
    moves: dict[str, str] = {}
    for category in categories[:MOST_CATEGORY_COLUMNS] if numbers and models.checker else []:
        groups = then.groupby(category)[numbers]
        is_known = groups.count() >= FEWEST_ROWS
        for way, share, is_beyond in [("up", 0.95, np.greater), ("down", 0.05, np.less)]:
            ends = groups.quantile(share).where(is_known).reindex(now[category])
            beyond = is_beyond(now[numbers], ends.to_numpy()).mean()
            for name in beyond.index[beyond > MOST]:
                moves.setdefault(name, f"has moved {way} for most rows, against those of the same {category}")
    return moves


def _find_flood(models: Models, X: TypedTable, changes: Collection[Change]) -> tuple[str, str, str] | None:
    """The column that is blamed in far too many rows, if there is one, what to say of it, and the kind."""
    models, X = allow_for(changes, models, X)
    most = max(FLOOD * len(X.rows), FEWEST_ROWS / 2)
    if models.checker:
        suspects = models.checker.suspects(X)
        counts = suspects["column"].value_counts()
        if counts.max() > most:
            share = counts.max() / len(X.rows)
            own = suspects[suspects["column"] == counts.idxmax()]
            factor = _common_factor(own)
            what = f"is {factor or 'not'} what the model expects in {percent(share)} of the rows"
            if not factor:
                what += f" (mostly: {own['cause'].mode()[0]})"
            return counts.idxmax(), what, MOVED if share > MOST else PARTLY
    why = models.detector.explain(X)
    blamed = why.weights[why.summary["kind"] != "regular"].idxmax(axis=1)
    counts = blamed[~blamed.isin(moved_columns(changes))].value_counts()
    if counts.max() > most:
        return counts.idxmax(), f"would make {percent(counts.max() / len(X.rows))} of the rows unusual", MOVED
    return None


def _common_factor(suspects: pd.DataFrame) -> str:
    """Such as "about 2.2 times", which points to another unit or a tax."""
    if not isinstance(suspects["value"].iloc[0], float):
        return ""
    numbers = suspects[["value", "expected"]].apply(pd.to_numeric, errors="coerce")
    low, middle, high = (numbers["value"] / numbers["expected"]).quantile([0.25, 0.5, 0.75])
    is_steady = low > 0 and np.log(high / low) < abs(np.log(middle)) / 4
    return f"about {float(f'{middle:.3g}'):,g} times" if is_steady else ""


def _both_sides(models: Models, X: TypedTable, place: int, drawn: np.ndarray) -> Sides:
    feature = X.encoding.features[place]
    values = X.rows.column(place)
    is_gap = np.isnan(values)
    if feature.kind == "category":
        rows = drawn[~is_gap[drawn]].tolist()
        names = [feature.value(values[row]) or as_text(X.rows.cell(row, place)).strip() for row in rows]
        then = pd.Series(feature.shares / feature.shares.sum(), feature.categories)
        now = pd.Series(names, dtype=str).value_counts(normalize=True)
    else:
        then = _shares(models.sample[:, place], feature)
        now = _shares(values[drawn], feature)
    # Each gap in a complete column is a finding, unless there are so many that a new fit would allow them.
    has_new_gaps = X.encoding.complete[place] and is_gap.sum() > max(FEWEST_ROWS, RARE_GAPS * len(values))
    return Sides(
        feature, then, now, X.encoding.n_gaps[place] / X.encoding.n_rows, is_gap.mean(), has_new_gaps
    )


def _shares(values: np.ndarray, feature: Feature) -> pd.Series:
    return pd.Series(values[values != feature.odd]).value_counts(normalize=True).sort_index()


def _change_of_gaps(sides: Sides) -> Change | None:
    if not sides.has_new_gaps and abs(sides.gaps_now - sides.gaps_then) <= MOST:
        return None
    then = percent(sides.gaps_then)
    now = percent(sides.gaps_now)
    change = _change(sides, f"is empty in {now} of the rows, against {then} before", GAPS)
    bars = pd.DataFrame({"then": sides.gaps_then, "now": sides.gaps_now}, [GAP])
    bars.loc["with a value"] = 1 - bars.loc[GAP]
    return change._replace(then=f"{then} empty", now=f"{now} empty", bars=bars)


def _change_of_values(sides: Sides) -> Change | None:
    if sides.then.empty or sides.now.empty or max(sides.gaps_then, sides.gaps_now) > MOST:
        return None
    if sides.feature.kind == "category":
        return _change_of_categories(sides)
    lead = sides.then.sub(sides.now, fill_value=0).cumsum()  # Kolmogorov and Smirnov's, with its sign
    if sides.feature.kind == "datetime" and lead.max() > MOST:
        return _change(sides, "has later dates than before, as is to be expected", LATER)
    if lead.abs().max() > MOST:
        then = _usual(sides.then, sides.feature)
        now = _usual(sides.now, sides.feature)
        return _change(sides, f"has moved for most rows: it was {then}, and is now {now}")
    return None


def _change_of_categories(sides: Sides) -> Change | None:
    new = sides.now.drop(sides.then.index, errors="ignore")
    if new.max() > NEW_CATEGORIES:
        names = ", ".join(map(repr, new.nlargest(MOST_NAMED).index)) + " and others" * (len(new) > MOST_NAMED)
        share = percent(new.sum())
        return _change(sides, f"has {counted(len(new), 'new value')}, in {share} of the rows: {names}")
    # Small categories come and go by chance, so they count as one.
    common = sides.now[sides.now > NEW_CATEGORIES].index
    large = common.union(sides.then[sides.then > NEW_CATEGORIES].index)
    differences = sides.now.reindex(large, fill_value=0) - sides.then.reindex(large, fill_value=0)
    if (differences.abs().sum() + abs(differences.sum())) / 2 > MOST:
        return _change(sides, "has other values than before in most rows")
    return None


def _change(sides: Sides, what: str, kind: str = MOVED) -> Change:
    feature = sides.feature
    shares = pd.DataFrame({"then": sides.then, "now": sides.now}).fillna(0)
    bars = _by_category(shares) if feature.kind == "category" else _by_range(shares, feature)
    gaps = np.array([sides.gaps_then, sides.gaps_now])
    bars *= 1 - gaps
    if gaps.max() > RARE_GAPS:
        bars.loc[GAP] = gaps
    then = _usual(sides.then, feature)
    now = _usual(sides.now, feature)
    return Change(feature.name, then, now, f"{feature.name} {what}.", bars, kind)


def _usual(shares: pd.Series, feature: Feature) -> str:
    """The commonest categories or the commoner of two values, or the range of nine in ten values."""
    if shares.empty:
        return GAP
    if feature.kind == "category":
        return ", ".join(shares.nlargest(MOST_NAMED).index) + ", …" * (len(shares) > MOST_NAMED)
    if len(shares) == 2:
        return f"{feature.format(shares.idxmax())} ({percent(shares.max())})"
    ends = shares.index[shares.cumsum().searchsorted([0.05, 0.95])]
    return " to ".join(dict.fromkeys(map(feature.format, ends)))


def _by_category(shares: pd.DataFrame) -> pd.DataFrame:
    most_changed = shares.diff(axis=1)["now"].abs().nlargest(N_BARS).index
    bars = shares.loc[most_changed]
    if len(shares) > N_BARS:
        bars.loc["(others)"] = shares.drop(most_changed).sum()
    return bars


def _by_range(shares: pd.DataFrame, feature: Feature) -> pd.DataFrame:
    """Ranges that hold about equally many rows, which show skewed values and far-off ones alike."""
    weights = shares.sum(axis=1)
    before = (weights.cumsum() - weights / 2) / weights.sum()
    bins = np.floor(before.to_numpy() * N_BARS) if len(shares) > N_BARS else np.arange(len(shares))
    ends = shares.index.to_series().groupby(bins).agg(["min", "max"]).map(feature.format)
    labels = [" to ".join(dict.fromkeys(pair)) for pair in ends.to_numpy()]
    return shares.groupby(bins).sum().set_axis(labels)
