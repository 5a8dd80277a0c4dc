"""The RIFIFI paper's experiments on generated data: Tables 6 to 10, and what its figures are said to show.

The data are stand-ins, so only the direction of a comparison can be checked. Runs with `redrawn` 0 share the
draw that tables and figures show. Runs with `redrawn` 1 have a draw each, and decide the verdicts,
together with those on each stand-in's variants, such as "D4/looser".
"""

from .draws import published_forest, with_clusters
from .rififi_figures_1_and_2_toy import toy_trees
from .rififi_table_6_auc import stand_in_auc
from .rififi_table_10_ari import partitions, stand_in_ari
from .rififi_tables_7_to_9_leaves import leaf_statistics, measure_leaves, scaled_pairs, surprising_pairs

__all__ = [
    "leaf_statistics",
    "measure_leaves",
    "partitions",
    "published_forest",
    "scaled_pairs",
    "stand_in_ari",
    "stand_in_auc",
    "surprising_pairs",
    "toy_trees",
    "with_clusters",
]
