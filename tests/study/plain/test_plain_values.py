import numpy as np
import pandas as pd
import pytest

from rififi_lib import ValueChecker
from rififi_lib.study.plain.values import market_sales, value_scores
from rififi_lib.values.regression import _misses


@pytest.mark.parametrize(("n_rows", "seed"), [(150, 0), (600, 1), (3000, 2)])
@pytest.mark.parametrize("has_groups", [True, False])
def test_the_fast_code_gives_the_plain_scores(n_rows, seed, has_groups):
    sales = market_sales(n_rows, seed)
    numbers = sales.drop(columns="fruit")
    groups = pd.get_dummies(sales["fruit"]).to_numpy() if has_groups else np.empty((n_rows, 0))
    plain = value_scores(numbers.to_numpy(), groups)
    table = sales if has_groups else numbers
    checker = ValueChecker().fit(table)
    fast = checker.value_scores(table)[numbers.columns].to_numpy()
    is_regular = checker.predict(table) == 1  # blame moves scores within the other rows
    np.testing.assert_allclose(fast[is_regular], plain[is_regular], atol=1e-3)
    np.testing.assert_allclose(fast.max(axis=1), plain.max(axis=1), atol=1e-3)


def test_a_row_with_gaps_is_judged_by_a_model_without_those_columns():
    rng = np.random.default_rng(0)
    covariance = np.cov(rng.normal(size=(6, 9)))
    values = rng.normal(size=(6, 50))
    gaps = rng.random(values.shape) < 0.4
    precision = np.linalg.inv(covariance)
    misses, added = _misses(np.stack([precision] * 3), np.stack([values] * 3), np.stack([gaps] * 3))
    for column, row in np.ndindex(values.shape):
        others = np.flatnonzero(~gaps[:, row] & (np.arange(6) != column))
        weights = np.linalg.solve(covariance[np.ix_(others, others)], covariance[others, column])
        assert misses[0, column, row] == pytest.approx(values[column, row] - weights @ values[others, row])
        if not gaps[column, row]:
            variance = covariance[column, column] - weights @ covariance[others, column]
            assert 1 / precision[column, column] + added[0, column, row] == pytest.approx(variance)
