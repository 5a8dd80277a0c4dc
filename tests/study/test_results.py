"""The stored results are complete, and the code still produces them."""

import random

import pandas as pd
import pytest

from rififi_lib.study import results
from rififi_lib.study.datasets import DATASETS, load
from rififi_lib.study.detection import rififi_auc
from rififi_lib.study.experiments import all_experiments
from rififi_lib.study.rififi_paper.tables import beside_table3

EXPERIMENTS = {each.name: each for each in all_experiments()}


def test_every_stored_file_belongs_to_an_experiment():
    assert {path.stem for path in results.FOLDER.glob("*.csv")} == set(EXPERIMENTS)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_whole_grid_is_stored(name):
    each = EXPERIMENTS[name]
    assert set(results.read(name, list(each.grid))) == set(map(each.key, each.cells()))


@pytest.mark.parametrize("name", [name for name, each in EXPERIMENTS.items() if not each.timing])
def test_a_sample_of_stored_rows_is_reproduced(name):
    each = EXPERIMENTS[name]
    cells = [cell for cell in each.cells() if not each.lacks(cell)]
    if not cells:
        pytest.skip(f"needs {each.lacks(each.cells()[0])}")
    # The largest sets take some methods many seconds.
    small = [
        cell for cell in cells if cell.get("dataset") not in DATASETS or len(load(cell["dataset"]).X) < 12_000
    ]
    stored = results.read(name, list(each.grid))
    for cell in random.Random(0).sample(small or cells, 1 + len(small) // 100 if len(small) < 500 else 6):
        found, expected = pd.DataFrame(each(**cell)), pd.DataFrame(stored[each.key(cell)])
        pd.testing.assert_frame_equal(
            found, expected[found.columns], check_dtype=False, atol=1e-4, obj=str(cell)
        )


def test_rififi_is_close_to_table_3():
    errors = beside_table3(rififi_auc.stored(margin=0.05, density_threshold=0.5))["error"].dropna()
    assert len(errors) == 13
    assert errors.abs().mean() <= 0.025
