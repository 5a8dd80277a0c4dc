import threading

import pytest

from rififi_lib._jit.threads import map_blocks


@pytest.mark.parametrize("n_jobs", [None, 1, 3, -1])
def test_blocks_cover_all_items_and_come_back_in_order(n_jobs):
    assert map_blocks(lambda *block: block, 10, 4, n_jobs) == [(0, 4), (4, 8), (8, 10)]


def test_blocks_run_at_the_same_time():
    both = threading.Barrier(2, timeout=30)
    assert sorted(map_blocks(lambda start, stop: both.wait(), 2, 1, 2)) == [0, 1]


def test_an_error_in_another_thread_reaches_the_caller():
    both = threading.Barrier(2, timeout=30)

    def fail_off_the_main_thread(start, stop):
        both.wait()
        if threading.current_thread().name.startswith("rififi"):
            raise KeyError(start)

    with pytest.raises(KeyError):
        map_blocks(fail_off_the_main_thread, 2, 1, 2)


def test_nested_calls_do_not_wait_for_each_other():
    def inner(start, stop):
        return sum(map_blocks(lambda first, end: end - first, 100, 7, 2))

    assert map_blocks(inner, 6, 1, 2) == [100] * 6
