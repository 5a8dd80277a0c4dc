"""Writes orders.csv, a made-up export with errors planted in it, and orders_later.csv, the next one.

In the later file, the errors are others, and all weights are in pounds.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from rififi_lib.study.benchmarks.ledger import POUNDS_PER_KILOGRAM, spoiled_ledger

N_ORDERS = 1500
UNKNOWN_AGE = 999


def make_orders(start: str, first_number: int, n_each: int, seed: int) -> pd.DataFrame:
    orders, errors = spoiled_ledger(N_ORDERS, start, seed, n_each)
    rng = np.random.default_rng(seed + 100)
    orders.insert(0, "order", [f"A-{first_number + place}" for place in range(N_ORDERS)])
    ages = rng.normal(46, 12, N_ORDERS).clip(18, 85).round().astype(int)
    orders["customer_age"] = np.where(rng.random(N_ORDERS) < 0.06, UNKNOWN_AGE, ages)
    for row in errors["row"][errors["kind"] == "repeated row"]:
        orders.loc[row] = orders.loc[row - 1]
    return orders


def write(orders: pd.DataFrame, title: str, name: str) -> None:
    table = orders.to_csv(index=False, lineterminator="\n")
    Path(__file__).with_name(name).write_text(f"{title}\n\n{table}", "utf-8", newline="\n")


first = make_orders("2025-01-01", 10_001, n_each=2, seed=0)
first.loc[700, "order"] = first.loc[650, "order"]
write(first, "Orders of the first quarter of 2025", "orders.csv")

later = make_orders("2025-04-01", 20_001, n_each=1, seed=1)
later["weight"] = (later["weight"] * POUNDS_PER_KILOGRAM).round(3)
write(later, "Orders of the second quarter of 2025", "orders_later.csv")
