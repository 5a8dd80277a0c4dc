"""Table 6: detection on D1 to D4."""

from sklearn.metrics import roc_auc_score

from ..baselines import DETECTORS
from ..detection import DEFAULTS
from ..experiments import experiment
from ..results import Results
from .draws import FORESTS, GRID, draw, is_needed, is_variant


@experiment(
    "15",
    **GRID,
    **DEFAULTS,
    detectors=FORESTS,
    only=lambda cell: is_needed(cell) and not cell["dataset"].startswith("D5"),  # D5 has no anomalies
    quick=lambda cell: cell["seed"] == 0 and not is_variant(cell),
)
def stand_in_auc(dataset: str, redrawn: int, seed: int, **settings: float) -> Results:
    data = draw(dataset, redrawn, seed)
    scores = {"IF": DETECTORS["IF"].scores(data.X, seed)}
    scores["RIFIFI"] = DETECTORS["RIFIFI"].scores(data.X, seed, **settings)
    return [{"forest": name, "auc": roc_auc_score(data.y, score)} for name, score in scores.items()]
