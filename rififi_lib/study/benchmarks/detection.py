"""`ContextualDetector` against its peers."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, average_precision_score, roc_auc_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from ...context.detector import ContextualDetector
from ...detectors.fitted import FittedDetector
from ...forest import RIFIFI
from ..baselines import DETECTORS, Method, compared_in
from ..datasets import Dataset, load, set_aside, suite
from ..experiments import experiment
from ..results import Cell, Results
from ..scorecard.paired import paired_differences
from .planted import LAYOUTS, MIXED_CAUSES, NOISES, blanked, far_clump, planted_local, planted_mixed

OURS = "ContextualDetector"
SEEDS = range(5)
MOST_ROWS = 10_000
SET_ASIDE = set_aside("detection")
PLANTED = {f"{noise} {d}x{k}": (d, k, noise) for noise in NOISES for d, k in LAYOUTS}
ISOTREE = Method("isotree.IsolationForest", settings={"ndim": 1, "ntrees": 100, "missing_action": "divide"})


def rows_of(dataset: str, seed: int) -> Dataset:
    """A planted table, or at most 10,000 random rows of a data set, with an anomaly among them."""
    if dataset in PLANTED:
        X, y, clusters, blamed = planted_local(*PLANTED[dataset], seed)
        return Dataset(X, y, (clusters,), (blamed,))
    data = load(dataset, seed)
    rng = np.random.default_rng(seed)
    while len(data.X) > MOST_ROWS:
        if data.y[drawn := rng.choice(len(data.X), MOST_ROWS, replace=False)].any():
            return Dataset(data.X[drawn], data.y[drawn])
    return data


def ranking_quality(y: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    return {"auc": roc_auc_score(y, scores), "ap": average_precision_score(y, scores)}


def flag_quality(y: np.ndarray, flags: np.ndarray) -> dict[str, float]:
    """To flag nothing counts as a precision of 0."""
    found = y[flags].sum()
    return {
        "precision": found / max(flags.sum(), 1),
        "recall": found / y.sum(),
        "f1": 2 * found / (flags.sum() + y.sum()),
        "flagged": flags.mean(),
    }


def overlap(flags: np.ndarray, other_flags: np.ndarray) -> float:
    """The rows that both flag, over those that either does."""
    either = np.count_nonzero(flags | other_flags)
    return np.count_nonzero(flags & other_flags) / either if either else 1.0


def _scores_and_flags(method: str, X: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """At each library's default cut-off. isotree has none, so it gets the isolation forest's usual 0.5."""
    if DETECTORS[method].package == "isotree":
        scores = DETECTORS[method].scores(X, seed)
        return scores, scores > 0.5
    fitted = FittedDetector(DETECTORS[method].build(seed), X)
    return fitted.training_scores, fitted.training_scores > fitted.cutoff


def _is_affordable(cell: Cell) -> bool:
    """MCD takes longer than all others together, and its cost grows with the cube of the columns."""
    return cell["method"] != "MCD" or (cell["seed"] == 0 and cell["dataset"] != "adbench/internetads")


def _is_first_of_ours(cell: Cell) -> bool:
    return cell["seed"] == 0 and cell.get("method", OURS) == OURS


@experiment(
    "31", dataset=suite("detection"), method=compared_in("detection"), seed=SEEDS, only=_is_affordable
)
def detection_quality(dataset: str, method: str, seed: int) -> Results:
    data = rows_of(dataset, seed)
    scores, flags = _scores_and_flags(method, data.X, seed)
    return ranking_quality(data.y, scores) | flag_quality(data.y, flags)


@experiment(
    "31",
    dataset=["D1", "D2", "D3", "D4", "hbk"],
    method=[OURS, "RIFIFI", "IF"],
    seed=range(10),
    quick=_is_first_of_ours,
)
def cutoff_quality(dataset: str, method: str, seed: int) -> Results:
    data = load(dataset, seed)
    _, flags = _scores_and_flags(method, data.X, seed)
    return {"anomalies": flags[data.y == 1].mean(), "regular rows": flags[data.y == 0].mean()}


@experiment(
    "31",
    dataset=list(PLANTED),
    method=[OURS, "RIFIFI", "IF", "LOF", "Gaussian mixture"],
    seed=range(3),
    quick=_is_first_of_ours,
)
def planted_detection(dataset: str, method: str, seed: int) -> Results:
    """The Gaussian mixture is told the number of clusters."""
    data = rows_of(dataset, seed)
    if method in DETECTORS:
        return ranking_quality(data.y, DETECTORS[method].scores(data.X, seed))
    mixture = GaussianMixture(PLANTED[dataset][1], random_state=seed).fit(data.X)
    return ranking_quality(data.y, -mixture.score_samples(data.X))


@experiment(
    "31",
    n_columns=[2, 5, 20, 200],
    share=[0.01, 0.03, 0.05],
    method=[OURS, "IF", "kNN"],
    seed=range(10),
    quick=lambda cell: False,
)
def clump_detection(n_columns: int, share: float, method: str, seed: int) -> Results:
    """Whether every row of a far clump scores above every other row."""
    X, y, _, _ = far_clump(n_columns, share, seed)
    scores = DETECTORS[method].scores(X, seed)
    return {
        "first": float(scores[y == 1].min() > scores[y == 0].max()),
        "lead": scores[y == 1].mean() / scores.mean(),
    }


def top_precision(weights: np.ndarray, blamed: np.ndarray) -> float:
    """The share of a row's j heaviest columns that are among its j true ones, averaged over the rows."""
    ranks = np.argsort(np.argsort(-weights, axis=1, kind="stable"), axis=1)
    n_true = blamed.sum(axis=1)
    return float(np.mean((blamed & (ranks < n_true[:, None])).sum(axis=1) / n_true))


def _weights(method: str, X: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
    if method == "z-score":
        return np.abs(scale(X))[rows]
    if method == "TreeSHAP":
        from shap import TreeExplainer

        # The explained output is the path length, which anomalies shorten.
        return -TreeExplainer(DETECTORS["IF"].build(seed).fit(X)).shap_values(X[rows])
    model = ContextualDetector(1 if method == "no clusters" else None, random_state=seed).fit(X)
    return model.explain(X[rows]).weights.to_numpy()


@experiment(
    "31",
    dataset=[*PLANTED, *suite("explanation")],
    method=[OURS, "no clusters", "TreeSHAP", "z-score"],
    seed=range(3),
    needs={"TreeSHAP": "shap"},
    quick=_is_first_of_ours,
)
def explanation_precision(dataset: str, method: str, seed: int) -> Results:
    data = rows_of(dataset, seed)
    weights = _weights(method, data.X, data.y == 1, seed)
    return {"precision": np.mean([top_precision(weights, blamed[data.y == 1]) for blamed in data.blamed])}


@experiment("31", dataset=list(PLANTED), seed=range(3), quick=lambda cell: False)
def planted_repair(dataset: str, seed: int) -> Results:
    """Move each blamed value to the nearer end of its stated range, and look at the row again."""
    data = rows_of(dataset, seed)
    model = ContextualDetector(random_state=seed).fit(data.X)
    planted = data.X[data.y == 1]
    why = model.explain(planted)
    repaired = planted.copy()
    blamed = why.ranges
    cells = blamed.index, why.weights.columns.get_indexer(blamed["column"])
    repaired[cells] = blamed["value"].clip(blamed["low"].to_numpy(), blamed["high"].to_numpy())
    flagged = (why.summary["kind"] != "regular").to_numpy()
    return {
        "flagged": flagged.mean(),
        "local": (why.summary["kind"][flagged] == "local").mean(),
        "right cluster": _right_cluster(data, model.labels_, why.summary["cluster"].to_numpy())[
            flagged
        ].mean(),
        "repaired": (model.predict(repaired[flagged]) == 1).mean(),
        "regular rows flagged": (model.labels_[data.y == 0] == -1).mean(),
    }


def _right_cluster(data: Dataset, labels: np.ndarray, named: np.ndarray) -> np.ndarray:
    """Whether most rows of the cluster named for a planted row come from that row's cluster of origin."""
    origin = data.clusters[0]
    return np.array([np.bincount(origin[labels == each]).argmax() for each in named]) == origin[data.y == 1]


@experiment("31", dataset=[*suite("detection"), *PLANTED], quick=lambda cell: False)
def context_stability(dataset: str) -> Results:
    """How well pairs of seeds agree on the same rows."""
    X = rows_of(dataset, 0).X
    explained = [ContextualDetector(random_state=seed).fit(X).explain(X) for seed in range(3)]
    pairs = []
    for a, b in combinations(explained, 2):
        flags = np.array([why.summary["kind"] != "regular" for why in (a, b)])
        both = flags.all(axis=0)
        either = flags.any(axis=0)
        same_column = (a.weights.idxmax(axis=1) == b.weights.idxmax(axis=1))[both]
        pairs.append(
            {
                "scores": a.summary["score"].corr(b.summary["score"], "spearman"),
                "anomalies": overlap(*flags),
                "clusters": adjusted_rand_score(a.summary["cluster"][~either], b.summary["cluster"][~either]),
                "top column": same_column.mean(),
            }
        )
    return pd.DataFrame(pairs).mean().to_dict()


def _scores_of_raw_table(method: str, X: Any, seed: int, **isotree_settings: Any) -> np.ndarray:
    """Every method reads gaps and categories in its own way. RIFIFI runs at our defaults."""
    if method == "isotree":
        return ISOTREE.build(seed, **isotree_settings).fit(X).predict(X)
    model = RIFIFI(random_state=seed) if method == "RIFIFI" else DETECTORS[method].build(seed)
    return -model.fit(X).score_samples(X)


@experiment(
    "31",
    dataset=suite("detection"),
    method=[OURS, "RIFIFI", "IF", "isotree"],
    seed=range(3),
    needs={"isotree": "isotree"},
)
def detection_with_gaps(dataset: str, method: str, seed: int) -> Results:
    """With a tenth of the cells blanked."""
    data = rows_of(dataset, seed)
    X = blanked(data.X, 0.1, seed + 1)  # not the stream that drew the rows
    return ranking_quality(data.y, _scores_of_raw_table(method, X, seed, sample_size=min(256, len(X))))


@experiment(
    "31",
    cause=MIXED_CAUSES,
    method=[OURS, "RIFIFI", "isotree"],
    seed=SEEDS,
    needs={"isotree": "isotree"},
    quick=_is_first_of_ours,
)
def mixed_detection(cause: str, method: str, seed: int) -> Results:
    """isotree grows its trees on all rows, as by default, and gets the dates as numbers."""
    X, y, _, blamed = planted_mixed(cause, seed)
    table = pd.DataFrame(X)
    if method == "isotree":
        table["installed"] = table["installed"].astype("int64").astype(float)
        table = table.astype({"model": "category", "site": "category", "serviced": "category"})
    precision = top_precision(_weights(OURS, X, y == 1, seed), blamed[y == 1]) if method == OURS else np.nan
    return ranking_quality(y, _scores_of_raw_table(method, table, seed)) | {"right column": precision}


def per_set(runs: pd.DataFrame, measure: str, by: str = "method") -> pd.DataFrame:
    """The mean over seeds, with a row for each data set and a column for each method."""
    table = runs.pivot_table(measure, "dataset", by, sort=False)
    return table[sorted(table, key=lambda name: name != OURS)]


def paired_with_peers(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Ours minus each peer, on the data sets and seeds that both ran."""
    cells = runs.pivot(index=["dataset", "seed"], columns="method", values=measure)
    pairs = (cells[[OURS, peer]].dropna().groupby("dataset").mean() for peer in cells.columns.drop(OURS))
    return pd.concat([paired_differences(means, OURS) for means in pairs])


def by_family(table: pd.DataFrame) -> pd.DataFrame:
    """The mean over data sets of one kind: "adbench", "aton", or planted tables with one noise."""
    return table.groupby(table.index.str.split("[ /]").str[0].rename("data"), sort=False).mean()
