"""The two ways to flag a neighbour-based detector's own training rows."""

from ..baselines import DETECTORS
from ..datasets import load
from ..decomposition_paper import TABLE5_SETS
from ..experiments import experiment
from ..results import Results


@experiment("23", dataset=TABLE5_SETS, method=["kNN", "LOF", "COF", "PCA", "COPOD"])
def found_by_predict(dataset: str, method: str) -> Results:
    """True positives as the fit labels them, and as `predict` does, where each row is its own neighbour."""
    data = load(dataset)
    detector = DETECTORS[method].build(0).fit(data.X)
    return {"fit": data.y @ detector.labels_, "predict": data.y @ detector.predict(data.X)}
