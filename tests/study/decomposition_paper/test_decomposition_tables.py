"""The second paper's measures and tables."""

import numpy as np
import pandas as pd
import pytest
from pyod.models.knn import KNN
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from rififi_lib.study import decomposition_paper as paper
from rififi_lib.study.datasets import load


def runs_of(dataset, method, measure, by_k):
    rows = [(dataset, method, k, seed, x) for k, values in by_k.items() for seed, x in enumerate(values)]
    return pd.DataFrame(rows, columns=["dataset", "method", "n_clusters", "seed", measure])


def test_the_measures_are_scikit_learns_in_percent():
    data = load("ecoli")
    row = paper.measure(data, "kNN", 1, seed=0)
    bare = KNN().fit(data.X)
    assert row["auc"] == pytest.approx(100 * roc_auc_score(data.y, bare.decision_scores_))
    assert row["precision"] == pytest.approx(100 * precision_score(data.y, bare.predict(data.X)))
    assert row["recall"] == pytest.approx(100 * recall_score(data.y, bare.predict(data.X)))
    assert row["crowding"] == pytest.approx(100 * data.y.mean())


def test_each_cell_is_judged_against_its_own_published_value():
    runs = runs_of("letter", "IForest", "auc", {1: [63, 63], 2: [60, 76], 3: [70, 72]})
    cells = paper.with_published(paper.beside_published(runs, "auc")).loc["letter"]
    assert cells.tolist() == ["63.0 ± 0.0 (61.8)", "68.0 ± 11.3 (75.0) ?", "71.0 ± 1.4 (81.4) †"]


def test_a_table_whose_runs_were_all_left_out_is_empty():
    assert paper.with_published(paper.beside_published(runs_of("letter", "IForest", "auc", {}), "auc")).empty


def test_the_best_k_never_falls_back_on_no_decomposition():
    runs = runs_of("letter", "kNN", "true_positives", {1: [60], 2: [40, 42], 3: [50, 52], 4: [9], 5: [19]})
    gain = paper.gains(runs, "true_positives").loc["letter"]
    assert gain[["without", "K = 2", "mean over K", "best K"]].tolist() == [60, -19, -30, -9]
    row = paper.beside_table5(runs).loc[("letter", "kNN", "after")]
    assert row.tolist() == [3, 51, 57, "reproduced"]


def test_the_stored_roc_curves_have_the_stored_areas():
    curves = paper.decomposed_roc.stored()
    runs = paper.detector_runs(curves["dataset"].unique(), range(1), curves["method"].unique())
    cell = ["dataset", "method", "n_clusters"]
    for key, curve in curves.groupby(cell):
        auc = runs.set_index(cell).at[key, "auc"]
        assert 100 * np.trapezoid(curve["tpr"], curve["fpr"]) == pytest.approx(auc, abs=0.5)
