"""A generated ledger of orders, and the errors that a clerk or an export would make in it."""

import numpy as np
import pandas as pd

STORES = ["Aberdeen", "Bristol", "Cardiff", "Durham", "Exeter", "Glasgow", "Leicester", "Manchester"]
PRODUCTS = pd.DataFrame(
    {
        "price": [3.2, 12.4, 18.9, 7.5, 149.0, 64.0, 29.5, 42.0, 5.1, 95.0],
        "weight": [0.05, 0.6, 1.3, 0.25, 14.0, 2.1, 0.9, 5.5, 0.12, 8.2],
    },
    index=["bolts", "brush", "cable", "clamp", "desk", "drill", "lamp", "paint", "tape", "vice"],
)
DISCOUNTS = (0, 0.05, 0.1)
DAYS = 90  # over which the orders are spread
POUNDS_PER_KILOGRAM = 2.20462

# Each kind of error, and the column that it is made in.
ERRORS = {
    "total times 10": "total",
    "total plus 20%": "total",
    "grams for kilograms": "weight",
    "pounds for kilograms": "weight",
    "negative quantity": "quantity",
    "another product's price": "price",
    "shipped before ordered": "shipped",
    "misspelt store": "store",
    "repeated row": "",
}


def clean_ledger(n_orders: int = 5000, start: str = "2024-01-01", seed: int = 0) -> pd.DataFrame:
    """Orders over 90 days from `start`. The stores, products and list prices are the same for any seed."""
    rng = np.random.default_rng(seed)
    products = PRODUCTS.iloc[rng.integers(len(PRODUCTS), size=n_orders)]
    quantity = np.ceil(rng.lognormal(1.5, 0.9, n_orders)).astype(int)
    price = (products["price"].to_numpy() * (1 - rng.choice(DISCOUNTS, n_orders))).round(2)
    weight = quantity * products["weight"].to_numpy() * rng.uniform(0.98, 1.02, n_orders)
    ordered = pd.Timestamp(start) + pd.to_timedelta(np.sort(rng.integers(DAYS, size=n_orders)), unit="D")
    columns = {
        "store": rng.choice(STORES, n_orders),
        "product": products.index,
        "quantity": quantity,
        "price": price,
        "total": (quantity * price).round(2),
        "weight": weight.round(3),
        "ordered": ordered,
        "shipped": ordered + pd.to_timedelta(rng.integers(6, size=n_orders), unit="D"),
    }
    return pd.DataFrame(columns)


def spoiled_ledger(
    n_orders: int = 5000, start: str = "2024-01-01", seed: int = 0, n_each: int = 5
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The clean ledger with `n_each` errors of each kind, and each error's row, column, kind and truth.

    A repeated row is a copy of the row above it, and has neither a column nor a truth.
    """
    ledger = clean_ledger(n_orders, start, seed)
    rng = np.random.default_rng([seed, 1])
    kinds = np.repeat(list(ERRORS), n_each).tolist()
    rows = 2 * rng.choice(n_orders // 2, len(kinds), replace=False) + 1  # so that no copy is of a spoiled row
    errors = []
    for row, kind in zip(rows.tolist(), kinds, strict=True):
        column = ERRORS[kind]
        errors.append((row, column, kind, ledger.at[row, column] if column else None))
        if column:
            ledger.at[row, column] = _wrong_value(kind, ledger.loc[row], rng)
        else:
            ledger.loc[row] = ledger.loc[row - 1]
    return ledger, pd.DataFrame(errors, columns=["row", "column", "kind", "truth"])


def _wrong_value(kind: str, order: pd.Series, rng: np.random.Generator) -> object:
    letter = rng.integers(1, len(order["store"]))
    wrong_values = {
        "total times 10": round(order["total"] * 10, 2),
        "total plus 20%": round(order["total"] * 1.2, 2),
        "grams for kilograms": round(order["weight"] * 1000),
        "pounds for kilograms": round(order["weight"] * POUNDS_PER_KILOGRAM, 3),
        "negative quantity": -order["quantity"],
        "another product's price": rng.choice(PRODUCTS["price"].drop(order["product"])),
        "shipped before ordered": order["ordered"] - pd.Timedelta(days=rng.integers(1, 6)),
        "misspelt store": order["store"][:letter] + order["store"][letter + 1 :],
    }
    return wrong_values[kind]
