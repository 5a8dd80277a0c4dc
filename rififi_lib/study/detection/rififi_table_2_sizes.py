"""Table 2: the sizes of the data sets."""

from ..datasets import load, suite
from ..experiments import experiment
from ..results import Results


@experiment("01", dataset=suite("rififi"))
def dataset_size(dataset: str) -> Results:
    data = load(dataset)
    return {"n_features": data.X.shape[1], "n_rows": len(data.X), "n_anomalies": data.y.sum()}
