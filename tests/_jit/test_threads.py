import os
import subprocess
import sys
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


def run(script, **options):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, **options)
    return done.stdout + done.stderr


def test_a_thread_that_outlives_the_main_one_can_still_score():
    script = """
import threading
import numpy as np
from rififi_lib import RIFIFI

X = np.random.default_rng(0).normal(size=(200_000, 5))
forest = RIFIFI(random_state=0, n_jobs=2).fit(X)
scores = forest.anomaly_score(X)

def score_late():
    threading.main_thread().join()
    print(np.array_equal(forest.anomaly_score(X), scores))

threading.Thread(target=score_late).start()
"""
    assert run(script) == "True\n"


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "adding.py").write_text(
        "from rififi_lib._jit.threads import kernel\n@kernel\ndef add(a, b): return a + b"
    )
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in a folder's place stops even the superuser
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert run("import adding; print(adding.add(1, 2))", cwd=tmp_path, env=os.environ | homes) == "3\n"
