"""The RIFIFI paper's tables, from the runs of `detection` and `stand_ins`, beside the published."""

import pandas as pd

from ..baselines import DETECTORS
from ..datasets import published
from ..scorecard.side_by_side import beside, plus_minus
from ..scorecard.verdicts import AUC_TOLERANCE, judge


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
    theirs, rows = published("rififi_table05_sensitivity").set_index("dataset"), []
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
    columns = ["dataset", "statistic", "over settings", "over runs", "published", "verdict"]
    return (
        pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[2:5], float)).set_index(columns[:2])
    )


def ours_and_published(runs: pd.DataFrame, measure: str, theirs: pd.DataFrame, digits: int) -> pd.DataFrame:
    """Mean ± sd on the first draw beside `theirs`, whose columns are dataset, forest, mean and sd."""
    ours = runs[runs["redrawn"] == 0].groupby(["dataset", "forest"])[measure]
    theirs = theirs.set_axis(["dataset", "forest", "mean", "sd"], axis=1).set_index(["dataset", "forest"])
    sides = {
        "ours": plus_minus(ours.mean(), ours.std(), digits),
        "published": plus_minus(theirs["mean"], theirs["sd"], digits),
    }
    table = pd.DataFrame(sides).dropna(subset="ours").fillna("")
    return table.unstack("forest").swaplevel(axis=1).sort_index(axis=1).rename_axis(columns=[None, None])
