"""The settings of FCF and EIF, which the RIFIFI paper does not give."""

import math
from typing import Any

from sklearn.metrics import roc_auc_score

from ..baselines import DETECTORS
from ..datasets import load, suite
from ..detection.protocol import MOST_SCORED, SEEDS, SUBSAMPLE_ROWS, draw_rows
from ..experiments import experiment
from ..results import Results

FCF_VARIANTS: dict[str, dict[str, Any]] = {
    "as in Table 3": {},
    "depth 8": {"max_depth": 8},
    "one column a cut": {"ndim": 1},
    "ten tries a cut": {"ntry": 10},
    "averaged gain": {"prob_pick_pooled_gain": 0, "prob_pick_avg_gain": 1},
}


@experiment("23", dataset=suite("rififi"), method="FCF", variant=list(FCF_VARIANTS))
def fcf_variants(dataset: str, method: str, variant: str) -> Results:
    """With one seed, and at most 20,000 evenly spaced rows."""
    data = load(dataset)
    rows = slice(None, None, math.ceil(len(data.X) / 20_000))
    scores = DETECTORS[method].scores(data.X[rows], 0, **FCF_VARIANTS[variant])
    return {"auc": roc_auc_score(data.y[rows], scores)}


@experiment("23", dataset=suite("rififi"), method="EIF", seed=SEEDS)
def unscaled_eif(dataset: str, method: str, seed: int) -> Results:
    """On the columns as they are. Table 3 standardises them first."""
    data = load(dataset)
    forest = DETECTORS[method].build(seed, sample_size=min(SUBSAMPLE_ROWS, len(data.X))).fit(data.X)
    scored = draw_rows(data.y, seed, MOST_SCORED)
    return {"auc": roc_auc_score(data.y[scored], forest.predict(data.X[scored]))}
