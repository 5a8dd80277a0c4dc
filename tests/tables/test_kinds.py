"""Awkward columns give the results of the clean column, and a cell that does not fit stands out."""

import datetime as dt
import pickle
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from dateutil import tz

from rififi_lib import RIFIFI, ContextualDetector, DecomposedDetector, load, save
from rififi_lib.tables import kinds
from rififi_lib.tables.cells import some_rows
from rififi_lib.tables.conventions import Hints
from rififi_lib.tables.encoding import ColumnWarning, type_table

N = 200
RNG = np.random.default_rng(0)
PLAIN = pd.DataFrame({"heat": RNG.normal(size=N)})
AMOUNTS = RNG.integers(100, 999, N)
DAYS = pd.Series(pd.Timestamp("2024-03-01") + pd.to_timedelta(RNG.integers(28, size=N), "D"))
pytestmark = pytest.mark.filterwarnings("ignore::rififi_lib.tables.encoding.ColumnWarning")


def spelt(pattern, *first_cells, amounts=AMOUNTS):
    """A table whose column x holds the amounts as text, but for its first cells."""
    return PLAIN.assign(x=[*first_cells, *map(pattern.format, amounts[len(first_cells) :])])


def scores(X):
    return np.asarray(RIFIFI(random_state=0).fit(X).anomaly_score(X)).tolist()


def read(cells):
    return type_table(pd.DataFrame({"x": cells})).rows.column(0).tolist()


@pytest.mark.parametrize(
    ("pattern", "cell", "value"),
    [
        ("{}", ">2400", 2400),
        ("{}", "<1", 1),
        ("{}", "≤ 0,5", 0.5),
        ("{}", "65+", 65),
        ("{}", "050", 50),
        ("{}", "10³", 1000),
        ("{}", "2.5×10⁻²", 0.025),
        ("{}", "１２", 12),
        ("EUR {}", "EUR 9.50", 9.5),
        ("AED {}.00", "AED 1,200.50", 1200.5),
        ("{} l/100km", "7.5 l/100km", 7.5),
        ("{} sq ft", "7 sq ft", 7),
        ("${}", "($3)", -3),
        ("{} €", "3- €", -3),
        ("{} m²", "7m²", 7),
        ("{} days", "1 day", 1),
        ("{} kg", "12", 12),
    ],
)
def test_a_number_is_read_for_what_it_says(pattern, cell, value):
    assert scores(spelt(pattern, cell)) == scores(PLAIN.assign(x=[value, *AMOUNTS[1:]]))


@pytest.mark.parametrize(
    "spelling", ["%d/%m/%Y", "%m/%d/%y", "%a, %d %b %Y 01:00 +0100", "%Y/%m/%d 12:00 AM"]
)
def test_a_month_of_dates(spelling):
    assert scores(PLAIN.assign(x=DAYS.dt.strftime(spelling))) == scores(PLAIN.assign(x=DAYS))


@pytest.mark.parametrize("spelling", ["%y/%m/%d", "%y.%m.%d 00:00"])
@pytest.mark.parametrize("days", [DAYS, pd.Series(pd.date_range("2014", periods=N, freq="MS"))])
def test_a_year_that_may_come_first_is_asked_for_and_kept(spelling, days):
    X = PLAIN.assign(x=days.dt.strftime(spelling))
    with pytest.raises(ValueError, match=r"two meanings.*--first day, month or year"):
        scores(X)
    model = RIFIFI(random_state=0).fit(type_table(X, hints=Hints(first="year")))
    assert model.anomaly_score(X).tolist() == scores(PLAIN.assign(x=days))
    assert model.anomaly_score(X[:2]).equals(model.anomaly_score(X)[:2])


@pytest.mark.parametrize(
    "dates",
    [
        [f"{year}/12/31" for year in (15, 13, 19, 14, 17)],
        [f"{year}/{month:02}/01" for month in (3, 1, 2) for year in range(13, 25)],
        [f"{year}/03/{day}" for year, day in [(21, 14), (19, 12), (23, 13), (20, 11)]],
        ["14/01/24", "32/01/24", "13/01/24", "15/01/24"],
    ],
)
def test_numbers_that_could_be_years_or_days_are_not_guessed(dates):
    with pytest.raises(ValueError, match=r"two meanings.*--first day, month or year"):
        read(dates)


@pytest.mark.parametrize(
    ("spelling", "start", "step"), [("%y-%m-%d", "1985", "20D"), ("%d/%m/%y", "2005", "ME")]
)
def test_dates_that_show_where_their_year_is(spelling, start, step):
    days = pd.date_range(start, periods=N, freq=step)
    assert read(days.strftime(spelling)) == read(days)


@pytest.mark.parametrize(("first", "last"), [("1930", "2005"), ("1955", "1970"), ("2030", "2057")])
def test_years_of_two_digits_keep_a_column_together(first, last, tmp_path):
    days = pd.date_range(first, last, periods=N).normalize()
    X = PLAIN.assign(x=days.strftime("%d %b %y 01:00 +0100"))
    save(RIFIFI(random_state=0).fit(X), tmp_path / "model")
    model = load(tmp_path / "model")
    assert model.anomaly_score(X).tolist() == scores(PLAIN.assign(x=days))
    assert model.anomaly_score(X[:1]).equals(model.anomaly_score(X)[:1])


def test_a_mistyped_year_moves_no_other_and_a_full_year_stays():
    found = read(["13 Mar 24", "14 Mar 24", "15 Mar 24", "15 Mar 73", "16 Mar 1850", None])
    days = pd.to_datetime(["2024-03-13", "2024-03-14", "2024-03-15", "2073-03-15", "1850-03-16", None])
    np.testing.assert_array_equal(found, read(days))


@pytest.mark.parametrize("dtype", ["str", object])
def test_a_few_words_among_many_gaps_do_not_hide_the_numbers(dtype):
    cells = np.full(100_000, "n/a", object)
    sampled = some_rows(len(cells))
    cells[np.setdiff1d(np.arange(300), sampled)] = "2.5"
    cells[sampled[:3]] = "lost"
    assert type_table(pd.DataFrame({"x": cells}, dtype=dtype)).encoding.features[0].kind == "number"


def test_a_code_that_lost_its_zeros_is_still_known():
    model = RIFIFI().fit(pd.DataFrame({"x": ["007", "012", "100"] * 9}))
    assert model.encoding_.read(pd.DataFrame({"x": [12, 100, 8]}), "").column(0).tolist() == [1, 2, 3]


@pytest.mark.parametrize("pattern", ["{}-Mar", "{} March", "{}-door", "INV {}", "{}/03"])
def test_labels_with_a_number_in_them_are_no_amounts(pattern):
    assert RIFIFI().fit(spelt(pattern, amounts=AMOUNTS % 12 + 1)).encoding_.features[1].kind == "category"


def test_durations_of_a_day_and_more():
    cells = ["3:10:00", "26:00:00", "130:00:00", "-0:30", "1 day, 2:00:00", dt.timedelta(hours=50)]
    assert read(cells) == [11_400, 26 * 3600, 130 * 3600, -1800, 26 * 3600, 50 * 3600]


@pytest.mark.parametrize("zone", [None, tz.gettz("Asia/Tokyo"), dt.timezone(dt.timedelta(hours=-5), "Ours")])
def test_far_dates_and_any_zone_can_be_explained_and_saved(zone, tmp_path):
    days = DAYS.dt.tz_localize(zone)
    X = PLAIN.assign(x=days)
    save(ContextualDetector(random_state=0).fit(X), tmp_path / "model")
    model = load(tmp_path / "model")
    feature = model.encoding_.features[1]
    assert feature.format(model.encoding_.low[1]) == "2024-03-01"
    for cell in ("9999-12-31 23:59:59.999999", dt.datetime.max):
        assert "x is 9999-12-" in model.explain(X[:1].assign(x=cell)).summary["reason"].item()


@pytest.mark.parametrize(
    "model", [RIFIFI(), DecomposedDetector(RIFIFI(), n_clusters=2)], ids=["forest", "split"]
)
def test_a_date_that_is_merely_later_is_no_anomaly(model):
    march = PLAIN.assign(x=DAYS.mask(DAYS.index == 0, pd.Timestamp("2042-03-01")))
    model.set_params(random_state=0).fit(march)
    for days in (31, 184):
        later = (DAYS + pd.Timedelta(days=days)).astype(object)
        later[:2] = [pd.Timestamp("2042-03-01"), "soon"]
        flagged = model.predict(PLAIN.assign(x=later)) == -1
        assert flagged[:2].all()
        assert flagged[2:].mean() <= (model.predict(march) == -1).mean() + 0.02


def test_a_stray_date_in_training_is_found_and_later_dates_are_saved(tmp_path):
    X = PLAIN.assign(x=DAYS.mask(DAYS.index == 0, pd.Timestamp("2025-03-01")))
    model = RIFIFI(random_state=0).fit(X)
    assert model.anomaly_score(X).argmax() == 0
    save(model, tmp_path / "model")
    later = X.assign(x=DAYS + pd.Timedelta(days=500))
    assert load(tmp_path / "model").anomaly_score(later).equals(model.anomaly_score(later))


@pytest.mark.parametrize(
    "X",
    [
        spelt("{} kg", "500 g"),
        spelt("{}", "lost", "", "n/a", "", ""),
        spelt("{}", "inf"),
        PLAIN.assign(x=[dt.date(2024, 1, 1), *AMOUNTS[1:]]),
        PLAIN.assign(x=["31/02/2024", *DAYS.dt.strftime("%d/%m/%Y")[1:]]),
    ],
)
def test_a_cell_that_does_not_fit_is_shown_and_the_column_is_kept(X):
    cell = str(X["x"][0])
    with pytest.warns(ColumnWarning, match=f"text such as '{cell}'"):
        model = ContextualDetector(random_state=0).fit(X)
    assert model.encoding_.left_out == {}
    assert model.anomaly_score(X).argmax() == 0
    assert cell in model.explain(X[:1]).summary["reason"].item()
    assert RIFIFI(random_state=0).fit(X[1:]).predict(X)[0] == -1


@pytest.mark.parametrize(
    ("others", "word", "is_category"),
    [
        (["EU", "AS"], "NA", True),
        (["ZA", "BW"], "NA", True),
        (["EMEA", "APAC"], "NA", True),
        (["Fe", "Cu"], "Na", True),
        (["+"], "-", True),
        (["Europe", "Asia"], "NA", False),
        (["M", "F"], "NA", False),
        (["EU", "AS"], "N/A", False),
    ],
)
def test_whether_a_word_is_a_gap_depends_on_the_other_values(others, word, is_category):
    encoding = RIFIFI().fit(pd.DataFrame({"x": [*others, word] * 9})).encoding_
    assert encoding.features[0].categories == (*others, *[word] * is_category)
    assert encoding.n_gaps[0] == (0 if is_category else 9)


def test_the_same_letters_stored_otherwise_are_one_category():
    encoding = RIFIFI().fit(pd.DataFrame({"x": ["Zoe\u0308", "Zoë", "Zoë", "m²"]})).encoding_
    assert encoding.features[0].categories == ("Zoë", "m²")


def test_many_shops_are_categories_and_numbers_entered_twice_still_run():
    X = pd.DataFrame({"shop": [f"shop {n % 1500}" for n in range(150_000)], "order": np.arange(150_000)})
    X.loc[:4, "order"] = 7
    encoding = RIFIFI(5).fit(X).encoding_
    assert len(encoding.features[0].categories) == 1500
    assert list(encoding.left_out) == ["order"]


def test_a_saved_model_reads_as_in_fitting(tmp_path):
    X = spelt("1,{} m²")
    save(RIFIFI(random_state=0).fit(type_table(X, hints=Hints(decimal="comma"))), tmp_path / "model")
    model = load(tmp_path / "model")
    assert model.anomaly_score(X).tolist() == scores(PLAIN.assign(x=[float(f"1.{n}") for n in AMOUNTS]))
    for new in (spelt("1,{} ft²"), spelt("1,{} ft²")[:1]):
        with pytest.raises(ValueError, match=r"'x' held numbers in 'm²' in fit, but now holds 'ft²'"):
            model.predict(new)


def test_one_slip_does_not_turn_a_models_convention():
    model = RIFIFI().fit(pd.DataFrame({"x": ["13/01/2024", "14/01/2024"]}))
    rows = model.encoding_.read(pd.DataFrame({"x": ["01/02/1970", "01/13/1970"]}), "")
    assert rows.column(0).tolist() == [31 * 86400, 12 * 86400]


def test_a_column_that_mixes_conventions_is_refused():
    with pytest.raises(ValueError, match="'01/02/2024', which has two meanings"):
        read(["13/01/2024", "01/14/2024", "01/02/2024"])


def test_a_doubt_outside_the_sample_is_found():
    with pytest.raises(ValueError, match="'1,234', which has two meanings"):
        read(["7"] * 100_000 + ["1,234"])


def test_a_typed_table_is_not_read_again(monkeypatch):
    X = spelt("{} kg").assign(kind=["a", "b"] * (N // 2))
    expected = scores(X)
    table = type_table(X)
    monkeypatch.setattr(kinds, "_map", pytest.fail)
    assert scores(table) == expected
    assert ContextualDetector().fit(table).explain(table.subset([7, 3])).summary.index.tolist() == [7, 3]


def test_a_subset_of_rows_is_a_value():
    X = spelt("{} kg", "lost")
    rows = type_table(X).rows.subset([0, 1])
    before = rows.block(0, 2).copy()
    X.iloc[0] = [99.0, "1 kg"]
    for kept in (rows, pickle.loads(pickle.dumps(rows))):
        assert np.array_equal(kept.block(0, 2), before)
        assert kept.cell(0, 1) == "lost"


def test_a_masked_value_is_a_gap():
    X = np.column_stack([AMOUNTS, AMOUNTS[::-1]])
    assert scores(np.ma.masked_greater(X, 900)) == scores(np.where(X > 900, np.nan, X))


def test_two_columns_of_one_name_are_both_described():
    X = pd.DataFrame(RNG.normal(size=(N, 2)), columns=["a", "a"])
    model = ContextualDetector(random_state=0).fit(X)
    assert model.describe_clusters().columns.unique(0).tolist()[-2:] == ["a", "a (2)"]
    assert model.explain(X).weights.columns.tolist() == ["a", "a (2)"]


def test_arrow_types():
    X = spelt("{} kg").assign(kind=["a", "b", None, "a"] * (N // 4))
    table = pa.table(X)
    views = table.cast(pa.schema({"heat": pa.float64(), "x": pa.string_view(), "kind": pa.string_view()}))
    coded = table.set_column(2, "kind", table["kind"].cast(pa.dictionary(pa.uint32(), pa.large_string())))
    keys = pa.array([uuid.UUID(int=2**127 + number).bytes for number in range(N)], pa.binary(16))
    keyed = table.append_column("key", pa.ExtensionArray.from_storage(pa.uuid(), keys))
    for form in (views, coded, keyed, table.to_batches()[0], views.to_pandas(types_mapper=pd.ArrowDtype)):
        assert scores(form) == scores(X)


def test_text_for_a_model_of_an_array_must_hold_numbers():
    with pytest.raises(ValueError, match="'lost' is not a number"):
        RIFIFI().fit(RNG.normal(size=(N, 2))).predict(spelt("{}", "lost"))
