"""Dask frames and arrays: fit on a sample, then compute lazily, a partition at a time."""

import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .cells import some_rows

SAMPLE_ROWS = 100_000
SAMPLE_VALUES = 2**24


def _whole_rows(X: Any) -> Any:
    if X.ndim != 2:
        raise ValueError(f"X must have rows and columns, but it has {X.ndim} dimension(s).")
    return X if hasattr(X, "columns") else X.rechunk({1: -1})


def _take(partition: Any, rows: np.ndarray) -> Any:
    return partition.take(rows, axis=0)


def draw_sample(X: Any) -> tuple[Any, int]:
    """A sample in memory, in which every row of `X` is as likely as any other, and the length of `X`."""
    import dask

    is_frame = hasattr(X, "columns")
    partitions = list(X.to_delayed() if is_frame else np.ravel(_whole_rows(X).to_delayed()))
    starts = np.cumsum([0, *dask.compute(*map(dask.delayed(len), partitions))])
    rows = some_rows(starts[-1], min(SAMPLE_ROWS, SAMPLE_VALUES // max(1, X.shape[1])))
    wanted = np.split(rows, np.searchsorted(rows, starts[1:-1]))
    parts = dask.compute(*map(dask.delayed(_take), partitions, map(np.subtract, wanted, starts)))
    if not is_frame:
        return np.ma.concatenate(parts), int(starts[-1])  # np.concatenate would drop a mask
    # Joining partitions whose categories differ would give plain numbers or text.
    categorical = [name for name, dtype in X.dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
    return pd.concat(parts).astype(dict.fromkeys(categorical, "category")), int(starts[-1])


def empty_index(X: Any) -> pd.Index | None:
    """The type of a frame's index, without computing it."""
    if not hasattr(X, "columns"):
        return None
    from dask.dataframe.utils import make_meta

    return make_meta(X).index


def _on_partition(frozen: bytes, nothing: Any, partition: Any) -> Any:
    return pickle.loads(frozen)(partition) if len(partition) else nothing


def map_rows(compute: Callable[[Any], Any], X: Any, nothing: Any) -> Any:
    """`compute` on each partition, lazily. `nothing` is its result for no rows, and so gives the types."""
    import cloudpickle

    # As bytes, the function and its model are a value: a later refit cannot reach them.
    work = partial(_on_partition, cloudpickle.dumps(compute), nothing)
    X = _whole_rows(X)
    if hasattr(X, "columns"):
        return X.map_partitions(work, meta=nothing)
    chunks = (X.chunks[0], *nothing.shape[1:])
    return X.map_blocks(work, chunks=chunks, drop_axis=[1] if nothing.ndim == 1 else [], meta=nothing)
