"""Columns as real tables have them, each with five wrong values: what the spoiled tables do not cover."""

from collections.abc import Callable

import numpy as np
import pandas as pd

N_ROWS = 2000
FAULTS = np.arange(5) * 397 + 11  # the rows
FAR = 6  # standard deviations

Columns = dict[str, object]
Generator = np.random.Generator


def _with_faults(column: np.ndarray, faults: object) -> np.ndarray:
    column[FAULTS] = faults
    return column


def _faults_beside(rng: Generator) -> Columns:
    return {"gauge": _with_faults(rng.normal(size=N_ROWS), FAR + rng.random(5))}


def _invoices_of_one_cent(rng: Generator) -> Columns:
    return {"amount": _with_faults(rng.lognormal(4, 1.2, N_ROWS).round(2), 0.01)}


def _rainfall(rng: Generator) -> Columns:
    rain = rng.exponential(5, N_ROWS).round(1) * (rng.random(N_ROWS) < 0.1)
    return {"rain": rain} | _faults_beside(rng)


def _code_for_unknown(rng: Generator) -> Columns:
    ages = np.where(rng.random(N_ROWS) < 0.2, 999, rng.normal(45, 10, N_ROWS).round())
    return {"age": _with_faults(ages, 45 + 10 * FAR + np.arange(5))}


def _correlated_triples(rng: Generator) -> Columns:
    triples = rng.normal(size=(4, 1, N_ROWS)) + 0.1 * rng.normal(size=(4, 3, N_ROWS))
    triples[0][:, FAULTS] = [[-1], [1], [1]]
    return {f"sensor {place}": column for place, column in enumerate(triples.reshape(12, -1))}


def _constant_ratio(rng: Generator) -> Columns:
    ratio = np.ones(N_ROWS)
    ratio[FAULTS + 1] = rng.uniform(0.9, 1.1, 5)
    return {"ratio": _with_faults(ratio, 10)}


def _one_shop_of_90(rng: Generator) -> Columns:
    shop = _with_faults(rng.integers(90, size=N_ROWS), 7)
    sales = rng.lognormal(7, 1, 90)[shop] * rng.lognormal(0, 0.1, N_ROWS)
    sales[FAULTS] *= 0.2
    return {"shop": [f"shop {number}" for number in shop], "sales": sales}


def _numbered_shops(rng: Generator) -> Columns:
    columns = _one_shop_of_90(rng)
    return columns | {"shop": pd.factorize(pd.Series(columns["shop"]), sort=True)[0] + 101}


def _credit_notes(rng: Generator) -> Columns:
    signs = _with_faults(rng.choice([-1, 0, 1], N_ROWS, p=[0.05, 0.03, 0.92]), [1, 1, 1, -1, -1])
    quantity = signs * np.ceil(rng.lognormal(1.5, 0.9, N_ROWS))
    price = rng.lognormal(3, 1, N_ROWS).round(2)
    return {
        "quantity": quantity,
        "price": price,
        "total": quantity * price * _with_faults(np.ones(N_ROWS), 1.2),
    }


def _zero_for_unknown(rng: Generator) -> Columns:
    height = rng.normal(170, 10, N_ROWS).round()
    weight = (height - 100) * rng.lognormal(0, 0.05, N_ROWS)
    factors = _with_faults(1.0 * (rng.random(N_ROWS) > 0.15), 0.6)
    return {"height": height, "weight": (weight * factors).round(1)}


def _one_huge_shop(rng: Generator) -> Columns:
    shop = _with_faults(rng.integers(200, size=N_ROWS), np.arange(1, 6))
    sales = np.append(1e6, rng.lognormal(7, 0.5, 199))[shop] * rng.lognormal(0, 0.05, N_ROWS)
    sales[FAULTS] *= 3
    return {"shop": [f"shop {number}" for number in shop], "sales": sales}


def _postal_codes(rng: Generator) -> Columns:
    codes = rng.choice([1067, 10115, 10117, 10119, 12043, 99084], N_ROWS, p=[0.01, 0.3, 0.3, 0.2, 0.18, 0.01])
    return {"postal": codes} | _faults_beside(rng)


def _one_hot_columns(rng: Generator) -> Columns:
    kind = rng.choice(20, N_ROWS, p=(shares := 0.8 ** np.arange(20)) / shares.sum())
    return {f"is {number}": (kind == number).astype(int) for number in range(20)} | _faults_beside(rng)


def _night_in_office_hours(rng: Generator) -> Columns:
    hours = _with_faults(rng.uniform(9, 17, N_ROWS), 3) + 24 * rng.integers(60, size=N_ROWS)
    return {"logged": pd.Timestamp("2024-03-01") + pd.to_timedelta(hours, unit="h").round("s")}


def _noon_in_a_night_shift(rng: Generator) -> Columns:
    return {"time": pd.to_timedelta(_with_faults(rng.normal(0, 1, N_ROWS), 12) % 24, unit="h").round("s")}


def _year_2042(rng: Generator) -> Columns:
    days = _with_faults(rng.integers(31, size=N_ROWS), 18 * 365)
    return {"date": pd.Timestamp("2024-03-01") + pd.to_timedelta(days, unit="D")}


def _far_but_consistent(rng: Generator) -> Columns:
    knots = _with_faults(rng.normal(10, 2, N_ROWS), 50)
    return {"knots": knots, "mph": 1.15 * knots}


def _total_of_a_wrong_price(rng: Generator) -> Columns:
    product = rng.integers(5, size=N_ROWS)
    price = 2.0 ** (product + _with_faults(np.zeros(N_ROWS), 1)) * rng.uniform(0.9, 1, N_ROWS)
    kilos = rng.lognormal(1, 1, N_ROWS)
    names = [f"product {number}" for number in product]
    return {"product": names, "price": price, "kilos": kilos, "total": kilos * price}


def _delivered_too_early(rng: Generator) -> Columns:
    sent = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=N_ROWS), unit="D")
    days = _with_faults(rng.geometric(0.1, N_ROWS), -1)
    return {"sent": sent, "arrived": sent + pd.to_timedelta(days, unit="D")}


def _misspelt_town(rng: Generator) -> Columns:
    towns = rng.choice(["Lannion", "Rennes", "Brest"], N_ROWS).astype(object)
    towns[FAULTS + 1] = ["Vannes", "Dinan", "Morlaix", "Quimper", "Lorient"]
    return {"town": _with_faults(towns, ["Lanion", "Renes", "rennes", "Brset", "Lannion."])}


def _town_in_another_region(rng: Generator) -> Columns:
    town = rng.integers(12, size=N_ROWS)
    region = (town // 3 + _with_faults(np.zeros(N_ROWS, int), 1)) % 4
    return {
        "town": [f"town {number}" for number in town],
        "region": [f"region {number}" for number in region],
    }


def _sum_with_gaps(rng: Generator) -> Columns:
    parts = rng.normal(100, 20, (2, N_ROWS))
    total = parts.sum(axis=0) + _with_faults(np.zeros(N_ROWS), 10)
    parts[0, _with_faults(rng.random(N_ROWS) < 0.2, False)] = np.nan
    return {"labour": parts[0], "parts": parts[1], "total": total}


CASES: dict[str, Callable[[Generator], Columns]] = {
    "invoices of one cent": _invoices_of_one_cent,
    "rainfall": _rainfall,
    "code for unknown": _code_for_unknown,
    "correlated triples": _correlated_triples,
    "constant ratio": _constant_ratio,
    "one shop of 90": _one_shop_of_90,
    "numbered shops": _numbered_shops,
    "credit notes": _credit_notes,
    "0 for unknown": _zero_for_unknown,
    "one huge shop": _one_huge_shop,
    "postal codes": _postal_codes,
    "one-hot columns": _one_hot_columns,
    "night in office hours": _night_in_office_hours,
    "noon in a night shift": _noon_in_a_night_shift,
    "year 2042": _year_2042,
    "far but consistent": _far_but_consistent,
    "total of a wrong price": _total_of_a_wrong_price,
    "delivered too early": _delivered_too_early,
    "misspelt town": _misspelt_town,
    "town in another region": _town_in_another_region,
    "sum with gaps": _sum_with_gaps,
}


def make_case(name: str, seed: int = 0) -> pd.DataFrame:
    """One of `CASES`, beside three plain columns. Its wrong values are in the rows `FAULTS`."""
    rng = np.random.default_rng(seed)
    plain = {f"plain {place}": rng.normal(50, 10, N_ROWS) for place in range(3)}
    return pd.DataFrame(CASES[name](rng) | plain)
