import pytest

from rififi_lib.study.causes.equal_values import equal_values_auc
from rififi_lib.study.detection import baseline_auc


def test_drawing_again_is_scikit_learns_forest():
    ours = equal_values_auc.stored(rows="all").query("treatment == 'draw again'")
    theirs = baseline_auc.stored(method="IF", dataset=ours["dataset"].unique())
    gaps = ours.groupby("dataset")["auc"].mean() - theirs.groupby("dataset")["auc"].mean()
    assert gaps.abs().mean() < 0.01


def test_the_treatments_agree_where_no_values_are_equal():
    aucs = [row["auc"] for row in equal_values_auc(dataset="D1", rows="all", seed=0)]
    assert aucs == pytest.approx([aucs[0]] * 4)
