"""The RIFIFI paper's experiments on detection: Tables 2 to 5, and Figs. 3 to 5."""

from .protocol import DEFAULTS, SEEDS, classic_depth, published_scores
from .rififi_figure_4_local_anomalies import local_anomaly_scores
from .rififi_table_2_sizes import dataset_size
from .rififi_table_4_wood_ranking import as_ranks, baseline_top_rows, rififi_top_rows
from .rififi_tables_3_and_5_auc import baseline_auc, beside_table3, beside_table5, by_method, rififi_auc

__all__ = [
    "DEFAULTS",
    "SEEDS",
    "as_ranks",
    "baseline_auc",
    "baseline_top_rows",
    "beside_table3",
    "beside_table5",
    "by_method",
    "classic_depth",
    "dataset_size",
    "local_anomaly_scores",
    "published_scores",
    "rififi_auc",
    "rififi_top_rows",
]
