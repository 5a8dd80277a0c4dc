"""RIFIFI's AUC if its margins were half as wide as we read them."""

from ..datasets import suite
from ..detection import SEEDS, rififi_auc
from ..experiments import experiment
from ..results import Results


@experiment(
    "23",
    dataset=suite("rififi"),
    method="RIFIFI",
    margin=[0.025, 0.05, 0.075],
    density_threshold=[0.5, 1.0],
    seed=SEEDS,
    quick=lambda cell: cell["seed"] == 0,
)
def halved_margin_auc(margin: float, **cell: str | float) -> Results:
    return rififi_auc(margin=margin / 2, **cell)
