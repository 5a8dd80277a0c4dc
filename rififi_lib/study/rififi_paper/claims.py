"""The RIFIFI paper's lines of the scorecard, from the stored results."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.decomposition import PCA

from .. import detection, stand_ins
from ..datasets import load, published, suite
from ..scorecard.paired import paired_differences
from ..scorecard.side_by_side import beside_table2
from ..scorecard.verdicts import AUC_TOLERANCE, Claim, for_most_seeds, judge
from ..stand_ins import statements
from ..stand_ins.statements import Statements, by_draw
from .tables import beside_table3, beside_table5, by_method

# Named, so that a detector or data set that a user adds is not computed for the scorecard.
SETS = published("rififi_table02_datasets")["dataset"]
BASELINES = ["IF", "EIF", "SCiForest", "FCF"]


def claims() -> list[Claim]:
    """The headlines, then the tables, then the figures."""
    lines = [*_data(), *_detection(), *_wood(), *_leaves(), *_clustering()]
    kinds = ["Headline", "Table", "Fig."]
    return sorted(lines, key=lambda line: (kinds.index(line.item.split()[0]), len(line.item), line.item))


def _seeds(item: str, claim: str, theirs: str, holds: pd.Series, notebook: str, stand_in: bool) -> Claim:
    ours = f"for {holds.sum():,} of {len(holds):,} seeds"
    return Claim(item, claim, theirs, ours, for_most_seeds(holds, stand_in), notebook)


def _direction(item: str, claim: str, theirs: str, ours: str, checks: Statements, notebook: str) -> Claim:
    """The paper's direction must hold on every data set that it speaks of."""
    verdicts = statements.directions(checks)["verdict"]
    against = ", ".join(verdicts.index[verdicts == "opposite"].unique("dataset"))
    if against:
        return Claim(item, claim, theirs, f"{ours}; fails on {against}", "opposite", notebook)
    return Claim(item, claim, theirs, ours, "same direction", notebook)


def _span(values: pd.Series, style: str) -> str:
    return f"{values.min():{style}} to {values.max():{style}}"


def _data() -> list[Claim]:
    sizes = beside_table2(detection.dataset_size.stored(dataset=SETS), "rififi")
    toy = stand_ins.toy_trees.stored()
    parted = toy.pivot(index="seed", columns="forest", values="parted")
    first, whole = toy.query("forest == 'RIFIFI'")["ranked_first"], parted["RIFIFI"] < parted["IF"]
    drawn = "drawn with " + ", ".join(str(load(name).clusters[0].max() + 1) for name in suite("synthetic"))
    return [
        Claim.of_table("Table 2", "Sizes of the data sets", sizes["verdict"], "sets", "01"),
        _seeds("Fig. 1", "Two global and two local anomalies stand out", "a sketch", first, "10", True),
        _seeds("Fig. 2", "RIFIFI cuts clusters less than IF", "one tree", whole, "10", True),
        Claim("Fig. 6", "Clusters in D1 to D5", "data not published", drawn, "stand-in", "01"),
    ]


def _detection() -> list[Claim]:
    defaults = detection.rififi_auc.stored(dataset=SETS, **stand_ins.DEFAULTS)
    runs = pd.concat([defaults, detection.baseline_auc.stored(dataset=SETS, method=BASELINES)])
    table3, table5 = beside_table3(runs), beside_table5(detection.rififi_auc.stored(dataset=SETS))
    cells = by_method(table3["verdict"]).items()
    sds = [by_method(table3["published sd"]), by_method(table3["sd"]).round(3)]  # as the paper prints them
    steadier = [each["RIFIFI"] < each["IF"] for each in sds]
    theirs, ours = (f"on {each.sum()} of {len(each)} sets" for each in steadier)
    return [
        _headline(runs, table3),
        *(Claim.of_table("Table 3", f"AUC of {method}", own, "sets", "11") for method, own in cells),
        Claim.of_table("Table 5", "AUC over six settings of α and η", table5["verdict"], "cells", "13"),
        Claim("Fig. 5", "RIFIFI varies less than IF", theirs, ours, for_most_seeds(steadier[1]), "13"),
    ]


def _headline(runs: pd.DataFrame, table3: pd.DataFrame) -> Claim:
    test, given = (
        paired_differences(by_method(table3[side]), "RIFIFI").loc["IF"] for side in ("ours", "published")
    )
    by_seed = runs.pivot_table("auc", "seed", "method")
    theirs = f"AUC +0.03 (its cells give {given['difference']:+.3f})"
    ours = "{difference:+.3f} (95%: {95% low:+.3f} to {95% high:+.3f}; p = {p:.2f})".format(**test)
    verdict = judge(given["difference"], by_seed["RIFIFI"] - by_seed["IF"], AUC_TOLERANCE)
    return Claim("Headline", "RIFIFI detects better than IF", theirs, ours, verdict, "11")


def _wood() -> list[Claim]:
    wood, ranks = load("wood"), detection.as_ranks(detection.rififi_top_rows.stored())
    found = wood.y[ranks[:, :4] - 1].all(axis=1)
    misled = detection.as_ranks(detection.baseline_top_rows.stored(method="IF"))[:, 0] == 10
    points = PCA(2).fit_transform(wood.X)
    gaps = KDTree(points).query(points, 4)[0][:, -1]
    n_sparser, sparse = np.sum(gaps > gaps[10 - 1]), for_most_seeds(gaps[10 - 1] > gaps)
    ours = f"rank {n_sparser + 1} of 20 by distance to the third neighbour"
    local = detection.local_anomaly_scores.stored().pivot(index="seed", columns="method", values="local")
    higher = local["RIFIFI"] > local["IF"]
    return [
        _seeds("Table 4", "RIFIFI ranks wood's four anomalies first", "in every run", found, "12", False),
        _seeds("Table 4", "IF ranks the regular row 10 first", "in one run", misled, "12", False),
        Claim("Fig. 3", "Row 10 lies in a sparse region", "a picture", ours, sparse, "12"),
        _seeds("Fig. 4", "Local anomalies score higher than with IF", "a picture", higher, "12", True),
    ]


def _leaves() -> list[Claim]:
    runs, pairs = stand_ins.leaf_statistics.stored(), stand_ins.surprising_pairs.stored()
    checks, dense = statements.leaf_statements(runs), 100 - by_draw(runs, "depth_limit", "RIFIFI").mean()

    def ratio(measure: str) -> str:
        return (
            f"{_span((by_draw(runs, measure, 'RIFIFI') / by_draw(runs, measure, 'IF')).mean(), '.1f')} × IF's"
        )

    shares = f"{_span(dense.drop('D5'), '.0f')}%; D5 {dense['D5']:.0f}%"
    lines = {
        "Table 7": ("Larger leaves and shallower trees than IF", "size 1.9 to 5.7 × IF's", ratio("size")),
        "Table 8": ("Most leaves are dense, except on D5", "65 to 88%; D5 30%", shares),
        "Table 9": ("Wider leaves, farther apart", "apart 1.1 to 1.5 × IF's", ratio("between")),
        "Fig. 7": ("Near rows can be separable, far ones inseparable", "a picture", "both kinds occur"),
    }
    checks["Fig. 7"] = statements.pair_statements(pairs)
    return [_direction(item, *line, checks[item], "14") for item, line in lines.items()]


def _clustering() -> list[Claim]:
    aucs, theirs = stand_ins.stand_in_auc.stored(), published("rififi_table10_ari").set_index("dataset")
    runs, relaxed = (stand_ins.stand_in_ari.stored(density_threshold=eta) for eta in (0.5, 1))
    ours = runs[runs["redrawn"] == 1].groupby("dataset")[theirs.columns].mean()

    def aris(*names: str) -> tuple[str, str, Statements]:
        given, found = ("ARI {:.2f} against {:.2f}".format(*t.loc[[*names]].mean()) for t in (theirs, ours))
        return given, found, {s: holds.filter(names) for s, holds in statements.ari_statements(runs).items()}

    gains = _span(statements.over_if(aucs, "auc").mean(), "+.3f")
    table6 = "AUC gain -0.006 to +0.006", gains, statements.auc_statements(aucs)
    moons = " to ".join(f"{by_draw(each, 'inseparability')['D4'].mean():.2f}" for each in (runs, relaxed))
    fig9 = "ARI 0.65 to 0.95", moons, statements.moon_statements(runs, relaxed)
    lines = [
        ("Headline", "The forest finds clusters that Euclidean distance misses", *aris("D3", "D4", "D5")),
        ("Table 6", "On D1 to D4, RIFIFI detects as well as IF", *table6),
        ("Table 10", "The index matches or beats Euclidean distance", *aris(*theirs.index)),
        ("Fig. 8", "The index keeps D3's long cluster whole", *aris("D3")),
        ("Fig. 9", "η = 1 mends the moons", *fig9),
        ("Fig. 10", "The index keeps D5's rods apart", *aris("D5")),
    ]
    return [_direction(*line, "15") for line in lines]
