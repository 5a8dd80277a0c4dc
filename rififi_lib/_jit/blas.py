"""Matrix products on the calling thread alone.

BLAS has one pool of threads for the process. Our threads would queue for it, and between small products its
workers spin on the cores that ours need.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock = Lock()
_limit = ExitStack()
_n_callers = 0


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")  # finding them takes milliseconds


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The limit holds for the whole process, so the first caller in sets it and the last one out lifts it."""
    global _n_callers
    with _lock:
        if not _n_callers:
            _limit.enter_context(_libraries().limit(limits=1))
        _n_callers += 1
    try:
        yield
    finally:
        with _lock:
            _n_callers -= 1
            if not _n_callers:
                _limit.close()
