"""Table 5: the outliers that six detectors find, without and after decomposition."""

from collections.abc import Sequence

import pandas as pd

from ..baselines import compared_in
from ..datasets import load, published
from ..experiments import experiment
from ..results import Cell, Results
from ..scorecard.verdicts import COUNT_SHARE, judge
from .protocol import GROUP_COUNTS, SEEDS, measure
from .tables_3_and_4_iforest import decomposed_iforest

TABLE5_SETS = ["optdigits", "waveform", "letter"]


def _is_needed(cell: Cell) -> bool:
    """Only Fig. 2 needs pendigits; and without k-means, these detectors are not random."""
    is_shown = cell["dataset"] != "pendigits" or cell["method"] == "LOF"
    return is_shown and (cell["n_clusters"] > 1 or cell["seed"] == 0)


@experiment(
    "22",
    dataset=[*TABLE5_SETS, "pendigits"],
    method=[method for method in compared_in("decomposition") if method != "IForest"],
    n_clusters=GROUP_COUNTS,
    seed=SEEDS,
    only=_is_needed,
)
def decomposed_detectors(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    return measure(load(dataset), method, n_clusters, seed)


def detector_runs(
    datasets: Sequence[str], seeds: range, methods: Sequence[str] | None = None
) -> pd.DataFrame:
    """The runs of IForest and the other `methods`, or all. Only IForest is random at K = 1."""
    others = None if methods is None else [method for method in methods if method != "IForest"]
    tables = [
        decomposed_iforest.run(dataset=datasets, seed=seeds),
        decomposed_detectors.run(dataset=datasets, method=others, n_clusters=1, seed=0),
        decomposed_detectors.run(dataset=datasets, method=others, n_clusters=GROUP_COUNTS[1:], seed=seeds),
    ]
    return pd.concat(tables, ignore_index=True).infer_objects()


def beside_table5(runs: pd.DataFrame) -> pd.DataFrame:
    """True positives "without" decomposition and "after" it at the best K, beside the published."""
    theirs = published("decomposition_table05_true_positives").set_index(["dataset", "detector"])
    rows = []
    for (dataset, method), (without, after) in theirs.iterrows():
        own = runs[(runs["dataset"] == dataset) & (runs["method"] == method)]
        counts = own.groupby("n_clusters")["true_positives"]
        if counts.ngroups < 2:
            continue
        best = counts.mean().drop(1).idxmax()
        for side, n_clusters, given in [("without", 1, without), ("after", best, after)]:
            ours = counts.get_group(n_clusters)
            verdict = judge(given, ours, COUNT_SHARE * given)
            rows.append((dataset, method, side, n_clusters, ours.mean(), given, verdict))
    labels = ["dataset", "method", "decomposition"]
    return pd.DataFrame(rows, columns=[*labels, "K", "ours", "published", "verdict"]).set_index(labels)
