"""How arrays are handed to kernels, and how kernels hold them."""

from typing import Any

import numpy as np
import psutil
from numba import extending, types

from .threads import inlined

intrinsic: Any = extending.intrinsic(prefer_literal=True)


def refuse_beyond_memory(needed: int, job: str, advice: str) -> int:
    """Refuse a `job` of `needed` bytes before it allocates them, or say how many such jobs fit at once."""
    free = psutil.virtual_memory().available
    if needed > free:
        raise MemoryError(f"{job} needs {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free. {advice}")
    return free // max(needed, 1)


def plain(array: np.ndarray) -> np.ndarray:
    """The array in the one form that kernels are compiled for: C-ordered, aligned and read-only."""
    view = array.view() if array.flags.c_contiguous and array.flags.aligned else array.copy()
    view.flags.writeable = False
    return view


def flatten(X: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """The memory under `X` and its strides, so that one compiled kernel serves C and Fortran order.

    The strides are (n_columns, 1), or (1, at least n_rows). Any other layout is copied into the first.
    """
    row_step, column_step = X.strides[0] // 8, X.strides[1] // 8
    if len(X) == 1 or X.flags.c_contiguous or row_step != 1 or column_step < len(X) or not X.flags.aligned:
        return plain(X).reshape(-1), (X.shape[1], 1)
    extent = len(X) + (X.shape[1] - 1) * column_step
    return np.lib.stride_tricks.as_strided(X, (extent,), (8,), writeable=False), (1, column_step)


@inlined
def aligned_empty(size: int, dtype: Any) -> np.ndarray:
    """An array that starts on a cache line, because a vector that spans two takes twice as long to load."""
    space = np.empty(size + 64, dtype)
    return space[-np.int64(space.ctypes.data) % 64 // space.itemsize :][:size]


def aligned(array: np.ndarray) -> np.ndarray:
    """A C-ordered copy that starts on a cache line."""
    copy = aligned_empty(array.size, array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


@intrinsic
def borrow(_typing: Any, arguments: Any) -> Any:
    """An array, or a tuple with arrays, whose references are not counted. Only for a kernel's own arguments.

    The caller keeps those alive anyway. Counting at every view and call can take longer than the work.
    Not for a kernel with a comprehension or closure: there numba drops writes that it takes to be unread.
    """

    def without_owner(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = array.meminfo.type(None)
            return array._getvalue()
        fields: Any = kind if isinstance(kind, types.BaseTuple) else []
        for place, field in enumerate(fields):
            borrowed = without_owner(context, builder, field, builder.extract_value(value, place))
            value = builder.insert_value(value, borrowed, place)
        return value

    def build(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return without_owner(context, builder, arguments, values[0])

    return arguments(arguments), build
