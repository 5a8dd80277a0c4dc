import numpy as np
import pandas as pd
import pytest

from rififi_lib.study.benchmarks.value_ablation import WHOLE, value_ablation
from rififi_lib.study.benchmarks.value_peers import Answer
from rififi_lib.study.benchmarks.values import finding_quality, quality

ERRORS = pd.DataFrame({"row": [0, 1, 1, 2, 3], "column": list("aabab"), "truth": [1.0, 2.0, 3.0, 4.0, 5.0]})


def test_blame_counts_flagged_spoiled_rows_once():
    scores = np.array([9, 8, 7, 1, 6, 0.0])
    found = quality(Answer(scores, scores > 5, np.array(list("abbbaa"))), ERRORS)
    assert found == pytest.approx({"ap": (3 + 4 / 5) / 4, "f1": 0.75, "false_flags": 0.5, "blame": 2 / 3})


def test_a_wrong_column_is_a_miss_of_the_range():
    suspects = pd.DataFrame({"row": [0, 1, 2, 3], "column": list("aabb"), "low": 0.0, "high": 4.5})
    assert finding_quality(suspects, ERRORS) == pytest.approx({"in_range": 1 / 3, "bystanders": 1 / 4})


def test_the_ablation_takes_a_rule_out_and_puts_it_back():
    def ap(without):
        return value_ablation(table="delivered too early", method=without, seed=0)[0]["ap"]

    assert ap("the order of dates") < 0.5 < ap(WHOLE)
