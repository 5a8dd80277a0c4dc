"""The decomposition paper's lines of the scorecard, from the stored full run."""

import pandas as pd

from ..datasets import published
from ..scorecard.side_by_side import beside_table2
from ..scorecard.verdicts import AUC_TOLERANCE, Claim, for_most_seeds, judge, worst
from . import runs as paper
from .tables import beside_published, beside_table5, detector_runs, gains


def claims() -> list[Claim]:
    names = published("decomposition_table02_datasets")["dataset"]
    iforest = paper.decomposed_iforest.stored(dataset=names)
    methods = published("decomposition_table05_true_positives")["detector"].unique()
    detectors = detector_runs(paper.TABLE5_SETS, paper.SEEDS, methods)
    sizes = beside_table2(paper.decomposition_size.stored(dataset=names), "decomposition")
    table3 = pd.concat(beside_published(iforest, measure) for measure in ("precision", "recall"))
    table4 = beside_published(iforest, "auc")
    table5 = beside_table5(detectors).xs("verdict", axis=1, level=1)
    flagged = "IForest's precision and recall for K = 1 to 5"
    found = "Outliers found by six detectors, without and after decomposition"
    return [
        _headline(iforest),
        _sketch(),
        Claim.of_table("Table 2", "Sizes of the data sets", sizes["verdict"], "entries", "21"),
        Claim.of_table("Table 3", flagged, table3["verdict"], "entries", "21"),
        Claim.of_table("Table 4", "IForest's AUC for K = 1 to 5", table4["verdict"], "entries", "21"),
        _outlier_clusters(iforest),
        Claim.of_table("Table 5", found, table5, "entries", "22"),
        _roc(detectors),
        _tsne(detectors),
        _cost(),
    ]


def _headline(iforest: pd.DataFrame) -> Claim:
    # The paper shows one run for each K, so the best K is taken within each seed.
    ours = gains(iforest, by=["seed", "dataset"]).groupby("seed").mean()
    theirs = gains(published("decomposition_table04_auc"), "auc_percent")["best K"].mean()
    return Claim(
        "Headline",
        "At its best K, decomposition raises IForest's AUC (mean of 8 sets)",
        f"{theirs:+.1f} points",
        f"{ours['best K'].mean():+.1f}; {ours['K = 3'].mean():+.1f} with K fixed at 3",
        judge(theirs, ours["best K"], 100 * AUC_TOLERANCE),
        "21",
    )


def _sketch() -> Claim:
    found = paper.decomposed_sketch.stored().pivot(
        index="seed", columns="n_clusters", values="true_positives"
    )
    ours = f"{found[1].mean():.1f} → {found[4].mean():.1f} found"
    verdict = for_most_seeds(found[4] > found[1], stand_in=True)
    return Claim(
        "Fig. 1", "Outliers missed globally stand out in their group", "a sketch", ours, verdict, "20"
    )


def _outlier_clusters(iforest: pd.DataFrame) -> Claim:
    arise = iforest.pivot_table("outlier_cluster_rows", "seed", "dataset", "max") > 0
    ours = "; ".join(f"{name} in {n} of {len(arise)} seeds" for name, n in arise.sum().items() if n)
    verdict = for_most_seeds(arise["satimage"] & (arise.sum(axis=1) == 1))
    return Claim("Section 5.3", "Outlier clusters arise on satimage only", "satimage", ours, verdict, "21")


def _gain_by_seed(detectors: pd.DataFrame, method: str, dataset: str, measure: str) -> pd.Series:
    """Each seed's mean over K = 2 to 5, minus the mean without decomposition."""
    runs = detectors[(detectors["method"] == method) & (detectors["dataset"] == dataset)]
    whole = runs["n_clusters"] == 1
    return runs[~whole].groupby("seed")[measure].mean() - runs[whole][measure].mean()


def _roc(detectors: pd.DataFrame) -> Claim:
    # The paper claims no gain for LOF.
    added = [_gain_by_seed(detectors, *panel, "auc") for panel in paper.ROC_PANELS if panel[0] != "LOF"]
    ours = ", ".join(f"{gain.mean():+.1f}" for gain in added) + " points of AUC"
    verdict = worst([for_most_seeds(gain > 0) for gain in added])
    return Claim("Fig. 2", "ROC curves rise for IForest, COPOD and PCA", "all rise", ours, verdict, "22")


def _tsne(detectors: pd.DataFrame) -> Claim:
    added = {name: _gain_by_seed(detectors, "kNN", name, "true_positives") for name in paper.TSNE_SETS}
    ours = "; ".join(f"{name} {gain.mean():+.1f}" for name, gain in added.items()) + " (mean over K)"
    claim = "kNN finds more outliers after decomposition (the counts are optdigits')"
    return Claim("Fig. 3", claim, "+11", ours, for_most_seeds(added["optdigits"] > 0), "22")


def _cost() -> Claim:
    seconds = paper.decomposed_cost.stored().pivot_table("seconds", ["method", "dataset"], "n_clusters")
    speedups = seconds[1] / seconds[5]
    ours = f"{speedups.min():.1f} to {speedups.max():.1f} times faster at K = 5"
    verdict = "reproduced" if speedups.min() > 1 else "differs"
    return Claim(
        "Section 4.4", "Decomposition makes quadratic detectors cheaper", "by argument", ours, verdict, "22"
    )
