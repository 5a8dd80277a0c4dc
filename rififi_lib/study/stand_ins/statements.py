"""What the papers conclude from their generated data, as statements to check on each of our draws."""

import pandas as pd

from ..scorecard.verdicts import AUC_TOLERANCE, for_most_seeds

Statements = dict[str, pd.DataFrame]  # whether each holds: a row for each draw, a column for each data set

FLAT = ["D1", "D2", "D3", "D4"]
RODS = ["D5"]


def by_draw(runs: pd.DataFrame, measure: str, forest: str | None = None) -> pd.DataFrame:
    """One measure on the redrawn data: a row for each draw, a column for each data set."""
    runs = runs[runs["forest"] == forest] if forest else runs
    runs = runs[runs["redrawn"] == 1] if "redrawn" in runs else runs  # the sketches are always redrawn
    return runs.pivot(index="seed", columns="dataset", values=measure)


def over_if(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """RIFIFI's measure minus IF's, by draw."""
    return by_draw(runs, measure, "RIFIFI") - by_draw(runs, measure, "IF")


def toy_statements(runs: pd.DataFrame) -> Statements:
    """What the RIFIFI paper shows in Fig. 1, and in Fig. 2."""
    return {
        "the four anomalies rank first": by_draw(runs, "ranked_first", "RIFIFI") == 1,
        "RIFIFI parts fewer pairs of a cluster than IF": over_if(runs, "parted") < 0,
    }


def local_statements(runs: pd.DataFrame) -> Statements:
    """What it shows in Fig. 4."""
    gain = over_if(runs.rename(columns={"method": "forest"}), "local")
    return {"local anomalies score higher than with IF": gain > 0}


def sketch_statements(runs: pd.DataFrame) -> Statements:
    """What the decomposition paper shows in its Fig. 1."""
    is_whole = runs["n_clusters"] == 1
    gain = by_draw(runs[~is_whole], "true_positives") - by_draw(runs[is_whole], "true_positives")
    return {"more outliers are found in groups": gain > 0}


def leaf_statements(runs: pd.DataFrame) -> dict[str, Statements]:
    """What the RIFIFI paper concludes from each of Tables 7, 8 and 9."""
    limited = by_draw(runs, "depth_limit", "RIFIFI")
    deeper = by_draw(runs, "depth_limit", "deeper")
    return {
        "Table 7": {
            "leaves are larger than IF's": over_if(runs, "size") > 0,
            "trees are shallower": over_if(runs, "depth") < 0,
        },
        "Table 8": {
            "most leaves are dense": limited.filter(FLAT) < 50,
            "most leaves stop at the depth limit": limited.filter(RODS) > 50,
            "fewer stop at a limit of 15": (deeper < limited).filter(RODS),
        },
        "Table 9": {
            "leaves are wider than IF's": over_if(runs, "within").filter(FLAT) > 0,
            "leaves are narrower than IF's": over_if(runs, "within").filter(RODS) < 0,
            "leaves lie farther apart": over_if(runs, "between") > 0,
        },
    }


def pair_statements(runs: pd.DataFrame) -> Statements:
    """What the paper sees in Fig. 7, on the sets that it names."""
    near = by_draw(runs, "near_but_apart")
    far = by_draw(runs, "far_but_together")
    beyond_round = far.gt(far.filter(["D1", "D2"]).max(axis=1).fillna(0), axis=0)
    return {
        "some near pairs are separable": near.filter(["D2", "D3"]) > 0,
        "more far pairs are inseparable than in D1 and D2": beyond_round.filter(["D5"]),
    }


def auc_statements(runs: pd.DataFrame) -> Statements:
    """What the paper concludes from Table 6."""
    return {"RIFIFI's AUC is within 0.02 of IF's": over_if(runs, "auc").abs() <= AUC_TOLERANCE}


def ari_statements(runs: pd.DataFrame) -> Statements:
    """What the paper concludes from Table 10, from runs at one density threshold."""
    gain = by_draw(runs, "inseparability") - by_draw(runs, "euclidean")
    return {
        "both distances do equally well, within 0.02": gain.filter(["D1", "D2"]).abs() <= 0.02,
        "the index beats Euclidean distance": gain.filter(["D3", "D4", "D5"]) > 0,
    }


def moon_statements(runs: pd.DataFrame, relaxed: pd.DataFrame) -> Statements:
    """What the paper concludes from Fig. 9, given `relaxed` runs at η = 1."""
    gain = by_draw(relaxed, "inseparability") - by_draw(runs, "inseparability")
    return {"η = 1 raises the ARI": gain.filter(["D4"]) > 0}


def directions(statements: Statements) -> pd.DataFrame:
    """For each statement and data set, the draws in which it holds, and the verdict."""
    rows = [
        (statement, dataset, f"{holds.sum()} of {len(holds)}", for_most_seeds(holds, stand_in=True))
        for statement, table in statements.items()
        for dataset, holds in table.items()
    ]
    table = pd.DataFrame(rows, columns=["statement", "dataset", "draws", "verdict"])
    return table.set_index(["statement", "dataset"])
