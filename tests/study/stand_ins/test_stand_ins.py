"""The measurements behind Tables 7 to 10, on data whose answers are known."""

import numpy as np
import pandas as pd
import pytest

from rififi_lib.study.datasets import load
from rififi_lib.study.stand_ins import measure_leaves, partitions, published_forest
from rififi_lib.study.stand_ins.statements import by_draw, directions


def test_leaves_are_measured_without_the_isolated_rows():
    pairs = np.repeat([-0.1, 0.1, 99.7, 100.3], 2)  # two clusters, each narrower than a margin
    found = measure_leaves(np.append(pairs, 200)[:, None], seed=0, density_threshold=0)
    expected = {"size": 4, "deepest": 2, "depth_limit": 0, "within": 0.2, "between": 100}
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert 1.5 < found["depth"] < 2


def test_classic_leaves_of_several_rows_all_stop_at_the_depth_limit():
    found = measure_leaves(load("D1").X, seed=0, density_threshold=np.inf, max_depth=5)
    assert (found["depth"], found["depth_limit"]) == (5, 100)


def test_both_partitions_set_the_same_rows_aside():
    found = partitions(load("D3"), published_forest(0))
    np.testing.assert_array_equal(found["euclidean"] < 0, found["inseparability"] < 0)
    assert set(found["euclidean"]) == set(found["inseparability"]) == {-1, 0, 1, 2}


def test_a_verdict_needs_most_of_the_redrawn_data():
    gains = {("D1", 0): [-1] * 4, ("D1", 1): [1, 1, 1, -1], ("D2", 0): [1] * 4, ("D2", 1): [1, 1, -1, -1]}
    rows = [(*key, seed, gain) for key, own in gains.items() for seed, gain in enumerate(own)]
    runs = pd.DataFrame(rows, columns=["dataset", "redrawn", "seed", "gain"])
    table = directions({"gains": by_draw(runs, "gain") > 0})
    assert table.to_numpy().tolist() == [["3 of 4", "same direction"], ["2 of 4", "opposite"]]
