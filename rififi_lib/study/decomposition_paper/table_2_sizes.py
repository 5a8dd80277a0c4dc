"""Table 2: the sizes of the data sets."""

from ..datasets import suite
from ..detection import dataset_size
from ..experiments import experiment
from ..results import Results

# The public files that have Table 2's sizes, where the authors' own do not.
OTHER_FILES = {"adbench/pendigits": "pendigits", "adbench/annthyroid": "thyroid"}


@experiment("21", dataset=[*suite("decomposition"), *OTHER_FILES])
def decomposition_size(dataset: str) -> Results:
    return dataset_size(dataset=dataset)
