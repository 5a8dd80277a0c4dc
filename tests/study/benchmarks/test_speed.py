import pandas as pd
import pytest

from rififi_lib.study.benchmarks.speed import ratios, timing


def runs(n_rows, n_columns, **seconds):
    case = {"operation": "RIFIFI.anomaly_score", "workload": "cover", "rows": n_rows, "columns": n_columns}
    return pd.DataFrame([case | {"method": method, "seconds": each} for method, each in seconds.items()])


def test_the_ratio_is_to_the_fastest_peer_and_never_to_our_own_variants():
    [case] = ratios.beside_peers(runs(10, 2, ours=1, frame=2, isotree=9, coniferest=6)).to_dict("records")
    assert (case["fastest peer"], case["speed-up"]) == ("coniferest", 6)


@pytest.mark.parametrize(("n_rows", "n_columns", "missed"), [(10**5, 10, 1), (10**5, 30, 0), (10**4, 10, 0)])
def test_a_goal_must_be_met_with_avx2_too(n_rows, n_columns, missed):
    times = ratios.beside_peers(runs(n_rows, n_columns, ours=1, AVX2=2, isotree=30))
    assert len(ratios.misses(times)) == missed


def test_outdated_timings_leave_empty_tables():
    times = ratios.beside_peers(timing.speed.stored().iloc[:0])
    assert ratios.summary(ratios.on_real_tables(times)).empty
    assert ratios.misses(times).empty
