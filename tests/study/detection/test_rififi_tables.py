"""Tables 2 and 5 beside the published."""

import pandas as pd
import pytest

from rififi_lib.study.detection import beside_table5
from rififi_lib.study.scorecard.side_by_side import beside_table2


def test_sizes_show_the_published_one_only_where_it_is_another():
    sizes = [("wood", 6, 20, 4), ("hbk", 4, 80, 14), ("pima", 8, 1000, 268), ("mine", 2, 9, 1)]
    table = beside_table2(
        pd.DataFrame(sizes, columns=["dataset", "n_features", "n_rows", "n_anomalies"]), "rififi"
    )
    assert table["rows"].tolist() == ["20", "80 (75)", "1,000 (768)", "9"]
    assert table["verdict"].tolist() == ["reproduced", "reproduced", "differs", "not published"]


def test_extremes_are_taken_over_settings_and_over_runs():
    aucs = {0.025: [0.5, 0.7], 0.05: [0.8, 1.0]}
    rows = [("wood", margin, 0.5, seed, auc) for margin, own in aucs.items() for seed, auc in enumerate(own)]
    table = beside_table5(
        pd.DataFrame(rows, columns=["dataset", "margin", "density_threshold", "seed", "auc"])
    )
    assert table["over settings"].tolist() == pytest.approx([0.6, 0.75, 0.9])
    assert table["over runs"].tolist() == pytest.approx([0.5, 0.75, 1.0])
    assert table["verdict"].tolist() == ["differs", "differs", "inconclusive"]
