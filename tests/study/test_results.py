"""The stored results are complete, and the code still produces them."""

import random
from importlib.metadata import version

import pytest

from rififi_lib.study import results
from rififi_lib.study.datasets import DATASETS, load
from rififi_lib.study.detection import beside_table3, rififi_auc
from rififi_lib.study.experiments import all_experiments
from rififi_lib.study.paths import ROOT
from rififi_lib.study.probes import TIE_DEPENDENT, agree

EXPERIMENTS = {each.name: each for each in all_experiments()}
SOURCES = b"".join(path.read_bytes() for path in sorted((ROOT / "rififi_lib").rglob("*.py")))
with_the_pins = pytest.mark.skipif(
    f"scikit-learn=={version('scikit-learn')}" not in (ROOT / "requirements.txt").read_text().split(),
    reason="the stored rows come from the pinned scikit-learn, and other releases route gaps differently",
)


def test_every_stored_file_belongs_to_an_experiment():
    assert {path.stem for path in results.FOLDER.glob("*.csv")} == set(EXPERIMENTS)
    assert {path.stem for path in results.FOLDER.glob("probes/*")} == set(EXPERIMENTS)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_whole_grid_is_stored(name):
    each = EXPERIMENTS[name]
    assert set(results.read(name, list(each.grid))) == set(map(each.key, each.cells()))


@with_the_pins
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_no_stored_row_is_outdated(name):
    each = EXPERIMENTS[name]
    assert each.outdated(each.families()) == set()


def is_small(cell):
    """The largest sets take some methods many seconds."""
    return cell.get("dataset") not in DATASETS or len(load(cell["dataset"]).X) < 4000


@with_the_pins
@pytest.mark.parametrize("name", [name for name, each in EXPERIMENTS.items() if not each.timing])
def test_a_new_sample_of_every_method_is_reproduced(name):
    """Every edit of the library draws another sample, and a failure can still be repeated."""
    each = EXPERIMENTS[name]
    families = [[cell for cell in cells if not each.lacks(cell)] for cells in each.families().values()]
    if not any(families):
        pytest.skip(f"needs {each.lacks(each.cells()[0])}")
    stored = results.read(name, list(each.grid))
    rng = random.Random(name.encode() + SOURCES)
    for cells in filter(None, families):
        cell = rng.choice(list(filter(is_small, cells)) or cells)
        if cell.get("method") in TIE_DEPENDENT:
            continue  # real sets hold too many ties; their probes are checked above
        found, expected = each(**cell), stored[each.key(cell)]
        assert agree(found, expected), (cell, found, expected)


def test_rififi_is_close_to_table_3():
    errors = beside_table3(rififi_auc.stored(margin=0.05, density_threshold=0.5))["error"].dropna()
    assert len(errors) == 13
    assert errors.abs().mean() <= 0.025
