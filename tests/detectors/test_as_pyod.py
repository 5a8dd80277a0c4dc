"""Our detectors inside PyOD's ensembles and helpers, with the right sign."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from pyod.models.feature_bagging import FeatureBagging
from pyod.models.lof import LOF
from pyod.models.lscp import LSCP
from pyod.utils.data import evaluate_print
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold

import rififi_lib
from rififi_lib import RIFIFI, DecomposedDetector, as_pyod

RNG = np.random.default_rng(0)
REGULAR = RNG.normal(size=(300, 1)) + 0.2 * RNG.normal(size=(300, 6))
X = np.vstack([REGULAR, RNG.uniform(-9, 9, (10, 6))])
y = np.repeat([0, 1], [300, 10])
OURS = [getattr(rififi_lib, name) for name in rififi_lib.__all__]
DETECTORS = [each(random_state=0) for each in OURS if hasattr(each, "anomaly_score")]
DETECTORS = [
    each.set_params(detector=RIFIFI(), n_clusters=2) if isinstance(each, DecomposedDetector) else each
    for each in DETECTORS
]
every_detector = pytest.mark.parametrize("detector", DETECTORS, ids=lambda each: type(each).__name__)


@every_detector
def test_scores_and_labels_are_the_detectors_own_with_pyods_signs(detector, capsys):
    frame = pd.DataFrame(X).add_prefix("x")
    model = pickle.loads(pickle.dumps(clone(as_pyod(detector)).fit(frame)))
    own = clone(detector).fit(frame)
    assert not hasattr(detector, "offset_")
    np.testing.assert_array_equal(model.decision_function(frame), own.anomaly_score(frame))
    np.testing.assert_array_equal(model.predict(frame), own.predict(frame) == -1)
    np.testing.assert_array_equal(model.labels_, clone(detector).fit_predict(frame) == -1)
    assert model.labels_[y == 0].mean() < 0.1 < model.labels_[y == 1].mean()
    for method in ("linear", "unify"):
        assert roc_auc_score(y, model.predict_proba(frame, method)[:, 1]) > 0.95
    assert np.all(model.predict_confidence(frame) <= 1)
    evaluate_print("ours", y, model.decision_scores_)
    assert float(re.search(r"ROC:([\d.]+)", capsys.readouterr().out)[1]) > 0.95


@every_detector
@pytest.mark.filterwarnings("ignore:An input array is", "ignore:The number of histogram bins")
def test_pyods_ensembles_rank_the_anomalies_first(detector):
    members = [as_pyod(detector), as_pyod(RIFIFI(random_state=1)), LOF()]
    for ensemble in (LSCP(members, n_bins=3, random_state=0), FeatureBagging(members[0], 3, random_state=0)):
        ensemble.fit(X)
        assert roc_auc_score(y, ensemble.decision_scores_) > 0.95
        assert roc_auc_score(y, ensemble.decision_function(X)) > 0.95


def test_a_grid_search_with_labels_of_0_and_1_picks_the_better_setting():
    grid = {"detector__n_estimators": [1, 100], "detector__max_depth": [1]}
    search = GridSearchCV(as_pyod(RIFIFI(random_state=0)), grid, scoring="roc_auc", cv=StratifiedKFold(3))
    search.fit(X, y)
    assert search.best_params_["detector__n_estimators"] == 100
    assert search.best_score_ > 0.95


def test_what_cannot_be_adapted_is_refused():
    for wrong in (RIFIFI, LOF(), rififi_lib.LeafClustering()):
        with pytest.raises(ValueError, match="takes a detector"):
            as_pyod(wrong)
    with pytest.raises(ValueError, match="one cut-off"):
        as_pyod(DecomposedDetector(combine="minmax")).fit(X)
    with pytest.raises(NotFittedError):
        as_pyod(RIFIFI()).decision_function(X)
