"""Tables 3 and 4, and Section 5.3: IForest's precision, recall and AUC, and the outlier clusters."""

from dataclasses import replace

import pandas as pd
from sklearn.preprocessing import scale

from ..datasets import load, published, suite
from ..experiments import experiment, is_first_seed
from ..results import Results
from ..scorecard.side_by_side import beside, plus_minus
from ..scorecard.verdicts import AUC_TOLERANCE, PERCENT_TOLERANCE
from .gains import by_k
from .protocol import FEWER_SEEDS, GROUP_COUNTS, SEEDS, measure
from .table_2_sizes import OTHER_FILES

CELL = ["dataset", "n_clusters"]
MARKS = {"inconclusive": " ?", "differs": " †"}


@experiment(
    "21",
    dataset=suite("decomposition"),
    method="IForest",
    n_clusters=GROUP_COUNTS,
    seed=SEEDS,
    quick=is_first_seed,
)
def decomposed_iforest(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    return measure(load(dataset), method, n_clusters, seed)


@experiment("21", dataset=list(OTHER_FILES), method="IForest", n_clusters=GROUP_COUNTS, seed=FEWER_SEEDS)
def decomposed_other_files(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    return measure(load(dataset), method, n_clusters, seed)


@experiment(
    "21",
    dataset=suite("decomposition"),
    method=["IForest", "RIFIFI"],
    features=["raw", "standardised"],
    n_clusters=GROUP_COUNTS,
    seed=FEWER_SEEDS,
    only=lambda cell: (cell["method"], cell["features"]) != ("IForest", "raw"),  # that is decomposed_iforest
    quick=is_first_seed,
)
def decomposed_variants(dataset: str, method: str, features: str, n_clusters: int, seed: int) -> Results:
    data = load(dataset)
    if features == "standardised":
        data = replace(data, X=scale(data.X))
    return measure(data, method, n_clusters, seed)


def beside_published(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Our "precision", "recall" or "auc" for each data set and K, beside Table 3 or 4, with a verdict."""
    name = "table04_auc" if measure == "auc" else "table03_precision_recall"
    theirs = published(f"decomposition_{name}").set_index(CELL)[f"{measure}_percent"]
    return beside(runs, measure, theirs, 100 * AUC_TOLERANCE if measure == "auc" else PERCENT_TOLERANCE)


def with_published(table: pd.DataFrame) -> pd.DataFrame:
    """A table of `beside_published` as text: ours, the published in brackets, and a mark for the verdict."""
    cells = zip(plus_minus(table["ours"], table["sd"], 1), table["published"], table["verdict"], strict=True)
    texts = [f"{ours} ({theirs:.1f}){MARKS.get(verdict, '')}" for ours, theirs, verdict in cells]
    return by_k(pd.Series([text.removesuffix(" (nan)") for text in texts], table.index))


def outlier_clusters(runs: pd.DataFrame) -> pd.DataFrame:
    """Where outlier clusters arise: in how many runs, how large, and how many of their rows are outliers."""
    cells = runs[runs["outlier_cluster_rows"] > 0].groupby(CELL, sort=False)
    rows = cells["outlier_cluster_rows"].mean()
    hits = cells["outlier_cluster_hits"].mean()
    return pd.DataFrame({"runs": cells.size(), "rows": rows, "true outliers, %": 100 * hits / rows})
