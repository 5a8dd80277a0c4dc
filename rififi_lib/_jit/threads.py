"""Compiled kernels on ordinary threads.

numba's own thread pools are not all safe under concurrent callers or after a fork. Kernels that release
the GIL, on Python threads, are.
"""

import os
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numba
from numba.extending import register_jitable

Result = TypeVar("Result")

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}  # no C caller needs an entry

# numba's disk cache sees edits only to a kernel's own file, but kernels also draw on these folders.
_SHARED = [Path(__file__).parents[1] / folder for folder in ("_jit", "trees", "distances")]


@cache
def _version(own_folder: Path) -> int:
    sources = [path for folder in (*_SHARED, own_folder) for path in sorted(folder.glob("*.py"))]
    return zlib.crc32(b"".join(path.read_bytes() for path in sources))


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, keep the result on disk, and release the GIL while running.

    A kernel must not return a tuple of arrays: numba crashes if Ctrl-C arrives while it builds one.
    """
    version = _version(Path(function.__code__.co_filename).parent)
    function.__qualname__ += f"_{version:x}"  # the cache files are named after it
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled.enable_caching()
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """For a kernel's small steps: a real call would count references to every array that it is handed.

    They are compiled and cached as part of their kernel. Called from Python, they are plain functions.
    """
    return register_jitable(forceinline=True, **_OPTIONS)(function)


@cache
def _allowed_cores() -> int:
    return joblib.cpu_count()  # honours affinity and container quotas, but takes too long to ask each time


@cache
def _pool(_process_id: int, n_workers: int) -> ThreadPoolExecutor:
    """A pool for each process, because a forked child inherits its parent's pool without the threads."""
    return ThreadPoolExecutor(n_workers, thread_name_prefix="rififi")


def n_threads(n_jobs: int | None) -> int:
    """The number of threads that `n_jobs` asks for: None is one, -1 every core, -2 all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be a number of threads, or -1 for every core; got {n_jobs!r}.")
    return n_jobs if n_jobs > 0 else max(1, _allowed_cores() + 1 + n_jobs)


def map_blocks(
    work: Callable[[int, int], Result], n_items: int, block_size: int, n_jobs: int | None
) -> list[Result]:
    """Call `work(start, stop)` on consecutive blocks of items, and return the results in order."""
    if n_items <= block_size:
        return [work(0, n_items)]
    blocks = list(enumerate(range(0, n_items, block_size)))
    results: dict[int, Result] = {}
    waiting = iter(blocks)

    def take_blocks() -> None:
        try:
            for number, start in waiting:
                results[number] = work(start, min(start + block_size, n_items))
        finally:
            list(waiting)  # after an error or Ctrl-C, leave nothing for the other threads to start

    n_helpers = n_threads(n_jobs) - 1
    helpers = []
    with suppress(RuntimeError):  # once the main thread has ended, pools take no work: go on alone
        for _ in range(min(n_helpers, len(blocks) - 1)):
            helpers.append(_pool(os.getpid(), n_helpers).submit(take_blocks))
    take_blocks()
    for helper in helpers:
        # A helper still queued behind another caller's work has nothing left to do.
        if not helper.cancel():
            helper.result()
    return [results[number] for number, _ in blocks]
