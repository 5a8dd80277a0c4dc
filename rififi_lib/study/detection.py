"""How well RIFIFI detects: Table 3 of its paper, and the rankings of the wood data in Table 4."""

from collections import Counter

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from .baselines import DETECTORS, compared_in
from .datasets import load, published, suite
from .experiments import experiment
from .results import Results
from .verdicts import AUC_TOLERANCE, judge

SEEDS = range(10)


@experiment(
    "11", dataset=suite("rififi"), method=[m for m in compared_in("rififi") if m != "RIFIFI"], seed=SEEDS
)
def baseline_auc(dataset: str, method: str, seed: int) -> Results:
    data = load(dataset)
    return {"auc": roc_auc_score(data.y, DETECTORS[method].scores(data.X, seed))}


@experiment(
    "11",
    dataset=suite("rififi"),
    method="RIFIFI",
    margin=[0.025, 0.05, 0.075],
    density_threshold=[0.5, 1.0],
    seed=SEEDS,
)
def rififi_auc(dataset: str, method: str, margin: float, density_threshold: float, seed: int) -> Results:
    data = load(dataset)
    scores = DETECTORS[method].scores(data.X, seed, margin=margin, density_threshold=density_threshold)
    return {"auc": roc_auc_score(data.y, scores)}


def beside_table3(runs: pd.DataFrame) -> pd.DataFrame:
    """For each data set and method, our mean AUC and its spread beside the published, with a verdict."""
    theirs = published("rififi_table03_auc").set_index(["dataset", "method"])
    aucs = runs.groupby(["dataset", "method"], sort=False)["auc"]
    table = aucs.agg(ours="mean", sd="std").join(theirs.set_axis(["published", "published sd"], axis=1))
    table["error"] = table["ours"] - table["published"]
    table["verdict"] = [
        judge(theirs.at[cell, "auc_mean"], auc, AUC_TOLERANCE) if cell in theirs.index else "not published"
        for cell, auc in aucs
    ]
    return table


def by_method(values: pd.Series) -> pd.DataFrame:
    """A column of `beside_table3` in the paper's layout: data sets down, methods across."""
    table = values.unstack("method")
    return table[[method for method in DETECTORS if method in table]]


def plus_minus(mean: pd.Series, sd: pd.Series, digits: int = 3) -> pd.Series:
    texts = [f"{m:.{digits}f} ± {s:.{digits}f}".removesuffix(" ± nan") for m, s in zip(mean, sd, strict=True)]
    return pd.Series(texts, mean.index)


def ranking(scores: np.ndarray) -> list[int]:
    """Row numbers from the most anomalous down, counted from 1 as in the paper."""
    return (np.argsort(-scores, kind="stable") + 1).tolist()


@experiment("12", dataset="wood", method="IF", first_seed=0, n_seeds=1000, quick=lambda cell: False)
def baseline_top_rows(dataset: str, method: str, first_seed: int, n_seeds: int) -> Results:
    return _count_top_rows(dataset, method, range(first_seed, first_seed + n_seeds))


@experiment(
    "12", dataset="wood", method="RIFIFI", margin=0.05, density_threshold=0.5, first_seed=0, n_seeds=1000
)
def rififi_top_rows(dataset: str, method: str, first_seed: int, n_seeds: int, **settings: float) -> Results:
    return _count_top_rows(dataset, method, range(first_seed, first_seed + n_seeds), **settings)


def _count_top_rows(dataset: str, method: str, seeds: range, **settings: float) -> Results:
    """How often each order of the top rows appears, taking as many rows as there are anomalies."""
    data = load(dataset)
    tops = (ranking(DETECTORS[method].scores(data.X, seed, **settings))[: data.y.sum()] for seed in seeds)
    return [
        {
            "top": " ".join(map(str, top)),
            "first": top[0],
            "found": data.y[np.array(top) - 1].sum(),
            "seeds": count,
        }
        for top, count in Counter(map(tuple, tops)).most_common()
    ]
