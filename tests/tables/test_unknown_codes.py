import numpy as np
import pytest

from rififi_lib.tables.encoding import ColumnWarning
from rififi_lib.tables.features import Feature
from rififi_lib.tables.unknown_codes import learn_unknown_codes

RNG = np.random.default_rng(0)
AGES = RNG.integers(18, 90, 2000).astype(float)
AMOUNTS = RNG.lognormal(5, 1.5, 2000)
DATES = 1.7e9 + 86_400.0 * RNG.integers(300, size=2000)
LAST_DAY = 253_402_214_400.0


def with_code(column, code, share):
    return np.where(np.arange(len(column)) < share * len(column), code, column)


def codes_in(column, kind="number"):
    return learn_unknown_codes(column[:, None], [Feature("x", kind)]).values.tolist()


@pytest.mark.parametrize("share", [0.02, 0.3])
@pytest.mark.parametrize(
    ("column", "code", "kind"),
    [
        (AGES, 999, "number"),
        (AGES, -1, "number"),
        (AGES * 1e-9, 999 * 1e-9, "number"),
        (AGES, -99.9, "number"),
        (AGES % 5, 9, "number"),
        (AMOUNTS, -999, "number"),
        (AMOUNTS, 9_999_998, "number"),
        (DATES, LAST_DAY, "datetime"),
        (DATES, 0, "datetime"),
    ],
)
def test_a_code_is_found(column, code, kind, share):
    assert codes_in(with_code(column, code, share), kind) == [code]


@pytest.mark.parametrize(
    "column",
    [
        with_code(AMOUNTS, 999, 0.1),  # a price
        with_code(AMOUNTS, 0, 0.9),  # dry days
        with_code(AGES, 500, 0.04),  # equal far rows
        with_code(AGES, 999, 0.004),  # a few errors
        with_code(AGES, -0.099098, 0.1),
        with_code(AGES, -999, 0.97),
        AGES % 3 - 1,
        AGES % 30 - 1,
        with_code(np.zeros(2000), 99, 0.3),
        np.full(2000, np.nan),
        np.array([999.0]),
    ],
)
def test_other_values_are_no_codes(column):
    assert codes_in(column) == []


def test_several_codes_are_hidden_and_named_despite_a_farther_error():
    ages = with_code(with_code(AGES, 999, 0.1), 998, 0.05)
    ages[-1] = 1e6
    table = np.column_stack([np.full(2000, 999.0), ages])
    features = [Feature("price"), Feature("age")]
    codes = learn_unknown_codes(table, features)
    assert np.isnan(codes.hide(table)).sum(axis=0).tolist() == [0, 200]
    assert not np.isnan(table).any()
    with pytest.warns(ColumnWarning, match="'age': 998 stands for unknown in 5% .* 999 stands"):
        codes.warn(features)
