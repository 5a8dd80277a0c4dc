import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rififi_lib import RIFIFI

X = np.random.default_rng(0).normal(size=(200, 3))


def test_published_score_follows_from_the_table_of_leaves():
    forest = RIFIFI(10, range_tolerance=None, random_state=0).fit(X)
    sizes = forest.leaves().set_index(["tree", "leaf"])["size"]
    n = np.array([sizes[tree][leaves] for tree, leaves in enumerate(forest.apply(X).T)])
    assert forest.max_samples_ == 200
    assert (sizes.groupby("tree").sum() == 200).all()
    np.testing.assert_allclose(forest.anomaly_score(X), np.mean(1 - (n - 1) / 200, axis=0))


def test_scikit_learns_methods_follow_from_the_score():
    forest = RIFIFI(random_state=0).fit(X)
    scores = forest.anomaly_score(X)
    np.testing.assert_array_equal(forest.score_samples(X), -scores)
    np.testing.assert_array_equal(forest.decision_function(X), -scores - forest.offset_)
    np.testing.assert_array_equal(forest.predict(X) == -1, forest.decision_function(X) < 0)
    np.testing.assert_array_equal(
        make_pipeline(StandardScaler(), forest).fit_predict(X), forest.fit_predict(X)
    )


def test_a_row_is_far_just_beyond_the_tolerance_and_never_without_one():
    line, new = np.linspace(0, 1, 200)[:, None], [[1.24], [1.26], [-0.24], [-0.26], [1e9]]
    scores = RIFIFI(random_state=0).fit(line).anomaly_score(new)
    assert (scores == 1).tolist() == [False, True, False, True, True]
    assert (RIFIFI(range_tolerance=None, random_state=0).fit(line).anomaly_score(new) < 1).all()


def test_a_wide_margin_keeps_its_column_uncut():
    two_lines = np.column_stack([np.arange(200) % 2] * 2) + 0.1 * X[:, :2]
    trees = RIFIFI(margin=[1, 0.05], density_threshold=0, random_state=0).fit(two_lines).trees_
    assert set(trees.column[trees.kind == 0]) == {1}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_estimators", 0),
        ("n_estimators", 10**6),
        ("max_samples", 0.5),
        ("margin", 0),
        ("margin", np.nan),
        ("margin", "wide"),
        ("margin", [0.1, 0.1]),
        ("density_threshold", -1),
        ("density_threshold", np.nan),
        ("max_depth", None),
        ("range_tolerance", -0.1),
        ("contamination", 0.7),
        ("contamination", "automatic"),
        ("n_jobs", 0),
        ("n_jobs", "two"),
    ],
)
def test_a_parameter_out_of_range_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        RIFIFI(**{name: value}).fit(X)


def test_a_failed_refit_does_not_leave_old_trees_on_new_columns():
    forest = RIFIFI(margin=[0.05] * 3).fit(X)
    with pytest.raises(ValueError, match="margin"):
        forest.fit(X[:, :2])
    with pytest.raises(NotFittedError):
        forest.predict(X[:, :2])
