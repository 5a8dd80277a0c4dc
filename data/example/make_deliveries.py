"""Writes deliveries.csv: 600 made-up deliveries by bike, van and truck, six of them spoiled on purpose."""

from pathlib import Path

import numpy as np
import pandas as pd

N_ROWS = 600
rng = np.random.default_rng(0)
vehicle = rng.choice(3, N_ROWS, p=[0.3, 0.45, 0.25])


def around(*typical: float, spread: float = 0.12) -> np.ndarray:
    return np.array(typical)[vehicle] * rng.normal(1, spread, N_ROWS)


distance = around(8, 35, 90)
table = pd.DataFrame(
    {
        "order": [f"D-{number}" for number in range(1001, 1001 + N_ROWS)],
        "date": pd.Timestamp("2025-03-01") + pd.to_timedelta(np.sort(rng.integers(90, size=N_ROWS)), "D"),
        "depot": rng.choice(["North", "South", "Harbour"], N_ROWS, p=[0.45, 0.35, 0.2]),
        "vehicle": np.array(["bike", "van", "truck"])[vehicle],
        "distance_km": distance.round(1),
        "weight_kg": around(12, 180, 600).round(1),
        "minutes": (distance * around(3.5, 1.8, 1.3, spread=0.06)).round().astype(int),
        "price": around(15, 70, 190).round(2),
        "rating": np.where(
            rng.random(N_ROWS) < 0.2, np.nan, rng.normal(7.5, 0.8, N_ROWS).clip(0, 10).round(1)
        ),
    }
)
bikes, vans, trucks = (np.flatnonzero(vehicle == each) for each in range(3))
table.loc[bikes[20], "weight_kg"] = 190.0  # ordinary, but for a van
table.loc[trucks[50], "price"] = 19.0  # a slipped decimal point
table.loc[trucks[110], "vehicle"] = "bike"
table.loc[vans[60], "depot"] = "Nroth"
table.loc[vans[140], "date"] -= pd.DateOffset(years=10)
table.loc[vans[220], "distance_km"] = np.nan
table.to_csv(Path(__file__).with_name("deliveries.csv"), index=False, lineterminator="\n")
