import numpy as np
import pandas as pd
import pytest

from rififi_lib import RIFIFI, ContextualDetector, ValueChecker
from rififi_lib.tables.calendar import DAY, HOUR, learn_calendar
from rififi_lib.tables.encoding import learn_encoding

RNG = np.random.default_rng(0)
DAYS = pd.to_timedelta(RNG.integers(31, size=500), unit="D")
OFFICE_HOURS = pd.to_timedelta(RNG.integers(9 * 60, 17 * 60, size=500), unit="min")


def view_of(training, new=None):
    encoding, rows = learn_encoding(training, 1)
    calendar = learn_calendar(rows, rows.block(0, len(rows)), encoding)
    rows = rows if new is None else encoding.read(new, "the test")
    return calendar.view(rows.block(0, len(rows)))


def orders(start):
    ordered = pd.Timestamp(start) + DAYS
    return pd.DataFrame({"ordered": ordered, "shipped": ordered + pd.to_timedelta(np.arange(500) % 4, "D")})


@pytest.mark.parametrize("start", ["2024-04-01", "2024-09-01", "2028-03-01"])
def test_later_dates_move_back_together(start):
    march = view_of(orders("2024-03-01"))
    later = view_of(orders("2024-03-01"), orders(start))
    assert (march.min(axis=0) <= later).all()
    assert (later <= march.max(axis=0)).all()
    np.testing.assert_allclose(np.diff(later), np.diff(march))


@pytest.mark.parametrize("start", ["2024-03-01", "2023-03-01", "2042-03-01"])
def test_fitted_earlier_and_far_dates_stay(start):
    table = orders(start)
    seconds = (table["ordered"] - pd.Timestamp(0)).dt.total_seconds()
    np.testing.assert_array_equal(view_of(orders("2024-03-01"), table)[:, 0], seconds)


def test_a_table_of_one_day_takes_the_next_as_the_same():
    monday = pd.DataFrame({"day": pd.to_datetime(["2024-03-04"] * 9)})
    np.testing.assert_array_equal(view_of(monday, monday + pd.Timedelta(days=1)), view_of(monday))


def test_times_around_midnight_are_neighbours_but_lengths_of_time_do_not_wrap():
    times = pd.to_timedelta(RNG.normal(0, HOUR / 2, 500) % DAY, unit="s")
    lengths = pd.to_timedelta(RNG.exponential(3 * HOUR, 500), unit="s")
    seen = view_of(pd.DataFrame({"time": times, "length": lengths}))
    assert np.ptp(seen[:, 0]) < 4 * HOUR
    np.testing.assert_allclose(seen[:, 1], lengths.total_seconds())


def test_a_timestamp_also_gives_its_local_time_of_day():
    stamps = (pd.Timestamp("2024-03-15") + DAYS + OFFICE_HOURS).tz_localize("Europe/Berlin")
    seen = view_of(pd.DataFrame({"at": stamps.insert(0, pd.NaT)}))
    np.testing.assert_array_equal(seen[:, 1], [np.nan, *OFFICE_HOURS.total_seconds()])


@pytest.mark.parametrize("detector", [ContextualDetector, ValueChecker])
def test_a_mistyped_year_in_the_fitted_table_is_found(detector):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(2000, 3)), columns=list("abc"))
    table["day"] = pd.Timestamp("2024") + pd.to_timedelta(rng.integers(0, 90, 2000), "D")
    table.loc[:4, "day"] += pd.Timedelta(days=365)
    model = detector(random_state=0).fit(table)
    assert set(model.anomaly_score(table).nlargest(5).index) == set(range(5))
    next_quarter = table[5:].assign(day=table["day"] + pd.Timedelta(days=90))
    assert np.mean(model.predict(next_quarter) == -1) < 0.02


@pytest.mark.filterwarnings("ignore::rififi_lib.tables.encoding.ColumnWarning")
@pytest.mark.parametrize("kind", [RIFIFI, ContextualDetector, ValueChecker])
def test_a_stray_date_is_suspect_in_its_own_row_and_ordinary_once_it_has_come(kind):
    rng = np.random.default_rng(1)
    day = pd.Timestamp("2025-03-10")

    def month(start):
        ages = np.where(np.arange(500) % 10, rng.integers(20, 70, 500), -999)
        return pd.DataFrame({"day": pd.Timestamp(start) + DAYS, "x": rng.normal(size=500), "age": ages})

    first = month("2024-03-01")
    first.loc[0, "day"] = day
    model = kind(random_state=0).fit(first)
    assert model.predict(first)[0] == model.predict(first[:1])[0] == -1
    later = month("2025-03-01")
    assert (model.predict(later[later["day"] == day]) == -1).mean() < 0.2
