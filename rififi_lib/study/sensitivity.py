"""The RIFIFI paper's Table 2, the sizes of its data sets, and Table 5, how the AUC depends on α and η."""

import pandas as pd

from .datasets import load, published, suite
from .experiments import experiment
from .results import Results
from .verdicts import AUC_TOLERANCE, COUNT_SHARE, judge, worst


@experiment("01", dataset=suite("rififi"))
def dataset_size(dataset: str) -> Results:
    data = load(dataset)
    return {"n_features": data.X.shape[1], "n_rows": len(data.X), "n_anomalies": data.y.sum()}


def beside_table2(runs: pd.DataFrame, paper: str = "rififi") -> pd.DataFrame:
    """Each size, followed by the published one where that is another, and a verdict."""
    measures, table = ["n_features", "n_rows", "n_anomalies"], {}
    theirs = published(f"{paper}_table02_datasets").set_index("dataset")[measures]
    for name, ours in runs.set_index("dataset")[theirs.columns].iterrows():
        sizes = list(zip(ours, theirs.loc[name] if name in theirs.index else ours, strict=True))
        verdict = worst([judge(given, [our], COUNT_SHARE * given) for our, given in sizes])
        texts = [f"{our:,}" + (f" ({given:,})" if our != given else "") for our, given in sizes]
        table[name] = [*texts, verdict if name in theirs.index else "not published"]
    return pd.DataFrame.from_dict(table, "index", columns=["columns", "rows", "anomalies", "verdict"])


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
            verdict = "not published" if given is None else judge(given, ours, AUC_TOLERANCE)
            rows.append((name, statistic, ours.mean(), own["auc"].agg(statistic), given, verdict))
    columns = ["dataset", "statistic", "over settings", "over runs", "published", "verdict"]
    return (
        pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[2:5], float)).set_index(columns[:2])
    )
