"""Fig. 3: the outliers that kNN finds, on a t-SNE layout."""

import numpy as np
from sklearn.manifold import TSNE

from ..datasets import load
from ..experiments import experiment
from ..results import Results
from .protocol import GROUP_COUNTS, decompose, flagged_rows

TSNE_SETS = ["waveform", "optdigits"]


@experiment("22", dataset=TSNE_SETS, method="kNN", n_clusters=GROUP_COUNTS, seed=0)
def decomposed_found_rows(dataset: str, method: str, n_clusters: int, seed: int) -> Results:
    data = load(dataset)
    flagged = flagged_rows(decompose(data.X, method, n_clusters, seed), method, data.X)
    return [{"row": row, "found": int(flagged[row])} for row in np.flatnonzero(data.y)]


# Not a timing, but like one it differs between machines: t-SNE amplifies rounding.
@experiment("22", dataset=TSNE_SETS, timing=True)
def tsne_layout(dataset: str) -> Results:
    layout = TSNE(perplexity=30, max_iter=1000, random_state=0).fit_transform(load(dataset).X)
    return [{"x": x, "y": y} for x, y in layout.round(1)]
