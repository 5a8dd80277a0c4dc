"""Choosing the k lowest of some hundred distinct integer keys.

As no two keys are equal, some limit admits exactly k. Finding it takes only vector steps, where sorting would
mispredict a branch for most keys. The keys must be followed by `WIDTH` of the largest integer: see `close`.
"""

import numpy as np

from .lanes import count_bits, load, store, take
from .threads import inlined

STEP = 16  # 32-bit values in the widest vector register
WIDTH = 2 * STEP
ZEROS = np.zeros(WIDTH, np.float32)  # where sums of lanes begin
BYTE = 8
BITS = np.unpackbits(np.arange(2**BYTE, dtype=np.uint8)[:, None], axis=1, bitorder="little")
# For each byte, the places of the bits that are set, and then the others.
SET_FIRST = np.argsort(BITS == 0, kind="stable").astype(np.uint8)


@inlined
def close(keys: np.ndarray, n_keys: int) -> None:
    store(keys, n_keys, max(load(keys, n_keys, WIDTH), np.iinfo(keys.dtype).max))


@inlined
def count_up_to(keys: np.ndarray, n_keys: int, limit: int) -> int:
    count = 0
    for first in range(0, n_keys, WIDTH):
        count += count_bits(load(keys, first, WIDTH) <= limit)
    return count


@inlined
def keep_between(keys: np.ndarray, n_keys: int, low: int, high: int) -> int:
    """Move the int32 keys from `low` to `high` to the front, in their order, and count them."""
    n_kept = 0
    for first in range(0, n_keys, BYTE):
        some = load(keys, first, BYTE)
        kept = (some >= low) & (some <= high)
        store(keys, n_kept, take(some, load(SET_FIRST, BYTE * kept, BYTE)))
        n_kept += count_bits(kept)
    close(keys, n_kept)
    return n_kept


@inlined
def limit_for(k: int, keys: np.ndarray, n_keys: int, low: int, high: int) -> int:
    """The limit that admits k of at least so many keys from `low` to `high`. A pass quarters that range."""
    while True:
        step, a, b, c = (high - low >> 2) + 1, 0, 0, 0
        for first in range(0, n_keys, WIDTH):
            some = load(keys, first, WIDTH)
            a += count_bits(some <= low + step - 1)
            b += count_bits(some <= low + 2 * step - 1)
            c += count_bits(some <= low + 3 * step - 1)
        low += step * ((a < k) + (b < k) + (c < k))
        high = min(high, low + step - 1)
        if (a == k) | (b == k) | (c == k) | (low == high):
            return high
