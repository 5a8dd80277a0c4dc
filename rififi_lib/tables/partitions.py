"""Dask frames and arrays: fit on a sample, then compute lazily, a partition at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .features import some_rows

SAMPLE_ROWS = 100_000
SAMPLE_VALUES = 2**24


def is_dask(X: Any) -> bool:
    return hasattr(type(X), "__dask_graph__")  # a frame is slow to deny an attribute


def _whole_rows(X: Any) -> Any:
    if X.ndim != 2:
        raise ValueError(f"X must have rows and columns, but it has {X.ndim} dimension(s).")
    return X if hasattr(X, "columns") else X.rechunk({1: -1})


def _take(partition: Any, rows: np.ndarray) -> Any:
    return partition.take(rows, axis=0)


def draw_sample(X: Any) -> tuple[Any, int]:
    """A sample in memory, in which every row of `X` is as likely as any other, and the length of `X`."""
    import dask

    partitions = list(np.ravel(_whole_rows(X).to_delayed()) if hasattr(X, "chunks") else X.to_delayed())
    starts = np.cumsum([0, *dask.compute(*map(dask.delayed(len), partitions))])
    rows = some_rows(starts[-1], min(SAMPLE_ROWS, SAMPLE_VALUES // max(1, X.shape[1])))
    wanted = np.split(rows, np.searchsorted(rows, starts[1:-1]))
    parts = dask.compute(*map(dask.delayed(_take), partitions, map(np.subtract, wanted, starts)))
    return np.concatenate(parts) if hasattr(X, "chunks") else pd.concat(parts), int(starts[-1])


def _on_partition(compute: Callable[[Any], Any], nothing: Any, partition: Any) -> Any:
    return compute(partition) if len(partition) else nothing


def map_rows(compute: Callable[[Any], Any], X: Any, nothing: Any) -> Any:
    """`compute` on each partition, lazily. `nothing` is its result for no rows, and so gives the types."""
    X, work = _whole_rows(X), partial(_on_partition, compute, nothing)
    if hasattr(X, "columns"):
        return X.map_partitions(work, meta=nothing)
    chunks = (X.chunks[0], *nothing.shape[1:])
    return X.map_blocks(work, chunks=chunks, drop_axis=[1] if nothing.ndim == 1 else [], meta=nothing)
