"""Fig. 4: how high local anomalies score."""

from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import minmax_scale

from ..baselines import DETECTORS
from ..datasets import load, with_variants
from ..experiments import experiment
from ..results import Results
from .protocol import SEEDS


@experiment(
    "12",
    dataset=with_variants("local_anomalies"),
    method=["IF", "RIFIFI"],
    seed=SEEDS,
    quick=lambda cell: cell["dataset"] == "local_anomalies",
)
def local_anomaly_scores(dataset: str, method: str, seed: int) -> Results:
    """The mean min-max scaled score of each kind of row. The last two anomalies are the global ones."""
    data = load(dataset, seed)
    scores = minmax_scale(DETECTORS[method].scores(data.X, seed))
    anomalies = scores[data.y == 1]
    return {
        "regular": scores[data.y == 0].mean(),
        "local": anomalies[:-2].mean(),
        "global": anomalies[-2:].mean(),
        "auc": roc_auc_score(data.y, scores),
    }
