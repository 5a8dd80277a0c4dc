"""Tables 3 and 5, and Fig. 5: the AUC of five forests, and RIFIFI's over its settings."""

import pandas as pd
from sklearn.metrics import roc_auc_score

from ..baselines import DETECTORS, compared_in
from ..datasets import load, published, suite
from ..experiments import experiment
from ..results import Results
from ..scorecard.side_by_side import beside
from ..scorecard.verdicts import AUC_TOLERANCE, judge
from .protocol import DEFAULTS, SEEDS, published_scores

BASELINES = [method for method in compared_in("rififi") if method != "RIFIFI"]


@experiment("11", dataset=suite("rififi"), method=BASELINES, seed=SEEDS, quick=lambda cell: cell["seed"] < 3)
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
    quick=lambda cell: cell["seed"] < 3 or DEFAULTS.items() <= cell.items(),
)
def rififi_auc(dataset: str, method: str, seed: int, **settings: float) -> Results:
    data = load(dataset)
    return {"auc": roc_auc_score(data.y, published_scores(data.X, seed, **settings))}


def beside_table3(runs: pd.DataFrame) -> pd.DataFrame:
    """For each data set and method, our mean AUC and its spread beside the published, with a verdict."""
    theirs = published("rififi_table03_auc").set_index(["dataset", "method"])
    table = beside(runs, "auc", theirs["auc_mean"], AUC_TOLERANCE)
    table["error"] = table["ours"] - table["published"]
    return table.join(theirs["auc_std"].rename("published sd"))


def by_method(values: pd.Series) -> pd.DataFrame:
    """A column of `beside_table3` in the paper's layout: data sets down, methods across."""
    table = values.unstack("method")
    return table[[method for method in DETECTORS if method in table]]


def beside_table5(runs: pd.DataFrame) -> pd.DataFrame:
    """For each data set, the least, mean and greatest of the settings' mean AUCs, beside the published."""
    theirs = published("rififi_table05_sensitivity").set_index("dataset")
    rows = []
    for name, own in runs.groupby("dataset", sort=False):
        aucs = own.pivot(index="seed", columns=["margin", "density_threshold"], values="auc")
        by_seed = {
            "min": aucs[aucs.mean().idxmin()],
            "mean": aucs.mean(axis=1),
            "max": aucs[aucs.mean().idxmax()],
        }
        for statistic, ours in by_seed.items():
            given = theirs[f"auc_{statistic}"].get(name)
            verdict = judge(given, ours, AUC_TOLERANCE)
            rows.append((name, statistic, ours.mean(), own["auc"].agg(statistic), given, verdict))
    numbers = ["over settings", "over runs", "published"]
    table = pd.DataFrame(rows, columns=["dataset", "statistic", *numbers, "verdict"])
    return table.astype(dict.fromkeys(numbers, float)).set_index(["dataset", "statistic"])
