import numpy as np
import pytest
from pyod.models.cof import COF
from pyod.models.copod import COPOD
from pyod.models.ecod import ECOD
from pyod.models.iforest import IForest
from pyod.models.knn import KNN
from pyod.models.lof import LOF
from pyod.models.pca import PCA
from sklearn.base import BaseEstimator, clone
from sklearn.covariance import EllipticEnvelope
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM

from rififi_lib import RIFIFI
from rififi_lib.detectors.fitted import FittedDetector, seeded_copy

X = np.vstack([np.random.default_rng(0).normal(size=(120, 3)), [[9, 9, 9]]])
PYOD = [IForest(10), KNN(), LOF(), PCA()]
SKLEARN = [IsolationForest(n_estimators=10), EllipticEnvelope(), OneClassSVM(nu=0.3, gamma=0.05), RIFIFI()]


@pytest.mark.parametrize("detector", PYOD, ids=lambda detector: type(detector).__name__)
def test_scores_pass_the_cutoff_for_what_a_pyod_detector_flags(detector):
    fitted, new = FittedDetector(seeded_copy(detector, 0), X), 1.5 * X
    assert np.array_equal(fitted.training_scores > fitted.cutoff, fitted.detector.labels_ == 1)
    assert np.array_equal(fitted.score(new) > fitted.cutoff, fitted.detector.predict(new) == 1)
    assert fitted.scores_rows_alone


@pytest.mark.parametrize("detector", SKLEARN, ids=lambda detector: type(detector).__name__)
def test_scores_pass_the_cutoff_for_what_a_scikit_learn_detector_flags(detector):
    fitted = FittedDetector(seeded_copy(detector, 0), X)
    assert np.array_equal(fitted.training_scores > fitted.cutoff, fitted.detector.predict(X) == -1)
    assert fitted.training_scores[-1] == fitted.training_scores.max() > fitted.cutoff
    assert fitted.scores_rows_alone


@pytest.mark.parametrize("novelty", [False, True])
def test_a_training_row_is_not_its_own_neighbour(novelty):
    scores = FittedDetector(LocalOutlierFactor(novelty=novelty), X).training_scores
    np.testing.assert_allclose(scores, LOF().fit(X).decision_scores_)


@pytest.mark.parametrize("detector", [KNN(), LocalOutlierFactor(novelty=True)], ids=["pyod", "sklearn"])
def test_a_pipeline_follows_the_convention_of_its_last_step(detector):
    scaler = StandardScaler().fit(X)
    piped = FittedDetector(make_pipeline(StandardScaler(), clone(detector)), X)
    bare = FittedDetector(clone(detector), scaler.transform(X))
    assert np.array_equal(piped.training_scores, bare.training_scores)
    assert np.array_equal(piped.score(X + 1), bare.score(scaler.transform(X + 1)))


@pytest.mark.parametrize(
    "detector", [COF(), COPOD(), ECOD(), LocalOutlierFactor()], ids=lambda each: type(each).__name__
)
def test_detectors_that_need_the_batch_are_found_out(detector):
    assert not FittedDetector(detector, X).scores_rows_alone


def test_copod_is_found_out_even_where_one_row_barely_moves_a_rank():
    assert not FittedDetector(COPOD(), np.random.default_rng(0).normal(size=(200_000, 1))).scores_rows_alone


class TopThree(BaseEstimator):
    """A cut-off rule like PyThresh's, whose `thresh_` is not on the scores' scale."""

    def fit(self, scores):
        self.labels_, self.thresh_ = (scores >= np.sort(scores)[-3]).astype(int), 1e-3


def test_labels_outrank_a_threshold_on_another_scale():
    fitted = FittedDetector(KNN(contamination=TopThree()), X)
    assert (fitted.training_scores > fitted.cutoff).sum() == 3


def test_the_seed_reaches_nested_estimators_and_none_keeps_their_own():
    pipeline = make_pipeline(StandardScaler(), IForest(random_state=7))
    assert seeded_copy(pipeline, 3)[-1].random_state == 3
    assert seeded_copy(pipeline, None)[-1].random_state == 7
    assert pipeline[-1].random_state == 7
