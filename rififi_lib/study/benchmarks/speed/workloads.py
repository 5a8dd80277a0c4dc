"""The tables on which speed is measured, and the containers that users hold them in."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from ...datasets import DATASETS, load
from .. import real_tables

FRAMES = {"diamonds": "ggplot2", "flights": "nycflights13"}  # real tables with text, by their R packages
N_GROUPS = 3


@lru_cache(maxsize=1)
def table(name: str) -> Any:
    """A real table by name, or three Gaussian groups named "ROWS x COLUMNS", with an optional last word.

    "gaps" blanks a tenth of the values, and "skewed" takes their exponential.
    """
    if name in DATASETS:
        return load(name).X
    if name in real_tables.NAMES:
        return real_tables.prepare(real_tables.load(name))
    if name in FRAMES:
        frame = real_tables.load(f"{FRAMES[name]}/{name}")
        return frame.drop(columns=["rownames", "tailnum", "time_hour"], errors="ignore")
    n_rows, _, n_columns, *variant = name.replace(",", "").split()
    rng = np.random.default_rng(0)
    centres = rng.uniform(-3, 3, (N_GROUPS, int(n_columns)))
    X = centres[rng.integers(N_GROUPS, size=int(n_rows))]
    X += rng.standard_normal(X.shape)
    if variant == ["skewed"]:
        return np.exp(X)
    if variant == ["gaps"]:
        return np.where(rng.random(X.shape) < 0.1, np.nan, X)
    return X


def is_real(name: str) -> bool:
    return name in DATASETS or is_frame(name)


def is_frame(name: str) -> bool:
    return name in FRAMES or name in real_tables.NAMES


def as_frame(X: Any) -> pd.DataFrame:
    """A frame with each column in its own array, as `read_csv` makes it."""
    if isinstance(X, pd.DataFrame):
        return X
    return pd.DataFrame({f"x{column}": X[:, column].copy() for column in range(X.shape[1])}, copy=False)


def as_dask(X: np.ndarray) -> Any:
    return import_module("dask.array").from_array(X, chunks=(250_000, -1), name=False).persist()


CONTAINERS: dict[str, Callable[[Any], Any]] = {"frame": as_frame, "Dask": as_dask}
