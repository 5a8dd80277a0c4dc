"""What `ValueChecker` is compared with, on a frame of floats and categories."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor, IsolationForest
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from ...context.detector import ContextualDetector

FAR = 3  # times the way to the 2% or 98% quantile; the baselines' cut-off
MOST_CLASSES = 12  # boosting grows a tree for each class
BOOSTING = {"max_iter": 50, "learning_rate": 0.2, "max_leaf_nodes": 15, "random_state": 0}


class Answer(NamedTuple):
    """A method's verdict on each row."""

    scores: np.ndarray
    flagged: np.ndarray
    blamed: np.ndarray | None = None  # the name of the column that is most to blame


def _by_worst_value(scores: pd.DataFrame, cutoff: float) -> Answer:
    scores = scores.fillna(0)
    worst = scores.max(axis=1).to_numpy()
    return Answer(worst, worst > cutoff, scores.idxmax(axis=1).to_numpy())


def _one_hot(table: pd.DataFrame) -> np.ndarray:
    return pd.get_dummies(table.fillna(table.median(numeric_only=True))).to_numpy(float)


def _distance_from_median(column: pd.Series) -> pd.Series:
    low, median, high = column.quantile([0.02, 0.5, 0.98])
    reach = np.where(column > median, high - median, median - low)
    return (column - median).abs() / np.where(reach > 0, reach, high - low or np.ptp(column.dropna()))


def each_column_alone(table: pd.DataFrame) -> Answer:
    """The worst distance from a column's median, in units of the way to its 2% or 98% quantile."""
    return _by_worst_value(table.select_dtypes("number").apply(_distance_from_median), FAR)


def boosted_trees(table: pd.DataFrame) -> Answer:
    """Each column is predicted from the others, out of fold. A miss counts in units of its 98% quantile."""
    folds = KFold(3, shuffle=True, random_state=0)
    scores = {}
    for name in table:
        known = table.dropna(subset=name)
        others, column = known.drop(columns=name), known[name]
        if column.dtype != "category":
            target = np.arcsinh((column - column.median()) / (column - column.median()).abs().mean())
            miss = (
                target
                - cross_val_predict(HistGradientBoostingRegressor(**BOOSTING), others, target, cv=folds)
            ).abs()
            least = 0.5 if column.nunique() == 2 else 0.01
        elif column.nunique() <= MOST_CLASSES:
            classes, _ = pd.factorize(column)
            model = HistGradientBoostingClassifier(**BOOSTING, l2_regularization=1)
            with warnings.catch_warnings(action="ignore"):  # a fold may lack a rare class
                chances = cross_val_predict(model, others, classes, cv=folds, method="predict_proba")
            miss = pd.Series(-np.log(chances[np.arange(len(classes)), classes] + 1e-4), column.index)
            least = 2
        else:
            continue
        scores[name] = miss / max(miss.quantile(0.98), least)
    return _by_worst_value(pd.DataFrame(scores, table.index), FAR)


def isolation_forest(table: pd.DataFrame) -> Answer:
    scores = -IsolationForest(random_state=0).fit(X := _one_hot(table)).decision_function(X)
    return Answer(scores, scores > 0)


def five_neighbours(table: pd.DataFrame) -> Answer:
    """The distance to the fifth neighbour, in standardised columns. It flags a tenth, as PyOD's does."""
    scores = NearestNeighbors(n_neighbors=5).fit(scale(_one_hot(table))).kneighbors()[0][:, -1]
    return Answer(scores, scores > np.quantile(scores, 0.9))


def contextual_detector(table: pd.DataFrame) -> Answer:
    model = ContextualDetector(random_state=0).fit(table)
    return Answer(model.anomaly_score(table).to_numpy(), model.predict(table).to_numpy() == -1)


def outlier_tree(table: pd.DataFrame) -> Answer:
    """It scores only the rows that it flags, and lower is worse."""
    from outliertree import OutlierTree

    found = OutlierTree(nthreads=1).fit(table, outliers_print=None, return_outliers=True)
    blamed = np.array([value.get("column") for value in found["suspicious_value"]])
    return Answer(
        -found["outlier_score"].fillna(2).to_numpy(float), found["outlier_score"].notna().to_numpy(), blamed
    )


def deviating_cells(table: pd.DataFrame) -> Answer:
    """Rousseeuw and Van den Bossche's DDC. It takes only numbers that vary in their middle half."""
    from robpy.outliers import DDC

    numbers = table.select_dtypes("number")
    numbers = numbers.loc[:, ((numbers - numbers.median()).abs().median() > 0) & (numbers.nunique() > 3)]
    numbers = numbers.dropna(how="all")
    model = DDC().fit(numbers)
    return _by_worst_value(
        pd.DataFrame(np.abs(model.standardized_residuals_), numbers.index, numbers.columns).reindex(
            table.index
        ),
        model.cutoff,
    )


PEERS: dict[str, Callable[[pd.DataFrame], Answer]] = {
    "boosted trees": boosted_trees,
    "each column alone": each_column_alone,
    "outliertree": outlier_tree,
    "DDC": deviating_cells,
    "ContextualDetector": contextual_detector,
    "5-NN": five_neighbours,
    "IF": isolation_forest,
}
