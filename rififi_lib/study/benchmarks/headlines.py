"""The README's headline figures, from the stored results on real data that tuning left untouched."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ..scorecard.paired import paired_differences
from . import clustering, detection, real_tables, values
from .speed import ratios, timing

TIMED = {
    "RIFIFI.anomaly_score": "`RIFIFI` scoring",
    "RIFIFI.fit": "`RIFIFI` fitting",
    "ContextualDetector.fit": "`ContextualDetector` fitting, against a forest's fitting and scoring",
    "ValueChecker.fit and suspects": "`ValueChecker` fitting and finding the suspects",
    "LeafClustering.fit": "`LeafClustering` fitting",
}
# A whole table in Markdown, known by its first heading.
TABLE = r"^\| {} \|.*\n(?:\|.*\n)+"


def _against_best_peer(task: str, per_set: pd.DataFrame, ours: str) -> list[str]:
    means = per_set.mean()
    peer = means.drop(ours).idxmax()
    lead = paired_differences(per_set[[ours, peer]], ours).loc[peer]
    return [
        task,
        f"{means[ours]:.2f}",
        f"{means[peer]:.2f}, {peer}",
        f"{lead['difference']:+z.2f} ({lead['95% low']:+.2f} to {lead['95% high']:+.2f})",
        f"{lead['wins']:.0f} and {lead['losses']:.0f} of {len(per_set)}",
    ]


def quality_table() -> str:
    planted = values.wrong_values.stored(table=real_tables.UNTOUCHED).pivot_table("ap", "table", "method")
    labelled = detection.detection_quality.stored(dataset=detection.SET_ASIDE)
    ari = clustering.clustering_ari.stored(dataset=clustering.UNTOUCHED)
    ari = ari.pivot_table("ari", "dataset", ["k", "method"])
    tasks = [
        ("Wrong values planted in real tables, average precision", planted, values.OURS),
        ("Unusual rows, AUC", detection.per_set(labelled, "auc"), detection.OURS),
        ("Unusual rows, average precision", detection.per_set(labelled, "ap"), detection.OURS),
        ("Clusters with their number given, ARI", ari["given"], "LeafClustering"),
        ("Clusters with their number withheld, ARI", ari["withheld"], "LeafClustering"),
    ]
    headings = ["Task", "Ours", "Best peer", "Lead, with its 95% interval", "Sets won and lost"]
    return _as_markdown(headings, [_against_best_peer(*task) for task in tasks])


def speed_table() -> str:
    summary = ratios.summary(ratios.on_real_tables(ratios.beside_peers(timing.speed.stored())))
    rows = [
        [TIMED[operation], _roughly(median), f"{_roughly(lowest)} to {_roughly(highest)}", str(n_tables)]
        for operation, n_tables, lowest, median, highest, _ in summary.loc[list(TIMED)].itertuples()
    ]
    return _as_markdown(["Operation", "Times the fastest peer's speed, median", "Range", "Real tables"], rows)


def _roughly(ratio: float) -> str:
    """Two digits, as timings repeat no better."""
    return np.format_float_positional(ratio, 2, fractional=False, trim="-")


def _as_markdown(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def write_headlines(readme: Path) -> None:
    """Replace the two tables of headline figures."""
    text = readme.read_text("utf-8")
    text = re.sub(TABLE.format("Task"), quality_table(), text, flags=re.MULTILINE)
    text = re.sub(TABLE.format("Operation"), speed_table(), text, flags=re.MULTILINE)
    readme.write_text(text, "utf-8", newline="\n")
