"""Lanes are compiled for the machine's own vector width, so other widths need a process of their own."""

import os
import platform
import subprocess
import sys

import pytest

SCRIPT = """
import numpy as np
from rififi_lib import RIFIFI
from rififi_lib.distances.nearest import Search

X = np.random.default_rng(0).standard_cauchy((700, 5))
print(Search(X[:300]).find(X, 32).differences.tolist())
print(Search(X, squared=True).find(X, 32).rows.tolist())
print(RIFIFI(random_state=0).fit(X).anomaly_score(X).tolist())
"""


def output(**variables):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=os.environ | variables, capture_output=True, check=True
    )
    return done.stdout


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="names an x86 processor")
def test_the_narrowest_vectors_give_the_same_results(tmp_path):
    narrow = output(NUMBA_CPU_NAME="x86-64", NUMBA_CPU_FEATURES="", NUMBA_CACHE_DIR=str(tmp_path))
    assert narrow == output()
    assert narrow.count(b"\n") == 3
