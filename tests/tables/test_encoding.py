import datetime as dt
import subprocess
import sys
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from rififi_lib import RIFIFI
from rififi_lib.tables import frames
from rififi_lib.tables.encoding import ColumnWarning, learn_encoding

pytestmark = pytest.mark.filterwarnings("error")
N = 1500


def features_of(X):
    encoding, rows = learn_encoding(X, 1)
    return encoding, rows.block(0, len(rows))


def scores(X, new=None):
    return np.asarray(RIFIFI(random_state=0).fit(X).anomaly_score(X if new is None else new))


@pytest.fixture(params=["whole", "in blocks"])
def conversion(request, monkeypatch):
    if request.param == "in blocks":
        monkeypatch.setattr(frames, "FEW_ROWS", 0)


@pytest.fixture
def mixed():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "size": np.where(rng.random(N) < 0.1, np.nan, rng.normal(size=N)),
            "count": rng.integers(50, size=N),
            "site": rng.choice(["north", "south", "east", None], N),
            "open": rng.random(N) < 0.5,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=N), "D"),
            "wait": pd.to_timedelta(rng.integers(900, size=N), "s"),
        }
    )


FORMS = {
    "nullable": lambda X: X.convert_dtypes(),
    "arrow": lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
    "object": lambda X: X.astype(object),
    "categorical": lambda X: X.astype({"site": pd.CategoricalDtype(["west", "south", "north", "east"])}),
    "respelt": lambda X: X.assign(site=X.site.map({"north": "z", "south": "<b>", "east": "a"})),
    "zoned": lambda X: X.assign(day=X.day.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "nanoseconds": lambda X: X.astype({"day": "M8[ns]", "wait": "m8[ns]", "count": "uint8"}),
    "dates": lambda X: X.assign(day=X.day.dt.date),
    "periods": lambda X: X.assign(day=X.day.dt.to_period("D")),
    "text": lambda X: X.astype({"size": "str", "count": "str", "day": "str"}),
    "strided": lambda X: X.loc[X.index.repeat(2)].iloc[::2],
    "polars": pl.from_pandas,
    "polars types": lambda X: pl.from_pandas(X).cast(
        {"site": pl.Categorical, "day": pl.Date, "count": pl.Decimal(9, 2)}
    ),
    "arrow table": pa.table,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_scores(mixed, form, conversion):
    assert np.array_equal(scores(FORMS[form](mixed)), scores(mixed))
    if form != "respelt":
        assert np.array_equal(scores(mixed, FORMS[form](mixed)), scores(mixed))


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_a_gap_of_any_type_is_nan(mixed, backend, conversion):
    table = mixed.convert_dtypes(dtype_backend=backend)
    table.iloc[3] = None
    for form in (table, table.astype(object), pl.from_pandas(table)):
        assert np.isnan(features_of(form)[1][3]).all()


def test_numeric_frames_give_the_results_of_the_array(conversion):
    X = np.random.default_rng(0).normal(size=(N, 4))
    X[:, 1], X[:, 2], X[::9, 3] = X[:, 1].round(), X[:, 2] > 0, np.nan
    frame = pd.DataFrame(X, index=np.arange(N)[::-1] * 3, columns=list("abcd"))
    for form in (frame, frame.astype({"b": int, "c": bool}), pl.from_pandas(frame)):
        assert np.array_equal(scores(form), scores(X))
    assert RIFIFI().fit(frame).predict(frame).index.equals(frame.index)


def test_a_row_scores_the_same_alone(mixed):
    model = RIFIFI(random_state=0).fit(mixed)
    alone = [model.anomaly_score(mixed.iloc[[row]]).item() for row in range(8)]
    assert alone == model.anomaly_score(mixed)[:8].tolist()


def test_values_come_back_in_the_users_terms(mixed):
    table = mixed.assign(day=mixed.day.dt.tz_localize("Europe/Paris")).dropna()
    encoding, values = features_of(table)
    assert [each.value(x) for each, x in zip(encoding.features, values[0], strict=True)] == [*table.iloc[0]]
    site, day = encoding.features[2], encoding.features[4]
    assert day.format(values[0, 4]) == table.day.iloc[0].strftime("%Y-%m-%d")
    assert dict(zip(site.categories, site.shares, strict=True)) == dict(table.site.value_counts(True))
    new = encoding.read(table[:2].assign(site=["moon", None]), "")
    assert np.array_equal(new.column(2), [3, np.nan], equal_nan=True)
    assert new.cell(0, 2) == "moon"


@pytest.mark.parametrize("n_common", [2, 5, 30])
def test_rare_and_unseen_categories_rank_first(n_common):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((5000, 3))).assign(shop=[f"s{k}" for k in rng.integers(n_common, size=5000)])
    X.loc[:1, "shop"] = "rare"
    assert set(np.argsort(scores(X))[-2:]) == {0, 1}
    assert RIFIFI(random_state=0).fit(X).predict(X[5:6].assign(shop="unseen")).item() == -1


def test_a_gap_is_an_anomaly_only_where_gaps_are_rare():
    X = np.random.default_rng(0).random((5000, 3))
    X[0, 0], X[1:500, 1] = np.nan, np.nan
    model = RIFIFI(random_state=0).fit(X)
    assert np.flatnonzero(model.predict(X) == -1).tolist() == [0]
    assert model.predict([[0.5, 0.5, np.nan]]) == -1


def test_gaps_scattered_thinly_over_a_wide_table_are_common():
    rng = np.random.default_rng(0)
    assert not features_of(np.where(rng.random((5000, 50)) < 0.005, np.nan, 1.0))[0].complete.any()


RNG = np.random.default_rng(1)
IDENTIFIERS = {
    "name": [f"person {k}" for k in range(N)],
    "counter": np.arange(N) + 1001,
    "shuffled": RNG.permutation(N).astype(float),
    "customerID": RNG.integers(300, size=N),
    "Invoice No.": RNG.integers(10**9, size=N),
    "PID": 5 * 10**8 + np.arange(N) * 977,
    "tweet_id": 2**62 + np.arange(N),
    "postcode": [f"{k:05}" for k in range(N)],
    "nothing": [None] * N,
}
MEASUREMENTS = {
    "salary": np.sort(RNG.choice(10**6, N, replace=False)),
    "paid": RNG.integers(10**6, size=N),
    "store_id": RNG.integers(5, size=N),
    "number of rooms": RNG.integers(40, size=N),
    "index": RNG.random(N),
    "moment": pd.date_range("2024", periods=N, freq="s"),
    "town": [f"town {k}" for k in RNG.integers(200, size=N)],
}


def test_identifiers_are_left_out_and_named():
    with pytest.warns(ColumnWarning) as caught:
        model = RIFIFI(random_state=0).fit(X := pd.DataFrame(IDENTIFIERS | MEASUREMENTS))
    assert list(model.encoding_.left_out) == list(IDENTIFIERS)
    assert all(repr(name) in str(caught[0].message) for name in IDENTIFIERS)
    assert (model.encoding_.describe()["read as"] == "left out").sum() == len(IDENTIFIERS)
    assert np.array_equal(model.anomaly_score(X), scores(pd.DataFrame(MEASUREMENTS)))


def test_arrays_and_lone_counters_keep_their_columns():
    assert len(features_of(np.column_stack([np.arange(N), np.ones(N)]))[0].used) == 2
    assert len(features_of(pd.DataFrame({"x": np.arange(N)}))[0].used) == 1


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "2,25", "1,234", "n/a"], [1.5, 2.25, 1.234, np.nan]),
        (["1.5", " 2 ", "1,234", "?"], [1.5, 2, 1234, np.nan]),
        (["1.234,5", "1.234", "1 234,5", ""], [1234.5, 1234, 1234.5, np.nan]),
        (["$1,234,567", "(2.50)", "−3", "12%", "1e-3", "+4"], [1234567, -2.5, -3, 12, 0.001, 4]),
        ([1.5, "N/A", 2, Decimal("2.5")], [1.5, np.nan, 2, 2.5]),
        (["02/01/1970", "13/01/1970 00:01", "-"], [86400, 12 * 86400 + 60, np.nan]),
        (["1/2/1970 1:00 PM", "1/13/1970", "Jan 3, 1970"], [86400 + 13 * 3600, 12 * 86400, 2 * 86400]),
        (["02.01.1970", "1970-01-02T01:00+01:00", "2-Jan-1970"], [86400] * 3),
        (["0:30", dt.time(1), "1:00 pm"], [1800, 3600, 13 * 3600]),
    ],
)
def test_numbers_and_dates_written_as_text(cells, expected):
    np.testing.assert_array_equal(features_of(pd.DataFrame({"x": cells}))[1][:, 0], expected)


@pytest.mark.parametrize("cells", [["1,234", "999"], ["01/02/2024", "03/04/2024"]])
def test_text_with_two_meanings_is_refused(cells):
    with pytest.raises(ValueError, match=f"'x' holds '{cells[0]}', which has two meanings"):
        features_of(pd.DataFrame({"x": cells}))


def test_other_columns_settle_a_doubt_and_fit_settles_it_for_new_rows():
    encoding, values = features_of(pd.DataFrame({"x": ["1,234", "999"], "y": ["0,5", "1"]}))
    assert values[0, 0] == 1.234
    assert encoding.read(pd.DataFrame({"x": ["2,500"], "y": [1]}), "").column(0) == 2.5


@pytest.mark.parametrize(
    ("cells", "kind"),
    [([*map(str, range(0, 90, 3)), "lost"], "number"), (["2", "3", "more"] * 9, "category")],
)
def test_numbers_mixed_with_words_are_never_silent(cells, kind):
    with pytest.warns(ColumnWarning, match="text such as|mixes"):
        assert features_of(pd.DataFrame({"x": cells}))[0].features[0].kind == kind


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X.assign(size=np.inf), "'size' contains infinity"),
        (lambda X: X.assign(size=X.day), "'size' held numbers"),
        (lambda X: X.assign(size="large"), "'size' held numbers"),
        (lambda X: X.assign(day=3), "'day' held datetimes"),
        (lambda X: X.iloc[:, ::-1], "not in the order"),
        (lambda X: X.rename(columns={"site": "place"}), r"Missing: \['site'\]"),
        (lambda X: X[:0], "0 rows"),
    ],
)
def test_new_rows_that_do_not_fit_are_refused(mixed, change, message):
    with pytest.raises(ValueError, match=message):
        scores(mixed, change(mixed))


@pytest.mark.parametrize("form", ["columns", "nullable", "memmap"])
def test_large_input_is_not_copied(form, tmp_path):
    X = np.random.default_rng(0).random((300_000, 30))
    if form == "memmap":
        np.save(tmp_path / "X.npy", X.astype(np.float32))
        table = np.load(tmp_path / "X.npy", mmap_mode="r")
    else:
        table = pd.DataFrame({f"c{k}": X[:, k].copy() for k in range(30)}, copy=False)
        table = table.astype("Float64").shift() if form == "nullable" else table
    model = RIFIFI(n_estimators=5, n_jobs=1).fit(table[:600])
    model.predict(table[:600])
    tracemalloc.start()
    model.fit(table).anomaly_score(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


def test_importing_the_library_loads_no_reader():
    code = "import sys, rififi_lib; print({'polars', 'dask', 'duckdb', 'python_calamine'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_categories_that_differ_only_in_case_are_pointed_out():
    with pytest.warns(ColumnWarning, match="'van' and 'Van' are read as different"):
        RIFIFI().fit(pd.DataFrame({"vehicle": ["van"] * 5 + ["bike"] * 4 + ["Van"]}))
