"""What decomposition adds to a measure, for each way of choosing K."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ..scorecard.paired import paired_differences
from .protocol import GROUP_COUNTS

DEFAULT_K = "K = 3"


def by_k(values: pd.Series) -> pd.DataFrame:
    """Values whose index ends in n_clusters, in the paper's layout: a column for each K."""
    table = values.unstack("n_clusters").reindex(values.index.droplevel("n_clusters").unique())
    return table.add_prefix("K = ").rename_axis(columns=None)


def gains(runs: pd.DataFrame, measure: str = "auc", by: Sequence[str] = ("dataset",)) -> pd.DataFrame:
    """The mean without decomposition, and what each way of choosing K adds to it."""
    means = runs.astype({measure: float}).groupby([*by, "n_clusters"], sort=False)[measure].mean()
    table = by_k(means).reindex(columns=[f"K = {k}" for k in GROUP_COUNTS])
    without = table.pop("K = 1")
    added = table.sub(without, axis=0)
    summary = {"mean over K": added.mean(axis=1), "best K": added.max(axis=1)}
    return pd.concat([without.rename("without"), added], axis=1).assign(**summary)


def compare_gains(variants: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each table of `gains`, the mean over data sets, with an interval for the gain at the default K."""
    rows = {}
    for name, table in variants.items():
        test = paired_differences(table[[DEFAULT_K]].assign(none=0.0), DEFAULT_K).iloc[0]
        means = table[["without", "best K", "mean over K", DEFAULT_K]].mean()
        rows[name] = {**means, **test[["95% low", "95% high"]], "sets helped": int(test["wins"])}
    return pd.DataFrame.from_dict(rows, "index")
