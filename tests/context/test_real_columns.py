"""Columns as real tables have them, on 2,000 rows with a few plain columns beside."""

import numpy as np
import pandas as pd
import pytest

from rififi_lib import ContextualDetector
from rififi_lib.study.benchmarks.ledger import clean_ledger
from rififi_lib.tables.encoding import ColumnWarning

N_ROWS = 2000
FAULTS = np.arange(5)
MARCH = pd.Timestamp("2024-03-01")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def plain(rng, fault=0):
    """Three Gaussian columns. The first five rows lie `fault` standard deviations out in one of them."""
    table = pd.DataFrame(rng.normal(size=(N_ROWS, 3)), columns=["a", "b", "c"])
    if fault:
        table.loc[FAULTS, "a"] = fault * np.array([1, -1, 1, -1, 1])
    return table


def fit(table, **parameters):
    return ContextualDetector(random_state=0, **parameters).fit(table)


def assert_faults_lead(model, table, among=5):
    assert set(FAULTS) <= set(model.anomaly_score(table).nlargest(among).index)
    assert (model.labels_[FAULTS] == -1).all()
    assert (model.labels_.drop(FAULTS) == -1).mean() <= 0.03


def one_hot(rng):
    shares = 1 / np.arange(1, 21)
    return np.eye(20)[rng.choice(20, N_ROWS, p=shares / shares.sum())]


def triples(rng):
    values = rng.normal(size=(N_ROWS, 4)).repeat(3, axis=1) + 0.2 * rng.normal(size=(N_ROWS, 12))
    values[FAULTS, :3] = [-1.5, 1.5, 1.5]
    return values


def shop_sales(rng):
    shop = rng.integers(90, size=N_ROWS)
    sales = rng.lognormal(7, 0.7, 90)[shop] * rng.normal(1, 0.05, N_ROWS)
    sales[FAULTS] *= 0.2
    return pd.DataFrame({"shop": [f"shop {each}x" for each in shop], "sales": sales})


COLUMNS = {
    "log-normal amounts": lambda rng: np.append(np.full(5, 0.01), rng.lognormal(4, 1.2, N_ROWS - 5)),
    "rainfall": lambda rng: rng.exponential(5, N_ROWS) * (rng.random(N_ROWS) < 0.1),
    "debts": lambda rng: -rng.lognormal(4, 2, N_ROWS),
    "showers": lambda rng: rng.gamma(0.6, 8, N_ROWS) * (rng.random(N_ROWS) < 0.35),
    "correlated triples": triples,
    "a ratio of 1": lambda rng: np.concatenate([np.full(5, 10), rng.normal(1, 0.1, 5), np.ones(N_ROWS - 10)]),
    "shops": shop_sales,
    "postal codes": lambda rng: pd.DataFrame({"zip": rng.choice(rng.integers(1000, 99999, 80), N_ROWS)}),
    "one-hot": one_hot,
}


@pytest.mark.parametrize("name", COLUMNS)
def test_few_other_rows_are_flagged(name, rng):
    table = plain(rng).join(pd.DataFrame(COLUMNS[name](rng)).add_prefix("x "))
    assert (fit(table).labels_.drop(FAULTS) == -1).mean() <= 0.03


@pytest.mark.parametrize(
    "name", ["log-normal amounts", "debts", "rainfall", "showers", "postal codes", "one-hot"]
)
def test_faults_beside_an_awkward_column_lead(name, rng):
    table = plain(rng, fault=8).join(pd.DataFrame(COLUMNS[name](rng)).add_prefix("x "))
    assert_faults_lead(fit(table), table)


@pytest.mark.parametrize("sigma", [1, 2])
def test_a_skewed_column_alone_gets_few_flags_but_a_value_past_its_tail_leads(sigma, rng):
    amounts = rng.lognormal(0, sigma, (N_ROWS, 1))
    assert (fit(amounts).labels_ == -1).mean() < 0.015
    amounts[FAULTS] = 10 * amounts.max()
    table = pd.DataFrame(amounts)
    assert_faults_lead(fit(table), table)


@pytest.mark.parametrize("mean", [1, 3, 10, 30])
def test_a_lone_column_of_counts_gets_few_flags(mean, rng):
    assert (fit(rng.poisson(mean, (N_ROWS, 1))).labels_ == -1).mean() <= 0.03


def test_a_clean_ledger_gets_few_flags():
    assert np.mean([fit(clean_ledger(seed=seed)).labels_ == -1 for seed in range(3)]) < 0.01


@pytest.mark.parametrize(("usual", "changed"), [(230, 0), (0, 0.3), (0.05, 0.051)])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e12])
def test_a_change_in_a_constant_column_is_flagged_and_blamed_in_any_unit(usual, changed, unit, rng):
    table = plain(rng, fault=8).assign(x=usual * unit)
    model = fit(table)
    new = table[:50].assign(x=changed * unit)
    assert model.explain(new).summary["reason"].str.contains("x is").all()
    assert (model.predict(table[5:].astype(np.float32)) == -1).mean() < 0.1


def test_a_constant_count_is_measured_in_ones(rng):
    model = fit(plain(rng).assign(year=2024))
    scores = [model.anomaly_score(plain(rng).assign(year=year)) for year in (2025, 2026, 2042)]
    assert (scores[0] > 1).mean() < 0.05
    assert scores[0].median() < scores[1].median() < scores[2].min()


def test_a_ratio_that_is_nearly_always_1(rng):
    table = plain(rng).assign(ratio=COLUMNS["a ratio of 1"](rng))
    assert_faults_lead(fit(table), table)


def test_a_table_of_mostly_equal_rows(rng):
    table = plain(rng, fault=8)
    table[200:] = 0
    assert_faults_lead(fit(table), table)


@pytest.mark.parametrize("n_levels", [2, 3, 5])
def test_equal_far_rows_among_coarse_ones(n_levels, rng):
    X = np.vstack([rng.integers(n_levels, size=(1000, 2)), np.full((40, 2), 30)])
    for contamination in ("auto", 0.04):
        assert np.flatnonzero(fit(X, contamination=contamination).labels_ == -1).tolist() == [
            *range(1000, 1040)
        ]


@pytest.mark.parametrize("share", [0.02, 0.3])
@pytest.mark.parametrize("code", [-999, 999, np.datetime64("9999-12-31", "s")])
def test_a_code_for_unknown_is_said_once_and_is_then_a_gap(code, share, rng):
    values = rng.integers(20, 70, N_ROWS)
    if isinstance(code, np.datetime64):
        values = np.datetime64("2024-01-01", "s") + values * 86_400
    table = plain(rng, fault=8).assign(x=np.where(rng.random(N_ROWS) < share, code, values))
    with pytest.warns(ColumnWarning, match="unknown") as said:
        model = fit(table)
    assert len(said) == 1
    assert model.n_clusters_ == 1
    assert_faults_lead(model, table)


def test_times_of_day_around_midnight_are_one_group(rng):
    seconds = rng.normal(0, 1800, N_ROWS).round() % 86_400
    seconds[FAULTS] = 12 * 3600
    table = plain(rng).assign(time=pd.to_timedelta(seconds, unit="s"))
    model = fit(table)
    assert model.n_clusters_ == 1
    assert_faults_lead(model, table)
    assert "time is 12:00:00 where that group has 23:1" in model.explain(table[:1]).summary["reason"].item()
    assert model.describe_clusters().at[0, ("time", "high")] < pd.Timedelta(hours=1)


def log(rng, start):
    minutes = 1440 * rng.integers(30, size=N_ROWS) + rng.integers(9 * 60, 17 * 60, N_ROWS)
    return plain(rng).assign(at=pd.Timestamp(start) + pd.to_timedelta(minutes, unit="min"))


def test_the_small_hours_in_a_log_of_office_hours(rng):
    table = log(rng, MARCH)
    table.loc[FAULTS, "at"] = table["at"][FAULTS].dt.normalize() + pd.Timedelta(hours=3)
    model = fit(table)
    assert_faults_lead(model, table, among=20)
    why = model.explain(table[:5])
    assert why.summary["reason"].str.contains("the time of at is 03:00:00 where").all()
    assert (why.weights.idxmax(axis=1) == "at").all()


@pytest.mark.parametrize("month", ["2024-04-01", "2024-09-01"])
def test_a_later_month_gets_as_few_flags_but_2042_is_found(month, rng):
    model = fit(log(rng, MARCH))
    later = log(rng, month)
    assert (model.predict(later) == -1).mean() <= (model.labels_ == -1).mean() + 0.003
    later.loc[FAULTS, "at"] += pd.DateOffset(years=18)
    assert model.explain(later[:5]).summary["reason"].str.contains("at is 2042-.* out of range").all()


def test_a_trend_does_not_make_later_rows_anomalous(rng):
    def year(start):
        days = rng.integers(365, size=N_ROWS)
        return plain(rng).assign(day=pd.Timestamp(start) + pd.to_timedelta(days, "D"), season=days / 30)

    assert (fit(year("2023-01-01")).predict(year("2024-01-01")) == -1).mean() < 0.01


@pytest.mark.filterwarnings("ignore::rififi_lib.tables.encoding.ColumnWarning")
@pytest.mark.parametrize(("n_odd", "flagged"), [(5, True), (80, False)])
def test_a_cell_that_is_no_number_is_flagged_unless_such_cells_are_common(n_odd, flagged, rng):
    table = plain(rng).assign(rain=rng.random(N_ROWS).round(2).astype(str))
    table.loc[: n_odd - 1, "rain"] = "trace"
    reasons = fit(table).explain(table[:n_odd]).summary["reason"]
    assert reasons.str.contains("rain is 'trace', not a number").mean() == flagged
