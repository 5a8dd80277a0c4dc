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
        is_within = (sample >= low) & (sample <= high)
        own = _shares(is_within[is_own])
        contrast = own - _shares(is_within[~is_own])
        strongest = np.argsort(-contrast, kind="stable")[:MOST_TRAITS]
        shown = strongest[contrast[strongest] >= np.clip(contrast.max(), 0.01, LEAST_CONTRAST)]
        traits = [_trait(features[j], low[j], high[j], own[j], sample[~is_own, j]) for j in shown]
        descriptions.append(", ".join(traits))
    return descriptions


def _shares(holds: np.ndarray) -> np.ndarray:
    return holds.sum(axis=0, dtype=np.int32) / max(len(holds), 1)  # a cluster may have no sampled row


def _trait(feature: Feature, low: float, high: float, share: float, others: np.ndarray) -> str:
    if low == high:
        return f"{feature.name} is {feature.format(low)} ({share:.0%})"
    is_moment = feature.kind == "datetime" or isinstance(feature, TimeOfDay)
    below = np.count_nonzero(others < low)
    above = np.count_nonzero(others > high)
    if below > LOPSIDED * above:
        return f"{feature.name} {'late' if is_moment else 'high'}"
    if above > LOPSIDED * below:
        return f"{feature.name} {'early' if is_moment else 'low'}"
    return f"{feature.name} mid-range"
