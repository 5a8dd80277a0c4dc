import numpy as np
import pandas as pd
import pytest
from pyod.models.hbos import HBOS
from scipy import stats

from rififi_lib import RIFIFI
from rififi_lib.study.comparison import Comparison, compare
from rififi_lib.study.plain.forest import PlainForest
from rififi_lib.study.plain.grower import our_rule


def runs_of(**aucs):
    table = pd.DataFrame(aucs).rename(index="set {}".format).rename_axis("dataset")
    return table.melt(var_name="method", value_name="auc", ignore_index=False).dropna().reset_index()


def test_ranks_and_tests_are_those_of_the_textbook():
    low = np.linspace(0.5, 0.7, 10)
    gains = np.arange(1, 11) / 100
    result = Comparison(runs_of(low=low, high=low + gains, mixed=low + gains / 2 * np.tile([1, -1], 5)))
    assert result.ranks.to_dict() == {"high": 1, "low": 2.5, "mixed": 2.5}
    assert result.friedman_p == pytest.approx(stats.chi2.sf(15, df=2))
    assert result.pairwise_p.at["low", "high"] == pytest.approx(3 * 2 / 2**10)  # Holm, over three pairs
    assert result.pairwise_p.at["low", "mixed"] > 0.5
    bars = [line.get_xdata() for line in result.plot().lines if line.get_linewidth() == 3]
    np.testing.assert_array_equal(bars, [[2.5, 2.5]])


def test_equal_methods_are_not_told_apart():
    result = Comparison(runs_of(a=[0.5, 0.6, 0.7], b=[0.5, 0.6, 0.7], c=[0.6, 0.7, 0.8]))
    assert result.pairwise_p.at["a", "b"] == 1
    assert result.pairwise_p.notna().all(axis=None)


def test_a_data_set_that_lacks_a_method_is_shown_but_not_ranked(capsys):
    result = Comparison(runs_of(a=[0.9, 0.9, 0.1], b=[0.5, 0.6, np.nan]))
    assert result.table["a"].tolist() == ["0.900", "0.900", "0.100", "1.00"]
    assert "set 2" in capsys.readouterr().out
    with pytest.raises(ValueError, match="two data sets"):
        Comparison(runs_of(a=[0.9, 0.9], b=[0.5, np.nan]))


def test_one_call_sets_any_detector_beside_table_3(tmp_path, monkeypatch):
    monkeypatch.setenv("RIFIFI_DATA", str(tmp_path))
    result = compare({"HBOS": HBOS(), "again": RIFIFI(range_tolerance=None)}, seeds=range(2))
    assert list(result.table) == ["IF", "RIFIFI", "EIF", "SCiForest", "FCF", "HBOS", "again"]
    assert len(result.table) == 6 + 1
    assert result.table.at["pima", "again"] == result.table.at["pima", "RIFIFI"]
    assert result.runs.query("method == 'HBOS' and dataset == 'breast'")["auc"].min() > 0.9
    result.save(tmp_path / "out")
    assert "mean rank" in (tmp_path / "out" / "table.tex").read_text()
    assert (tmp_path / "out" / "diagram.pdf").exists()


def test_a_students_rule_reaches_table_3():
    def never_cut(subsample):
        return our_rule(subsample)._replace(accepts=lambda crowd, n_rows: False)

    forests = {"plain": PlainForest(), "never": PlainForest(never_cut)}
    runs = compare(forests, ["RIFIFI"], ["hbk", "wood"], seeds=[0]).runs
    assert runs.query("dataset == 'hbk'")["auc"].tolist() == [1, 1, 0.5]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"detectors": {"IF": HBOS()}}, "are taken"),
        ({"detectors": {"mine": HBOS}}, "must be an instance"),
        ({"datasets": ["pimma", "wood"]}, "Unknown data set"),
        ({"against": ["LOFF"]}, "Unknown detectors"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        compare(**arguments)
