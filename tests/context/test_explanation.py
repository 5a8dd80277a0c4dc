import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from rififi_lib import ContextualDetector
from rififi_lib.context.group_profiles import tail_shares
from rififi_lib.study.benchmarks.detection import OURS, explanation_precision, planted_repair, top_precision
from rififi_lib.study.benchmarks.planted import planted_mixed
from rififi_lib.study.datasets import load


def fit(X, seed=0):
    return ContextualDetector(random_state=seed).fit(X)


@pytest.mark.parametrize("seed", range(5))
def test_figure_1_has_two_global_and_two_local_anomalies(seed):
    table = pd.DataFrame(load("toy", seed).X, columns=["f1", "f2"])
    model = fit(table, seed)
    why = model.explain(table.tail(4).set_axis(["x1", "x2", "x3", "x4"]))
    circles, squares = model.labels_[:60].mode().item(), model.labels_[60:120].mode().item()
    assert why.summary["kind"].tolist() == ["global", "global", "local", "local"]
    assert why.summary.loc[["x3", "x4"], "cluster"].tolist() == [circles, squares]
    assert why.ranges.loc[["x3", "x4"], "column"].tolist() == ["f1", "f2"]
    low, high = model.describe_clusters().loc[circles, "f1"]
    expected = f"[f1 low, f2 high], but f1 is 4.4 where that group has {low:.3g} to {high:.3g}."
    assert why.summary.at["x3", "reason"] == f"Like group {circles} {expected}"


@pytest.mark.parametrize("dataset", ["gaussian 10x3", "correlated 20x4", "non-gaussian 8x8"])
def test_planted_values_are_blamed_and_can_be_repaired(dataset):
    assert explanation_precision(dataset=dataset, method=OURS, seed=0)[0]["precision"] >= 0.9
    assert planted_repair(dataset=dataset, seed=0)[0]["repaired"] >= 0.9


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        ("rare category", r"site is '\w+', a rare category \(0\.\d+% of rows\)"),
        ("wrong category", r"model is '\w+', a category wrong for its group"),
        ("date out of range", r"installed is 202[12]-\d\d-\d\d, a date out of range \(that group has 2024"),
        ("gap", "heat is missing, a gap in an otherwise complete column"),
    ],
)
def test_mixed_causes_are_named_and_blamed(cause, words):
    table, y, _, blamed = planted_mixed(cause)
    why = fit(table).explain(table[y == 1])
    # Two of the machines differ in one number only. Between that number and the model, the number is blamed.
    least = 0.8 if cause == "wrong category" else 1
    assert why.summary["reason"].str.contains(words).mean() >= least
    assert top_precision(why.weights.to_numpy(), blamed[y == 1]) >= least


def test_an_unseen_category_is_named_and_drawn_as_text():
    table = planted_mixed("gap").X.rename(columns={"site": "$site^$"})[20:]
    why = fit(table).explain(table[:1].assign(**{"$site^$": "$x^{$"}))
    assert "$site^$ is '$x^{$', an unseen category" in why.summary["reason"].item()
    assert why.ranges["value"].tolist() == ["$x^{$"]
    ax = why.plot(20)
    ax.figure.canvas.draw()
    assert ax.get_yticklabels()[0].get_text() == "$site^$ = '$x^{$'"
    plt.close(ax.figure)
    with pytest.raises(KeyError, match="exactly one"):
        why.plot(0)


def test_a_row_off_the_diagonal_is_set_against_similar_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 1)) + 0.05 * rng.normal(size=(2000, 2))
    why = fit(X).explain([[1, -1]])
    assert "where similar rows have" in why.summary["reason"].item()
    assert not why.ranges["value"].between(why.ranges["low"], why.ranges["high"]).any()


def test_a_narrow_range_of_large_numbers_keeps_its_digits():
    X = np.random.default_rng(0).normal(size=(500, 2)) * [0.001, 1] + [52, 0]
    assert "x0 is 52.02 where that group has 51.998" in fit(X).explain([[52.02, 0]]).summary["reason"].item()


def test_a_row_is_explained_alike_alone_and_in_a_batch():
    table = planted_mixed("rare category").X
    model = fit(table)
    together = model.explain(table[::-1])
    for row in [0, 7, *np.flatnonzero(model.labels_ == -1)[-2:], 2999]:
        alone = model.explain(table.loc[[row]])
        pd.testing.assert_frame_equal(alone.summary, together.summary.loc[[row]])
        pd.testing.assert_frame_equal(alone.weights, together.weights.loc[[row]])


def test_tail_shares_add_up_all_that_is_as_rare():
    assert tail_shares(np.array([90, 4, 4, 1, 1, 0])).tolist() == [1, 0.1, 0.1, 0.02, 0.02, 0.02]


def fleet():
    rng = np.random.default_rng(0)
    kind = rng.integers(3, size=1500)
    weight = np.take([1500, 4000, 9000], kind) * rng.normal(1, 0.04, 1500)
    return pd.DataFrame(
        {
            "vehicle": np.take(["car", "van", "truck"], kind),
            "weight_kg": weight,
            "age": rng.normal(9, 2, 1500),
        }
    )


def test_a_group_is_described_by_what_sets_it_apart():
    assert set(fit(fleet()).describe_clusters()["description"]) == {
        "vehicle is car (100%), weight_kg low",
        "vehicle is van (100%), weight_kg mid-range",
        "vehicle is truck (100%), weight_kg high",
    }


@pytest.mark.parametrize("weight", [900, 1500, 4000, 90_000])
def test_a_common_category_is_not_called_wrong_for_another_columns_fault(weight):
    truck = pd.DataFrame({"vehicle": ["truck"], "weight_kg": weight, "age": 9})
    why = fit(fleet()).explain(truck)
    assert (
        f"[vehicle is truck (100%), weight_kg high], but weight_kg is {weight} "
        in why.summary.at[0, "reason"]
    )
    assert why.ranges["column"].tolist() == ["weight_kg"]


def drawn(why, row):
    ax = why.plot(row)
    plt.close(ax.figure)
    return [label.get_text() for label in ax.get_yticklabels()], [line.get_xdata() for line in ax.lines]


def test_explanations_outlive_a_refit_an_edit_and_pickling():
    model = fit(fleet())
    table = fleet()[:3].assign(vehicle="bus")
    expected = model.explain(table.copy())
    why = model.explain(table)
    table.iloc[0] = "boat", 1.0, 1.0
    model.fit(np.random.default_rng(0).normal(size=(50, 2000)))
    for each in (why, pickle.loads(pickle.dumps(why))):
        np.testing.assert_equal(drawn(each, 0), drawn(expected, 0))
        pd.testing.assert_frame_equal(each.ranges, expected.ranges)
        pd.testing.assert_frame_equal(each.summary, expected.summary)


def test_explanations_of_an_array_outlive_its_edit():
    X = load("toy").X.copy()
    why = fit(X).explain(X)
    expected = drawn(why, 123)
    X[:] = 0
    np.testing.assert_equal(drawn(why, 123), expected)
