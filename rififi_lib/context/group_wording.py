"""What sets each cluster apart from the others, in words: "vehicle is truck (98%), weight_kg high"."""

import numpy as np

from ..tables.features import Feature
from .group_profiles import Profiles
from .view import TimeOfDay

MOST_TRAITS = 3
LEAST_CONTRAST = 0.3  # between the share of a cluster's rows that have a trait, and that of the other rows
LOPSIDED = 4  # times as many of the other rows lie on one side of a range that is high or low


def describe_groups(
    sample: np.ndarray, clusters: np.ndarray, profiles: Profiles, features: list[Feature]
) -> list[str]:
    """From regular rows and their clusters. A lone cluster has nothing to be set apart from."""
    if len(profiles.low) == 1:
        return [""]
    descriptions = []
    for cluster, (low, high) in enumerate(zip(profiles.low, profiles.high, strict=True)):
        is_own = clusters == cluster
        # A trait is a range that holds most of the cluster's values. A category's is the commonest one.
        _, own, _ = _shares(sample[is_own], low, high)
        below, within, above = _shares(sample[~is_own], low, high)
        contrast = own - within
        strongest = np.argsort(-contrast, kind="stable")[:MOST_TRAITS]
        shown = strongest[contrast[strongest] >= np.clip(contrast.max(), 0.01, LEAST_CONTRAST)]
        traits = [_trait(features[j], low[j], high[j], own[j], below[j], above[j]) for j in shown]
        descriptions.append(", ".join(traits))
    return descriptions


def _shares(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """For each column, the shares of the rows below, within and above a range. A gap is in none of them."""
    parts = values < low, (values >= low) & (values <= high), values > high
    return np.sum(parts, axis=1) / max(len(values), 1)


def _trait(feature: Feature, low: float, high: float, share: float, below: float, above: float) -> str:
    if low == high:
        return f"{feature.name} is {feature.format(low)} ({share:.0%})"
    is_moment = feature.kind == "datetime" or isinstance(feature, TimeOfDay)
    if below > LOPSIDED * above:
        return f"{feature.name} {'late' if is_moment else 'high'}"
    if above > LOPSIDED * below:
        return f"{feature.name} {'early' if is_moment else 'low'}"
    return f"{feature.name} mid-range"
