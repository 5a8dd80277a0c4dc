"""The decomposition paper's experiments, a file for each table or figure."""

from .figure_1_sketch import decomposed_sketch
from .figure_2_roc import ROC_PANELS, decomposed_roc
from .figure_3_tsne import TSNE_SETS, decomposed_found_rows, tsne_layout
from .gains import by_k, compare_gains, gains
from .protocol import FEWER_SEEDS, GROUP_COUNTS, SEEDS, decompose, measure
from .section_4_4_cost import decomposed_cost, wrapper_cost
from .table_2_sizes import OTHER_FILES, decomposition_size
from .table_5_six_detectors import TABLE5_SETS, beside_table5, decomposed_detectors, detector_runs
from .tables_3_and_4_iforest import (
    beside_published,
    decomposed_iforest,
    decomposed_other_files,
    decomposed_variants,
    outlier_clusters,
    with_published,
)

__all__ = [
    "FEWER_SEEDS",
    "GROUP_COUNTS",
    "OTHER_FILES",
    "ROC_PANELS",
    "SEEDS",
    "TABLE5_SETS",
    "TSNE_SETS",
    "beside_published",
    "beside_table5",
    "by_k",
    "compare_gains",
    "decompose",
    "decomposed_cost",
    "decomposed_detectors",
    "decomposed_found_rows",
    "decomposed_iforest",
    "decomposed_other_files",
    "decomposed_roc",
    "decomposed_sketch",
    "decomposed_variants",
    "decomposition_size",
    "detector_runs",
    "gains",
    "measure",
    "outlier_clusters",
    "tsne_layout",
    "with_published",
    "wrapper_cost",
]
