"""Our numbers beside the published ones, as the tables of both papers show them."""

import pandas as pd

from ..datasets import published
from .verdicts import COUNT_SHARE, judge, worst


def beside(runs: pd.DataFrame, measure: str, theirs: pd.Series, tolerance: float) -> pd.DataFrame:
    """Our mean and its spread over seeds, beside `theirs`, whose index names the cells, with a verdict."""
    values = runs.astype({measure: float}).groupby(theirs.index.names, sort=False)[measure]
    table = values.agg(ours="mean", sd="std", lowest="min", highest="max").join(theirs.rename("published"))
    return table.assign(verdict=[judge(theirs.get(cell), ours, tolerance) for cell, ours in values])


def plus_minus(mean: pd.Series, sd: pd.Series, digits: int = 3) -> pd.Series:
    """Each mean ± sd as text. A single run has no sd."""
    texts = [f"{m:.{digits}f} ± {s:.{digits}f}".removesuffix(" ± nan") for m, s in zip(mean, sd, strict=True)]
    return pd.Series(texts, mean.index)


def beside_table2(runs: pd.DataFrame, paper: str) -> pd.DataFrame:
    """Each data set's sizes, followed by the published ones where they differ, and a verdict."""
    measures = ["n_features", "n_rows", "n_anomalies"]
    theirs = published(f"{paper}_table02_datasets").set_index("dataset")[measures]
    table = {}
    for name, ours in runs.set_index("dataset")[measures].iterrows():
        is_published = name in theirs.index
        sizes = list(zip(ours, theirs.loc[name] if is_published else ours, strict=True))
        verdict = worst([judge(given, [our], COUNT_SHARE * given) for our, given in sizes])
        texts = [f"{our:,}" + (f" ({given:,})" if our != given else "") for our, given in sizes]
        table[name] = [*texts, verdict if is_published else "not published"]
    return pd.DataFrame.from_dict(table, "index", columns=["columns", "rows", "anomalies", "verdict"])


def beside_first_draw(runs: pd.DataFrame, measure: str, theirs: pd.DataFrame, digits: int) -> pd.DataFrame:
    """Mean ± sd on the first draw beside `theirs`, whose columns are dataset, forest, mean and sd."""
    ours = runs[runs["redrawn"] == 0].groupby(["dataset", "forest"])[measure]
    theirs = theirs.set_axis(["dataset", "forest", "mean", "sd"], axis=1).set_index(["dataset", "forest"])
    sides = {
        "ours": plus_minus(ours.mean(), ours.std(), digits),
        "published": plus_minus(theirs["mean"], theirs["sd"], digits),
    }
    table = pd.DataFrame(sides).dropna(subset="ours").fillna("")
    return table.unstack("forest").swaplevel(axis=1).sort_index(axis=1).rename_axis(columns=[None, None])
