"""The groups that the regular rows form, in words and on a map."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import svd

from ..context.reason_wording import as_text
from ..tables.cells import some_rows
from .findings import Report

MAP_ROWS = 1200
MAP_MARKS = 200
MAP_COLUMNS = 200
MAP_CATEGORIES = 8


class RowGroup(NamedTuple):
    n_rows: int  # of this file's regular rows
    description: str
    usual: list[tuple[str, str]]  # each column's name, and its range or commonest category


def describe_groups(report: Report) -> list[RowGroup]:
    detector = report.models.detector
    regular = report.rows[~report.rows["is_anomaly"]]
    sizes = np.bincount(regular["cluster"], minlength=detector.n_clusters_)
    groups = []
    for cluster, description in enumerate(detector.cluster_descriptions_):
        ends = zip(detector.profiles_.low[cluster], detector.profiles_.high[cluster], strict=True)
        usual = [
            (feature.name, " to ".join(dict.fromkeys(as_text(feature, *pair))))
            for feature, pair in zip(detector.encoding_.features, ends, strict=False)
        ]
        groups.append(RowGroup(int(sizes[cluster]), description, usual))
    return groups


def map_rows(report: Report) -> pd.DataFrame:
    """Some rows and the most unusual ones, with `x` and `y` from 0 to 1 on two principal components."""
    rows = report.rows
    marked = rows[rows["is_anomaly"]].nlargest(MAP_MARKS, "anomaly_score")
    shown = np.union1d(some_rows(len(rows), MAP_ROWS), marked.index)
    axes = [np.zeros((len(shown), 2))]  # so that one column also has two components
    for place, feature in enumerate(report.X.encoding.features[:MAP_COLUMNS]):
        column = report.X.rows.column(place)[shown]
        if feature.kind == "category":
            axes.append(column[:, None] == np.arange(min(MAP_CATEGORIES, len(feature.categories))))
        elif (present := column[~np.isnan(column)]).size:
            low, middle, high = np.quantile(present, [0.02, 0.5, 0.98])
            # Clipped, or one far row would squeeze all the others into a dot.
            axes.append(np.nan_to_num(3 * (column - middle) / (high - low or 1)).clip(-4, 4))
    scaled = np.column_stack(axes)
    points = np.zeros((len(shown), 2))
    components = svd(scaled - scaled.mean(axis=0), full_matrices=False)[0][:, :2]
    points[:, : components.shape[1]] = components - components.min(axis=0)
    points /= np.maximum(points.max(axis=0), 1e-9)
    return rows.iloc[shown].assign(x=points[:, 0], y=points[:, 1])
