"""Forests of plain trees, and the four readings of Algorithm 2."""

import numpy as np
import pytest

from rififi_lib import RIFIFI
from rififi_lib.study.datasets import load
from rififi_lib.study.plain.forest import READINGS, descend, node_boxes, plain_forest, plain_scores
from rififi_lib.study.plain.grower import grow, our_rule

X = load("toy").X


def test_plain_scores_agree_with_the_librarys():
    expected = RIFIFI(1000, range_tolerance=None, random_state=0).fit(X).anomaly_score(X)
    np.testing.assert_allclose(plain_scores(plain_forest(X, our_rule, 0), X), expected, atol=0.07)


def test_each_leafs_box_holds_exactly_the_rows_that_reach_it():
    tree = grow(X, our_rule(X, density_threshold=3), np.random.default_rng(0).random)
    boxes = node_boxes(tree, X).query("kind != 'cut'")
    assert len(boxes) > 10
    for box, (leaf, rows) in zip(boxes.itertuples(), descend(tree, X), strict=True):
        np.testing.assert_array_equal(np.flatnonzero(((box.low <= X) & (box.high > X)).all(axis=1)), rows)
        assert leaf.size == box.size == len(rows)


@pytest.mark.parametrize(
    ("reading", "half_width", "most_rows"),
    [("subsample's range", 1, 5), ("data set's range", 10, 5), ("node's range", 0.1, 5), ("count ≤ η", 1, 0)],
)
def test_each_reading_has_its_margin_and_its_limit(reading, half_width, most_rows):
    everything, subsample, node = (np.array([[0], [high]]) for high in (200, 20, 2))
    rule = READINGS[reading](everything, subsample, 0.1, 0.5)
    assert rule.half_widths(node) == pytest.approx([half_width])
    assert rule.accepts(most_rows, 100)
    assert not rule.accepts(most_rows + 1, 100)
