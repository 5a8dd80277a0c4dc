"""The measurements behind Tables 7 to 10, on data whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from rififi_lib.study.datasets import load
from rififi_lib.study.scorecard.claim import Finding
from rififi_lib.study.stand_ins import measure_leaves, partitions, published_forest
from rififi_lib.study.stand_ins.statements import by_draw
from rififi_lib.study.stand_ins.variants import draws_that_hold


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


@pytest.mark.parametrize(
    ("first", "looser", "verdict"),
    [
        (3, 4, "same direction"),
        (3, 2, "depends on the stand-in"),
        (2, 3, "depends on the stand-in"),
        (2, 0, "opposite"),
    ],
)
def test_a_verdict_needs_most_draws_of_every_stand_in(first, looser, verdict):
    n_holding = {"D5": first, "D5/tighter": first, "D5/looser": looser}
    rows = [(name, 1, seed, seed < n) for name, n in n_holding.items() for seed in range(4)]
    rows += [("D5", 0, seed, False) for seed in range(4)]  # the draw that tables show does not count
    runs = pd.DataFrame(rows, columns=["dataset", "redrawn", "seed", "holds"])
    shares = draws_that_hold(lambda each: {"it holds": by_draw(each, "holds")}, runs)
    assert shares.iloc[0].to_dict() == {
        "as first drawn": first / 4,
        "tighter": first / 4,
        "looser": looser / 4,
    }
    assert Finding.on_stand_ins("", "", shares).verdict == verdict


def test_a_variant_changes_its_one_factor():
    first, looser, farther = (load(name) for name in ("D1", "D1/looser", "D1/farther anomalies"))
    np.testing.assert_allclose(looser.X[:250], 2 * first.X[:250])
    np.testing.assert_array_equal(farther.X[:500], first.X[:500])
    assert cdist(farther.X[500:], first.X[:500]).min() > cdist(first.X[500:], first.X[:500]).min()
