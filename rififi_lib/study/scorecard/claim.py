"""A claim of a paper, and what checking it against the stored results finds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from ..experiments import Experiment
from ..stand_ins.variants import FIRST
from .verdicts import over_stand_ins, worst


class RunsLeftOutError(Exception):
    """A claim needs runs that are outdated, and that this machine cannot compute."""


class Runs:
    """Gives the stored runs of an experiment, probing each only once for all claims."""

    def __init__(self) -> None:
        self._tables: dict[str, pd.DataFrame] = {}

    def __call__(self, experiment: Experiment, **changes: Any) -> pd.DataFrame:
        asked = f"{experiment.name} {changes}"
        if asked not in self._tables:
            self._tables[asked] = experiment.stored(**changes)
        if self._tables[asked].attrs["left out"]:
            raise RunsLeftOutError(experiment.name)
        return self._tables[asked]


class Finding(NamedTuple):
    published: str
    ours: str
    verdict: str
    cells: pd.DataFrame | None = None  # of a table: ours, published and verdict for each of its numbers

    @classmethod
    def of_table(cls, cells: pd.DataFrame) -> "Finding":
        n_close = sum(cells["verdict"] == "reproduced")
        ours = f"{n_close} of {len(cells)} within tolerance"
        return cls(f"{len(cells)} cells", ours, worst(cells["verdict"]), cells)

    @classmethod
    def on_stand_ins(cls, published: str, ours: str, shares: pd.DataFrame) -> "Finding":
        """From `draws_that_hold`. A variant fails if any statement holds in half of its draws or fewer."""
        shares = shares.T.fillna(shares[FIRST]).T  # D5 has no anomalies to move, so it stays as it was
        holds = (shares > 0.5).all()
        count = f"holds on {holds.sum()} of {len(holds)} stand-ins"
        return cls(published, f"{ours}; {count}", over_stand_ins(holds))


@dataclass(frozen=True)
class Claim:
    """One line of the scorecard.

    Attributes
    ----------
    item : str
        "Table 3", "Fig. 2" or "Headline".
    statement : str
    check : callable
    shown_at : str
        A notebook's number, and the name of a table or figure in it: "11#rififi_table03_auc".
    cause : str
        Why ours is not the paper's, or what was tried. Markdown, whose links are written like `shown_at`.
    changed : str
        The letters of the `CHANGES` that bear on the verdict.
    panel : str
        The title under which its cells are drawn.
    """

    item: str
    statement: str
    check: Callable[[Runs], Finding]
    shown_at: str
    cause: str = ""
    changed: str = ""
    panel: str = ""


# Rules and readings that were changed after first results were seen.
CHANGES = {
    "a": "RIFIFI has the classic depth limit, ⌈log₂Ψ⌉, as IF has. It first had 8 on tables of every size.",
    "b": "k-means makes ten starts, as it did for the authors. It first made one.",
    "c": "kNN and LOF flag rows through `predict`, as in the authors' code. They first used `labels_`.",
    "d": "The verdict is taken over a range of stand-ins. It was first taken on one.",
    "e": "Only the data sets that the paper names are checked. A broader check first failed on D4 and D5.",
}
