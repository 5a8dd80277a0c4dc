"""The RIFIFI paper's lines of the scorecard."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.decomposition import PCA

from .. import detection, stand_ins
from ..datasets import load, published, suite
from ..detection import as_ranks, beside_table3, beside_table5, by_method
from ..stand_ins import statements
from ..stand_ins.statements import Statements, by_draw
from ..stand_ins.variants import FIRST, draws_that_hold, on_variant
from .claim import Claim, Finding, Runs
from .paired import paired_differences
from .side_by_side import beside_table2
from .verdicts import AUC_TOLERANCE, for_most_seeds, judge

# Named, so that a data set that a user adds is not computed for the scorecard.
SETS = published("rififi_table02_datasets")["dataset"].tolist()
ROW_10 = 10 - 1


def _aucs(runs: Runs, *methods: str) -> pd.DataFrame:
    tables = [
        runs(detection.rififi_auc, dataset=SETS, **detection.DEFAULTS)
        if method == "RIFIFI"
        else runs(detection.baseline_auc, dataset=SETS, method=method)
        for method in methods
    ]
    return pd.concat(tables)


def _gain_over_if(runs: Runs) -> Finding:
    aucs = _aucs(runs, "RIFIFI", "IF")
    table = beside_table3(aucs)
    ours = paired_differences(by_method(table["ours"]), "RIFIFI").loc["IF"]
    theirs = paired_differences(by_method(table["published"]), "RIFIFI").loc["IF", "difference"]
    by_seed = aucs.pivot_table("auc", "seed", "method")
    return Finding(
        f"AUC +0.03; its cells give {theirs:+.3f}",
        f"AUC {ours['difference']:+.3f}, p = {ours['p']:.2f}",
        judge(theirs, by_seed["RIFIFI"] - by_seed["IF"], AUC_TOLERANCE),
    )


def _sizes(runs: Runs) -> Finding:
    return Finding.of_table(beside_table2(runs(detection.dataset_size, dataset=SETS), "rififi"))


def _auc_column(method: str, runs: Runs) -> Finding:
    return Finding.of_table(beside_table3(_aucs(runs, method)))


def _sensitivity(runs: Runs) -> Finding:
    table = beside_table5(runs(detection.rififi_auc, dataset=SETS))
    return Finding.of_table(table.rename(columns={"over settings": "ours"}))


def _steadier(runs: Runs) -> Finding:
    table = beside_table3(_aucs(runs, "RIFIFI", "IF"))
    spreads = [by_method(table[column]).round(3) for column in ("published sd", "sd")]  # as the paper prints
    theirs, ours = (spread["RIFIFI"] < spread["IF"] for spread in spreads)
    return Finding(f"on {theirs.sum()} of {len(theirs)} sets", f"on {ours.sum()}", for_most_seeds(ours))


def _of_seeds(theirs: str, holds: np.ndarray) -> Finding:
    return Finding(theirs, f"for {holds.sum():,} of {len(holds):,} seeds", for_most_seeds(holds))


def _anomalies_lead(runs: Runs) -> Finding:
    top_four = as_ranks(runs(detection.rififi_top_rows))[:, :4] - 1
    return _of_seeds("in every run", load("wood").y[top_four].all(axis=1))


def _if_is_misled(runs: Runs) -> Finding:
    first = as_ranks(runs(detection.baseline_top_rows, method="IF"))[:, 0] - 1
    return _of_seeds("in one run", first == ROW_10)


def _row_10_is_apart(runs: Runs) -> Finding:
    points = PCA(2).fit_transform(load("wood").X)
    gaps = KDTree(points).query(points, 4)[0][:, -1]
    ours = f"rank {np.sum(gaps >= gaps[ROW_10])} of 20 by distance to the third neighbour"
    return Finding("a picture", ours, for_most_seeds(gaps[ROW_10] > gaps))


def _stand_ins_drawn(runs: Runs) -> Finding:
    counts = ", ".join(str(load(name).clusters[0].max() + 1) for name in suite("synthetic"))
    return Finding("data not published", f"drawn with {counts} clusters", "stand-in")


def _toy(statement: int, theirs: str, ours: str, runs: Runs) -> Finding:
    shares = draws_that_hold(statements.toy_statements, runs(stand_ins.toy_trees))
    return Finding.on_stand_ins(theirs, ours, shares.iloc[[statement]])


def _local_anomalies(runs: Runs) -> Finding:
    scores = runs(detection.local_anomaly_scores)
    means = on_variant(scores, FIRST).groupby("method")["local"].mean()
    ours = "{RIFIFI:.2f} against {IF:.2f}".format(**means)
    return Finding.on_stand_ins("a picture", ours, draws_that_hold(statements.local_statements, scores))


def _span(values: pd.Series, style: str) -> str:
    return f"{values.min():{style}} to {values.max():{style}}"


def _synthetic_auc(runs: Runs) -> Finding:
    aucs = runs(stand_ins.stand_in_auc)
    gains = _span(statements.over_if(on_variant(aucs, FIRST), "auc").mean(), "+.3f")
    shares = draws_that_hold(statements.auc_statements, aucs)
    return Finding.on_stand_ins("AUC gain -0.006 to +0.006", f"gain {gains}", shares)


def _leaves(item: str, theirs: str, ours_of: Callable[[pd.DataFrame], str], runs: Runs) -> Finding:
    leaves = runs(stand_ins.leaf_statistics)
    shares = draws_that_hold(lambda each: statements.leaf_statements(each)[item], leaves)
    return Finding.on_stand_ins(theirs, ours_of(on_variant(leaves, FIRST)), shares)


def _times_ifs(measure: str, leaves: pd.DataFrame) -> str:
    ratios = by_draw(leaves, measure, "RIFIFI") / by_draw(leaves, measure, "IF")
    return f"{_span(ratios.mean(), '.1f')} × IF's"


def _dense_shares(leaves: pd.DataFrame) -> str:
    dense = 100 - by_draw(leaves, "depth_limit", "RIFIFI").mean()
    return f"{_span(dense.drop('D5'), '.0f')}%, D5 {dense['D5']:.0f}%"


def _pairs(runs: Runs) -> Finding:
    shares = draws_that_hold(statements.pair_statements, runs(stand_ins.surprising_pairs))
    return Finding.on_stand_ins("a picture", "both kinds occur", shares)


def _clusters(names: list[str], runs: Runs) -> Finding:
    aris = runs(stand_ins.stand_in_ari, density_threshold=0.5)

    def on_these_sets(each: pd.DataFrame) -> Statements:
        return {text: holds.filter(names) for text, holds in statements.ari_statements(each).items()}

    def in_words(by_dataset: pd.DataFrame) -> str:
        return "ARI {inseparability:.2f} against {euclidean:.2f}".format(**by_dataset.loc[names].mean())

    theirs = published("rififi_table10_ari").set_index("dataset")
    ours = on_variant(aris, FIRST).query("redrawn == 1").groupby("dataset")[theirs.columns].mean()
    return Finding.on_stand_ins(in_words(theirs), in_words(ours), draws_that_hold(on_these_sets, aris))


def _moons(runs: Runs) -> Finding:
    aris = [runs(stand_ins.stand_in_ari, density_threshold=eta) for eta in (0.5, 1)]
    strict, relaxed = (by_draw(each, "inseparability")["D4"].mean() for each in aris)
    shares = draws_that_hold(statements.moon_statements, *aris)
    return Finding.on_stand_ins("ARI 0.65 to 0.95", f"ARI {strict:.2f} to {relaxed:.2f}", shares)


EQUAL_VALUES = "[stops at a constant column and forgets c(n)](23#equal-values)"
STAND_INS = "(23#the-stand-ins)"
UNPUBLISHED = f"The data were not published, so we can only try [stand-ins]{STAND_INS}"

CLAIMS = [
    Claim(
        "Headline",
        "RIFIFI detects better than IF",
        _gain_over_if,
        "11#rififi_gain_over_if",
        cause=f"The gain appears against an IF that {EQUAL_VALUES}",
        changed="a",
    ),
    Claim(
        "Headline",
        "The forest finds clusters that Euclidean distance misses",
        partial(_clusters, ["D3", "D4", "D5"]),
        "15#rififi_table10_ari",
        cause=f"It holds unless [D4's moons are thick, or D3 is easy for both]{STAND_INS}",
        changed="d",
    ),
    Claim(
        "Table 2",
        "Sizes of the data sets",
        _sizes,
        "01#rififi_table02_datasets",
        cause="We have [other public copies](23#other-copies-of-the-data) of arrhythmia and shuttle",
    ),
    Claim(
        "Table 3",
        "AUC of IF",
        partial(_auc_column, "IF"),
        "11#rififi_table03_auc",
        cause=f"The column fits an IF that {EQUAL_VALUES}",
        panel="RIFIFI, Table 3: AUC",
    ),
    Claim(
        "Table 3",
        "AUC of RIFIFI",
        partial(_auc_column, "RIFIFI"),
        "11#rififi_table03_auc",
        cause="The cells that differ fit [a narrower margin](23#the-width-of-the-margin)",
        changed="a",
        panel="RIFIFI, Table 3: AUC",
    ),
    Claim(
        "Table 3",
        "AUC of EIF",
        partial(_auc_column, "EIF"),
        "11#rififi_table03_auc",
        cause="smtp fits [columns that are not standardised](23#settings-of-fcf-and-eif)",
        panel="RIFIFI, Table 3: AUC",
    ),
    Claim(
        "Table 3",
        "AUC of SCiForest",
        partial(_auc_column, "SCiForest"),
        "11#rififi_table03_auc",
        cause="The published value seems to be [one run](23#one-run-against-many)",
        panel="RIFIFI, Table 3: AUC",
    ),
    Claim(
        "Table 3",
        "AUC of FCF",
        partial(_auc_column, "FCF"),
        "11#rififi_table03_auc",
        cause="The column fits isotree's [averaged gain](23#settings-of-fcf-and-eif), where FCF has "
        "the pooled",
        panel="RIFIFI, Table 3: AUC",
    ),
    Claim(
        "Table 4",
        "RIFIFI ranks wood's four anomalies first",
        _anomalies_lead,
        "12#rififi_table04_over_seeds",
        cause="Narrowly. It hangs on [the depth limit](23#the-depth-limit)",
        changed="a",
    ),
    Claim(
        "Table 4",
        "IF ranks the regular row 10 first",
        _if_is_misled,
        "12#rififi_table04_over_seeds",
        cause="The paper shows [one run](23#one-run-against-many)",
    ),
    Claim(
        "Table 5",
        "AUC over six settings of α and η",
        _sensitivity,
        "13#rififi_table05_sensitivity",
        cause="No cause found for cover, satellite and smtp. We tried [narrower "
        "margins](23#the-width-of-the-margin)",
        changed="a",
        panel="RIFIFI, Table 5: AUC",
    ),
    Claim(
        "Table 6",
        "On D1 to D4, RIFIFI detects as well as IF",
        _synthetic_auc,
        "15#rififi_table06_auc",
        cause=f"It holds if [the anomalies lie farther out]{STAND_INS}",
        changed="d",
    ),
    Claim(
        "Table 7",
        "Larger leaves and shallower trees than IF",
        partial(_leaves, "Table 7", "size 1.9 to 5.7 × IF's", partial(_times_ifs, "size")),
        "14#rififi_table07_leaf_sizes",
        cause=UNPUBLISHED,
        changed="d",
    ),
    Claim(
        "Table 8",
        "Most leaves are dense, except on D5",
        partial(_leaves, "Table 8", "65 to 88%, D5 30%", _dense_shares),
        "14#rififi_table08_leaf_types",
        cause=f"It holds if [D5's rods are thicker]{STAND_INS}",
        changed="d",
    ),
    Claim(
        "Table 9",
        "Wider leaves, farther apart",
        partial(_leaves, "Table 9", "1.1 to 1.5 × IF's apart", partial(_times_ifs, "between")),
        "14#rififi_table09_between",
        cause=f"Its exception for D5 fails on [thicker rods]{STAND_INS}",
        changed="d",
    ),
    Claim(
        "Table 10",
        "The index matches or beats Euclidean distance",
        partial(_clusters, ["D1", "D2", "D3", "D4", "D5"]),
        "15#rififi_table10_ari",
        cause=f"It holds unless [D4's moons are thick, or D3 is easy for both]{STAND_INS}",
        changed="d",
    ),
    Claim(
        "Fig. 1",
        "Two global and two local anomalies stand out",
        partial(_toy, 0, "a sketch", "they rank first"),
        "10#rififi_fig01_toy",
        cause=f"[Looser clusters]{STAND_INS} reach the local ones",
        changed="ad",
    ),
    Claim(
        "Fig. 2",
        "RIFIFI cuts clusters less than IF",
        partial(_toy, 1, "one tree", "fewer pairs parted"),
        "10#rififi_fig02_trees",
        cause=UNPUBLISHED,
        changed="ad",
    ),
    Claim("Fig. 3", "Row 10 lies in a sparse region", _row_10_is_apart, "12#rififi_fig03_wood_pca"),
    Claim(
        "Fig. 4",
        "Local anomalies score higher than with IF",
        _local_anomalies,
        "12#rififi_fig04_local_anomalies",
        cause=f"It fails on [tighter and on looser clusters]{STAND_INS}",
        changed="d",
    ),
    Claim(
        "Fig. 5",
        "RIFIFI varies less than IF",
        _steadier,
        "13#rififi_fig05_sensitivity",
        cause=f"The paper's count appears against an IF that {EQUAL_VALUES}",
        changed="a",
    ),
    Claim(
        "Fig. 6",
        "Clusters in D1 to D5",
        _stand_ins_drawn,
        "01#rififi_fig06_datasets",
        cause="We shaped ours after the paper's descriptions",
    ),
    Claim(
        "Fig. 7",
        "Near rows can be separable, far ones inseparable",
        _pairs,
        "14#rififi_fig07_pairs",
        cause=f"The second fails on [thicker rods]{STAND_INS}",
        changed="de",
    ),
    Claim(
        "Fig. 8",
        "The index keeps D3's long cluster whole, and Euclidean distance does not",
        partial(_clusters, ["D3"]),
        "15#rififi_fig08_stretched",
        cause=f"On [tighter clusters]{STAND_INS} both do",
        changed="d",
    ),
    Claim(
        "Fig. 9",
        "η = 1 mends the moons",
        _moons,
        "15#rififi_fig09_moons",
        cause=f"It holds with [looser moons, or other anomalies]{STAND_INS}",
        changed="d",
    ),
    Claim(
        "Fig. 10",
        "The index keeps D5's rods apart",
        partial(_clusters, ["D5"]),
        "15#rififi_fig10_rods",
        cause=UNPUBLISHED,
        changed="d",
    ),
]
