"""The tuned constants of `LeafClustering`. The ablation changes one at a time."""

from typing import NamedTuple


class Design(NamedTuple):
    # Links and merging
    n_neighbours: int = 32
    n_trees: int = 64
    density_threshold: float = 2.0  # RIFIFI's η
    least_share: float = 0.1  # added to the share of common leaves, so that no link vanishes
    one_sided: float = 0.1  # the weight of closeness that need not be returned
    smallest: int = 10  # rows in a cluster, in all but small samples

    # The number of clusters
    price: float = 1.45  # of a cluster, in evidence
    neck_weight: float = 1.0
    chance: float = 1.2  # points that chance may keep from the border of the smallest cluster
    inner_power: float = 3.0  # of a merge's smaller side, as its weight among a group's inner borders
    most_dimensions: float = 4.0  # beyond these, a radius says too little about the density
    valley_weight: float = 0.17
    window: float = 1.4  # in median ways to the border


DESIGN = Design()
