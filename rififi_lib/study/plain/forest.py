"""Forests of plain-Python trees, and with them the four readings of the RIFIFI paper's Algorithm 2."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.metrics import roc_auc_score

from ..datasets import load, suite
from ..detection.protocol import MOST_SCORED, SUBSAMPLE_ROWS, classic_depth, draw_rows
from ..experiments import experiment
from ..results import Results
from .grower import Cut, Leaf, Rule, grow, our_rule

Tree = Cut | Leaf
Reading = Callable[[np.ndarray, np.ndarray, float, float], Rule]  # from all rows, the subsample, α and η

READINGS: dict[str, Reading] = {
    "subsample's range": lambda X, rows, margin, eta: our_rule(rows, margin, eta),
    "data set's range": lambda X, rows, margin, eta: our_rule(X, margin, eta),
    "node's range": lambda X, rows, margin, eta: our_rule(rows, margin, eta)._replace(
        half_widths=lambda node: margin / 2 * np.ptp(node, axis=0)
    ),
    "count ≤ η": lambda X, rows, margin, eta: our_rule(rows, margin, eta)._replace(
        accepts=lambda crowd, n_rows: crowd <= eta
    ),
}


def plain_forest(
    X: np.ndarray, rule_for: Callable[[np.ndarray], Rule], seed: int, grower: Callable[..., Tree] = grow
) -> list[Tree]:
    """100 trees, each on its own 256 rows and with the rule that `rule_for` makes of them."""
    rng = np.random.default_rng(seed)
    subsamples = [rng.choice(X, min(SUBSAMPLE_ROWS, len(X)), replace=False) for _ in range(100)]
    return [grower(rows, rule_for(rows), rng.random) for rows in subsamples]


def descend(tree: Tree, X: np.ndarray, rows: np.ndarray | None = None) -> Iterator[tuple[Any, np.ndarray]]:
    """Each leaf, with the positions of the rows of `X` that reach it."""
    rows = np.arange(len(X)) if rows is None else rows
    if hasattr(tree, "kind"):  # not isinstance: a student's copy of the grower has a Leaf of its own
        yield tree, rows
    else:
        goes_left = X[rows, tree.column] < tree.value
        yield from descend(tree.left, X, rows[goes_left])
        yield from descend(tree.right, X, rows[~goes_left])


def plain_scores(forest: list[Tree], X: np.ndarray) -> np.ndarray:
    """The mean over trees of 1 − (n − 1)/Ψ."""
    scores = np.zeros(len(X))
    for tree in forest:
        leaves = list(descend(tree, X))
        n_samples = sum(leaf.size for leaf, _ in leaves)
        for leaf, rows in leaves:
            scores[rows] += 1 - (leaf.size - 1) / n_samples
    return scores / len(forest)


class PlainForest(OutlierMixin, BaseEstimator):
    """A forest of plain trees as a scikit-learn detector, so that a rule of your own can join Table 3.

    `rule_for` makes a tree's `Rule` from its subsample. `grower` is `grow`, or your changed copy of it.
    """

    offset_ = -0.9  # minus the paper's cut-off

    def __init__(
        self,
        rule_for: Callable[[np.ndarray], Rule] = our_rule,
        grower: Callable[..., Tree] = grow,
        random_state: int = 0,
    ) -> None:
        self.rule_for = rule_for
        self.grower = grower
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: None = None) -> Self:
        grower = partial(self.grower, depth_left=classic_depth(len(X)))
        self.trees_ = plain_forest(np.asarray(X), self.rule_for, self.random_state, grower)
        return self

    def score_samples(self, X: np.ndarray) -> np.ndarray:
        """Lower for anomalies, as scikit-learn expects."""
        return -plain_scores(self.trees_, np.asarray(X))


def node_boxes(tree: Tree, X: np.ndarray) -> pd.DataFrame:
    """A row for each node, parents first, with the corners of its box in a frame a little wider than `X`."""

    def visit(node: Tree, low: np.ndarray, high: np.ndarray, path: str) -> Iterator[dict[str, Any]]:
        box = {"path": path, "depth": len(path), "low": low, "high": high}
        if hasattr(node, "kind"):
            yield box | node._asdict()
            return
        yield box | {"kind": "cut", "column": node.column, "value": node.value}
        is_cut = np.arange(len(low)) == node.column
        yield from visit(node.left, low, np.where(is_cut, node.value, high), path + "L")
        yield from visit(node.right, np.where(is_cut, node.value, low), high, path + "R")

    border = 0.06 * np.ptp(X, axis=0)
    return pd.DataFrame(visit(tree, X.min(axis=0) - border, X.max(axis=0) + border, ""))


@experiment(
    "10",
    dataset=[*suite("rififi"), "D1", "D2", "D3", "D4"],
    reading=list(READINGS),
    seed=range(5),
    quick=lambda cell: cell["dataset"] in ("wood", "D1") and cell["seed"] == 0,
)
def reading_auc(dataset: str, reading: str, seed: int) -> Results:
    data = load(dataset)
    extremes = np.array([data.X.min(axis=0), data.X.max(axis=0)])  # all that a reading needs of all rows
    model = PlainForest(lambda rows: READINGS[reading](extremes, rows, 0.05, 0.5), random_state=seed)
    forest = model.fit(data.X).trees_
    scored = draw_rows(data.y, seed, MOST_SCORED)
    kinds = [leaf.kind for tree in forest for leaf, _ in descend(tree, extremes) if leaf.size > 1]
    return {
        "auc": roc_auc_score(data.y[scored], plain_scores(forest, data.X[scored])),
        "dense_percent": 100 * kinds.count("dense") / max(len(kinds), 1),
    }
