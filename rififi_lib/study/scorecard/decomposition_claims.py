"""The decomposition paper's lines of the scorecard."""

import pandas as pd

from .. import decomposition_paper as paper
from ..causes.kmeans import LARGER_K, larger_k
from ..datasets import published
from ..stand_ins.statements import sketch_statements
from ..stand_ins.variants import FIRST, draws_that_hold, on_variant
from .claim import Claim, Finding, Runs
from .side_by_side import beside_table2
from .verdicts import AUC_TOLERANCE, for_most_seeds, judge, worst

# Named, so that a data set or detector that a user adds is not computed for the scorecard.
SETS = published("decomposition_table02_datasets")["dataset"].tolist()
OTHER_DETECTORS = ["kNN", "PCA", "LOF", "COF", "COPOD"]


def _iforest(runs: Runs) -> pd.DataFrame:
    return runs(paper.decomposed_iforest, dataset=SETS)


def _detectors(runs: Runs) -> pd.DataFrame:
    return pd.concat([_iforest(runs), runs(paper.decomposed_detectors, method=OTHER_DETECTORS)])


def _gain_at_best_k(runs: Runs) -> Finding:
    # The paper shows one run for each K, so the best K is taken within each seed.
    ours = paper.gains(_iforest(runs), by=["seed", "dataset"]).groupby("seed").mean()
    theirs = paper.gains(published("decomposition_table04_auc"), "auc_percent")["best K"].mean()
    return Finding(
        f"{theirs:+.1f} points",
        f"{ours['best K'].mean():+.1f}; {ours['K = 3'].mean():+.1f} with K fixed at 3",
        judge(theirs, ours["best K"], 100 * AUC_TOLERANCE),
    )


def _sketch(runs: Runs) -> Finding:
    sketches = runs(paper.decomposed_sketch)
    without, after = on_variant(sketches, FIRST).groupby("n_clusters")["true_positives"].mean()
    ours = f"{without:.1f} found, then {after:.1f}"
    return Finding.on_stand_ins("a sketch", ours, draws_that_hold(sketch_statements, sketches))


def _sizes(runs: Runs) -> Finding:
    return Finding.of_table(beside_table2(runs(paper.decomposition_size, dataset=SETS), "decomposition"))


def _precision_and_recall(runs: Runs) -> Finding:
    tables = [paper.beside_published(_iforest(runs), measure) for measure in ("precision", "recall")]
    return Finding.of_table(pd.concat(tables))


def _auc(runs: Runs) -> Finding:
    return Finding.of_table(paper.beside_published(_iforest(runs), "auc"))


def _true_positives(runs: Runs) -> Finding:
    return Finding.of_table(paper.beside_table5(_detectors(runs)))


def _outlier_clusters(runs: Runs) -> Finding:
    arise = _iforest(runs).pivot_table("outlier_cluster_rows", "seed", "dataset", "max") > 0
    ours = "; ".join(f"{name} for {n} of {len(arise)} seeds" for name, n in arise.sum().items() if n)
    return Finding("satimage", ours, for_most_seeds(arise["satimage"] & (arise.sum(axis=1) == 1)))


def _gain_by_seed(runs: Runs, method: str, dataset: str, measure: str) -> pd.Series:
    """Each seed's mean over K = 2 to 5, minus the mean without decomposition."""
    detectors = _detectors(runs)
    own = detectors[(detectors["method"] == method) & (detectors["dataset"] == dataset)]
    is_whole = own["n_clusters"] == 1
    return own[~is_whole].groupby("seed")[measure].mean() - own[is_whole][measure].mean()


def _roc(runs: Runs) -> Finding:
    panels = [panel for panel in paper.ROC_PANELS if panel[0] != "LOF"]  # the paper claims no gain for LOF
    added = [_gain_by_seed(runs, *panel, "auc") for panel in panels]
    ours = "AUC " + ", ".join(f"{gain.mean():+.1f}" for gain in added)
    return Finding("all rise", ours, worst([for_most_seeds(gain > 0) for gain in added]))


def _tsne(runs: Runs) -> Finding:
    added = {name: _gain_by_seed(runs, "kNN", name, "true_positives") for name in paper.TSNE_SETS}
    ours = "mean over K: " + ", ".join(f"{name} {gain.mean():+.1f}" for name, gain in added.items())
    return Finding("+11", ours, for_most_seeds(added["optdigits"] > 0))


def _cost(runs: Runs) -> Finding:
    seconds = runs(paper.decomposed_cost).pivot_table("seconds", ["method", "dataset"], "n_clusters")
    speedups = seconds[1] / seconds[5]
    ours = f"{speedups.min():.1f} to {speedups.max():.1f} times faster at K = 5"
    return Finding("by argument", ours, "reproduced" if speedups.min() > 1 else "differs")


def _beyond_five(runs: Runs) -> Finding:
    at_five = _iforest(runs).query("n_clusters == 5").groupby("dataset")["auc"].mean()
    is_lower = runs(larger_k, dataset=SETS).groupby("dataset")["auc"].mean() < at_five
    ours = f"AUC is lower on {is_lower.sum()} of {len(is_lower)}, over K = {LARGER_K[0]} and {LARGER_K[1]}"
    return Finding("on most sets", ours, for_most_seeds(is_lower))


CLAIMS = [
    Claim(
        "Headline",
        "At its best K, decomposition raises IForest's AUC (mean of 8 sets)",
        _gain_at_best_k,
        "21#decomposition_gains",
        cause="Most of the gap is [two cells](23#the-headline-of-the-second-paper) of Table 4",
        changed="b",
    ),
    Claim(
        "Table 2",
        "Sizes of the data sets",
        _sizes,
        "21#decomposition_table02_datasets",
        cause="The authors' own pendigits and thyroid files [have other sizes](21#decomposition_other_files)",
    ),
    Claim(
        "Table 3",
        "IForest's precision and recall for K = 1 to 5",
        _precision_and_recall,
        "21#decomposition_table03_precision_recall",
        cause="All but one of the cells that differ are [ecoli's](23#ecoli), whose partition hangs on "
        "the columns' scales",
        changed="b",
        panel="Decomposition, Table 3: %",
    ),
    Claim(
        "Table 4",
        "IForest's AUC for K = 1 to 5",
        _auc,
        "21#decomposition_table04_by_k",
        cause="[ecoli](23#ecoli), as above. No cause found for [one cell each of waveform and "
        "thyroid](23#waveform-and-thyroid): we tried other scales, detectors and scores",
        changed="b",
        panel="Decomposition, Table 4: AUC, %",
    ),
    Claim(
        "Table 5",
        "Outliers found by six detectors, without and after decomposition",
        _true_positives,
        "22#decomposition_table05_true_positives",
        cause="[Likely slips](23#each-row-its-own-neighbour): a repeated pair, a lost digit, and a count "
        "that the paper's Table 3 contradicts",
        changed="bc",
        panel="Decomposition, Table 5: counts",
    ),
    Claim(
        "Fig. 1",
        "Outliers missed globally stand out in their group",
        _sketch,
        "20#decomposition_fig01_sketch",
        cause="It fails on [looser clusters](23#the-stand-ins)",
        changed="bd",
    ),
    Claim(
        "Fig. 2",
        "ROC curves rise for IForest, COPOD and PCA",
        _roc,
        "22#decomposition_fig02_roc",
        changed="b",
    ),
    Claim(
        "Fig. 3",
        "kNN finds more outliers after decomposition (the counts are optdigits')",
        _tsne,
        "22#decomposition_fig03_tsne",
        changed="bc",
    ),
    Claim(
        "Section 4.4",
        "Decomposition makes quadratic detectors cheaper",
        _cost,
        "22#decomposition_cost",
        cause="kNN takes only milliseconds on waveform, so there the fixed cost of each fit decides",
    ),
    Claim(
        "Section 5.3",
        "Outlier clusters arise on satimage only",
        _outlier_clusters,
        "21#decomposition_outlier_clusters",
        cause="It takes [ten starts of k-means](23#starts-of-k-means)",
        changed="b",
    ),
    Claim(
        "Section 5.6",
        "Results deteriorate beyond K = 5",
        _beyond_five,
        "23#decomposition_larger_k",
        cause="The paper gives no numbers. [Ours](23#beyond-five-groups) go both ways",
    ),
]
