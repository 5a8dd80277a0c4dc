"""Other libraries' isolation forests under one interface: 100 trees of 256 rows and depth 8, on all cores."""

from pkgutil import resolve_name
from typing import Any, Self

import numpy as np
from joblib import parallel_config
from sklearn.ensemble import IsolationForest


class ScikitLearnForest:
    def fit(self, X: np.ndarray) -> Self:
        self.forest = IsolationForest().fit(X)
        return self

    def anomaly_score(self, X: np.ndarray) -> np.ndarray:
        with parallel_config("threading", n_jobs=-1 if len(X) > 1000 else 1):  # as its docs advise
            return -self.forest.score_samples(X)


class IsotreeForest:
    def fit(self, X: np.ndarray) -> Self:
        gaps = "auto" if np.isnan(X[:100]).any() else "fail"  # handling them costs time
        build = resolve_name("isotree.IsolationForest")
        self.forest = build(min(256, len(X)), ntrees=100, ndim=1, max_depth=8, missing_action=gaps).fit(X)
        return self

    def anomaly_score(self, X: np.ndarray) -> np.ndarray:
        return self.forest.predict(X)

    def apply(self, X: np.ndarray) -> np.ndarray:
        return self.forest.predict(X, output="tree_num")

    def inseparability(self, X: np.ndarray) -> np.ndarray:
        return self.forest.build_indexer(with_distances=True).predict_distance(X, square_mat=True)


class ConiferestForest:
    def fit(self, X: np.ndarray) -> Self:
        self.forest = resolve_name("coniferest.isoforest.IsolationForest")(100, min(256, len(X)), 8).fit(X)
        return self

    def anomaly_score(self, X: np.ndarray) -> np.ndarray:
        return -self.forest.score_samples(X)

    def apply(self, X: np.ndarray) -> np.ndarray:
        return self.forest.apply(X)

    def inseparability(self, X: np.ndarray) -> np.ndarray:
        return self.forest.distance(X)


FORESTS: dict[str, Any] = {
    "scikit-learn": ScikitLearnForest,
    "isotree": IsotreeForest,
    "coniferest": ConiferestForest,
}
