"""The draws of D1 to D5, and the forest that all their experiments use."""

from typing import Any

from ...forest import RIFIFI
from ..baselines import DETECTORS
from ..datasets import Dataset, load, suite, with_variants
from ..detection import SEEDS
from ..results import Cell
from ..synthetic import VARIANTS

GRID: dict[str, Any] = {"dataset": with_variants(*suite("synthetic")), "redrawn": [0, 1], "seed": SEEDS}
FORESTS = ("RIFIFI", "IF")


def with_clusters(names: list[str]) -> list[str]:
    """The data sets whose true clusters are known; D1 to D5 if there are none."""
    if unusable := [name for name in names if not load(name).clusters]:
        print(f"No true clusters are known for {', '.join(unusable)}: left out.")
    return [name for name in names if name not in unusable] or suite("synthetic")


def is_variant(cell: Cell) -> bool:
    return cell["dataset"].partition("/")[2] in VARIANTS


def is_needed(cell: Cell) -> bool:
    """Variants serve only the verdicts, which are taken on redrawn data."""
    return bool(cell["redrawn"]) or not is_variant(cell)


def draw(dataset: str, redrawn: int, seed: int) -> Dataset:
    return load(dataset, seed if redrawn else 0)


def published_forest(seed: int, **settings: float) -> RIFIFI:
    return DETECTORS["RIFIFI"].build(seed, **settings)
