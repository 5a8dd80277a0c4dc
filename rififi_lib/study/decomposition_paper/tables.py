"""The decomposition paper's tables, from the runs of `decomposition_paper`, beside the published."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ..datasets import published
from ..scorecard.paired import paired_differences
from ..scorecard.side_by_side import beside, plus_minus
from ..scorecard.verdicts import AUC_TOLERANCE, COUNT_SHARE, PERCENT_TOLERANCE, judge
from .runs import decomposed_detectors, decomposed_iforest

CELL = ["dataset", "n_clusters"]
FIXED_K = 3  # the wrapper's default
NEAR_BEST_INERTIA = 1.001
_COUNT = ("ours", "published", "verdict")


def beside_published(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Our "precision", "recall" or "auc" for each data set and K, beside Table 3 or 4, with a verdict."""
    name = "table04_auc" if measure == "auc" else "table03_precision_recall"
    theirs = published(f"decomposition_{name}").set_index(CELL)[f"{measure}_percent"]
    return beside(runs, measure, theirs, 100 * AUC_TOLERANCE if measure == "auc" else PERCENT_TOLERANCE)


def by_k(values: pd.Series) -> pd.DataFrame:
    """Values whose index ends in n_clusters, in the paper's layout: a column for each K."""
    table = values.unstack("n_clusters").reindex(values.index.droplevel("n_clusters").unique())
    return table.add_prefix("K = ").rename_axis(columns=None)


def with_published(table: pd.DataFrame) -> pd.DataFrame:
    """A table of `beside_published` as text: ours, the published in brackets, and a mark for the verdict."""
    marks = {"inconclusive": " ?", "differs": " †"}
    cells = zip(plus_minus(table["ours"], table["sd"], 1), table["published"], table["verdict"], strict=True)
    texts = [f"{ours} ({theirs:.1f}){marks.get(verdict, '')}" for ours, theirs, verdict in cells]
    return by_k(pd.Series([text.removesuffix(" (nan)") for text in texts], table.index))


def with_best_partitions(runs: pd.DataFrame, inertias: pd.DataFrame) -> pd.DataFrame:
    """The runs whose k-means came within 0.1% of the lowest inertia of any seed. No labels are used."""
    runs = runs.merge(inertias[[*CELL, "seed", "inertia"]])
    return runs[runs["inertia"] <= NEAR_BEST_INERTIA * runs.groupby(CELL)["inertia"].transform("min")]


def outlier_clusters(runs: pd.DataFrame) -> pd.DataFrame:
    """Where outlier clusters arise: in how many runs, how large, and how many of their rows are outliers."""
    cells = runs[runs["outlier_cluster_rows"] > 0].groupby(CELL, sort=False)
    rows, hits = cells["outlier_cluster_rows"].mean(), cells["outlier_cluster_hits"].mean()
    return pd.DataFrame({"runs": cells.size(), "rows": rows, "true outliers, %": 100 * hits / rows})


def gains(runs: pd.DataFrame, measure: str = "auc", by: Sequence[str] = ("dataset",)) -> pd.DataFrame:
    """The mean without decomposition, and what each way of choosing K adds to it."""
    means = runs.astype({measure: float}).groupby([*by, "n_clusters"], sort=False)[measure].mean()
    table = by_k(means).reindex(columns=[f"K = {k}" for k in range(1, 6)])
    added = table.iloc[:, 1:].sub(table["K = 1"], axis=0)
    summary = {"mean over K": added.mean(axis=1), "best K": added.max(axis=1)}
    return pd.concat([table["K = 1"].rename("without"), added], axis=1).assign(**summary)


def compare_gains(variants: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each table of `gains`, the mean over data sets, with an interval for the gain at `FIXED_K`."""
    rows, fixed = {}, f"K = {FIXED_K}"
    for name, table in variants.items():
        test = paired_differences(table[[fixed]].assign(none=0.0), fixed).iloc[0]
        means = table[["without", "best K", "mean over K", fixed]].mean()
        rows[name] = {**means, **test[["95% low", "95% high"]], "sets helped": int(test["wins"])}
    return pd.DataFrame.from_dict(rows, "index")


def detector_runs(
    datasets: Sequence[str], seeds: range, methods: Sequence[str] | None = None
) -> pd.DataFrame:
    """Table 5's runs of IForest and the other `methods`, or all. Only IForest is random at K = 1."""
    others = None if methods is None else [method for method in methods if method != "IForest"]
    tables = [
        decomposed_iforest.run(dataset=datasets, seed=seeds),
        decomposed_detectors.run(dataset=datasets, method=others, n_clusters=1, seed=0),
        decomposed_detectors.run(dataset=datasets, method=others, n_clusters=range(2, 6), seed=seeds),
    ]
    return pd.concat(tables, ignore_index=True).infer_objects()


def beside_table5(runs: pd.DataFrame) -> pd.DataFrame:
    """True positives without decomposition and at the best K, beside the published, with verdicts."""
    theirs = published("decomposition_table05_true_positives").set_index(["dataset", "detector"])
    rows = []
    for (dataset, method), (without, after) in theirs.iterrows():
        own = runs[(runs["dataset"] == dataset) & (runs["method"] == method)]
        counts = own.groupby("n_clusters")["true_positives"]
        if counts.ngroups > 1:
            best = counts.mean().drop(1).idxmax()
            rows.append([dataset, method, *_count(counts.get_group(1), without), best])
            rows[-1] += _count(counts.get_group(best), after)
    sides = [("without", name) for name in _COUNT] + [("after", name) for name in ["best K", *_COUNT]]
    table = pd.DataFrame(rows, columns=["dataset", "method", *sides]).set_index(["dataset", "method"])
    return table.set_axis(pd.MultiIndex.from_tuples(sides), axis=1)


def _count(ours: pd.Series, theirs: int) -> list[float | str]:
    return [ours.mean(), theirs, judge(theirs, ours, COUNT_SHARE * theirs)]
