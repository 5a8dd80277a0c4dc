"""How much it matters that our copy of arrhythmia has more rows than the RIFIFI paper's."""

from sklearn.metrics import roc_auc_score

from ..datasets import load
from ..detection.protocol import draw_rows, published_scores
from ..experiments import experiment
from ..results import Results

PAPERS_ROWS = {1: 57, 0: 363}  # anomalies and regular rows, as in its Table 2


@experiment("23", dataset="arrhythmia", method="RIFIFI", seed=range(100))
def smaller_copy_auc(dataset: str, method: str, seed: int) -> Results:
    """On random rows of our copy, as many of each kind as the paper had."""
    data = load(dataset)
    rows = draw_rows(data.y, seed, PAPERS_ROWS)
    return {"auc": roc_auc_score(data.y[rows], published_scores(data.X[rows], seed))}
