import numpy as np
import pandas as pd
import pytest

from rififi_lib.tables import bounds
from rififi_lib.tables.encoding import learn_encoding

LAYOUTS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "frame": lambda X: pd.DataFrame({f"x{j}": column.copy() for j, column in enumerate(X.T)}, copy=False),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(2, 2), (1301, 3), (1300, 300)])
def test_ranges_and_gaps_are_numpys(layout, shape, monkeypatch):
    monkeypatch.setattr(bounds, "BLOCK_VALUES", 500)
    X = np.random.default_rng(0).normal(size=shape)
    X[1::7, 1], X[:, 0] = np.nan, np.nan
    encoding, _ = learn_encoding(LAYOUTS[layout](X), 2)
    np.testing.assert_array_equal(encoding.low, [0, *np.nanmin(X[:, 1:], axis=0)])
    np.testing.assert_array_equal(encoding.high, [0, *np.nanmax(X[:, 1:], axis=0)])
    np.testing.assert_array_equal(encoding.n_gaps, np.isnan(X).sum(axis=0))


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_a_category_is_measured_from_its_counts(dtype):
    cells = pd.Series(["b", "a", None, " ", "a ", "c"] * 9, dtype=dtype)
    encoding, rows = learn_encoding(cells.to_frame("kind"), 1)
    codes = rows.for_trees(encoding.features).column(0)
    assert encoding.features[0].categories == ("a", "b", "c")
    assert [*encoding.low, *encoding.high, *encoding.n_gaps] == [np.nanmin(codes), np.nanmax(codes), 18]
