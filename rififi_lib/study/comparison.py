"""Any detector against the rest, with the tests that Demšar (2006) and Benavoli et al. (2016) advise."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, cast

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import friedmanchisquare
from sklearn.metrics import roc_auc_score

from ..detectors.fitted import FittedDetector, check_detector, seeded_copy
from ..plots.comparison import plot_critical_difference
from .baselines import DETECTORS, compared_in
from .datasets import is_available, load, suite
from .detection import DEFAULTS, SEEDS, baseline_auc, rififi_auc
from .exports import save_csv, save_figure, save_table
from .scorecard.side_by_side import plus_minus


def compare(
    detectors: Mapping[str, Any] | None = None,
    against: Iterable[str] | None = None,
    datasets: Iterable[str] | None = None,
    seeds: Iterable[int] = SEEDS,
) -> "Comparison":
    """Run your detectors as in the RIFIFI paper's Table 3, and compare their AUCs with the others'.

    Parameters
    ----------
    detectors : dict, optional
        Unfitted PyOD or scikit-learn detectors by name. A copy of each is fitted for each data set and seed.
    against : list of str, optional
        Names in `DETECTORS`. The default is the forests of Table 3, whose stored results are used.
    datasets : list of str, optional
        Names in `DATASETS`. The default is those of Table 3 that are on this machine.
    seeds : list of int, default=range(10)
    """
    detectors = detectors or {}
    against = compared_in("rififi") if against is None else list(against)
    names = list(filter(is_available, suite("rififi")) if datasets is None else datasets)
    seeds = list(seeds)
    if unknown := sorted(set(against) - DETECTORS.keys()):
        raise ValueError(f"Unknown detectors {unknown}. Choose from {list(DETECTORS)}.")
    if taken := sorted(detectors.keys() & set(against)):
        raise ValueError(f"The names {taken} are taken by the detectors to compare against.")
    for detector in detectors.values():
        check_detector(detector)
    runs = [_listed_runs(method, names, seeds) for method in against]
    runs += [_own_runs(method, detector, names, seeds) for method, detector in detectors.items()]
    return Comparison(pd.concat(runs, ignore_index=True))


def _listed_runs(method: str, names: list[str], seeds: list[int]) -> pd.DataFrame:
    if method == "RIFIFI":
        return rififi_auc.stored(dataset=names, **DEFAULTS, seed=seeds)
    return baseline_auc.stored(dataset=names, method=method, seed=seeds)


def _own_runs(method: str, detector: Any, names: list[str], seeds: list[int]) -> pd.DataFrame:
    rows = []
    for name in names:
        data = load(name)
        for seed in seeds:
            scores = FittedDetector(seeded_copy(detector, seed), data.X).training_scores
            rows.append(
                {"dataset": name, "method": method, "seed": seed, "auc": roc_auc_score(data.y, scores)}
            )
    return pd.DataFrame(rows).assign(source="recomputed")


class Comparison:
    """Ranks and tests from `runs`, with columns dataset, method and a `measure` in which higher is better.

    Data sets are the units of the tests. One that lacks a method is left out of them, and a line says so.

    Attributes
    ----------
    runs : DataFrame
    table : DataFrame
        Mean ± sd over the runs, data sets down and methods across, with the mean rank as the last row.
    ranks : Series
        Each method's mean rank, best first.
    friedman_p : float
        Friedman's test of whether any method differs. NaN for two methods: read `pairwise_p`.
    pairwise_p : DataFrame
        Wilcoxon's signed-rank test for each pair, with Holm's correction.
    """

    def __init__(self, runs: pd.DataFrame, measure: str = "auc") -> None:
        from scikit_posthocs import posthoc_wilcoxon  # here, because it imports statsmodels

        self.runs = runs
        values = runs.astype({measure: float}).groupby(["dataset", "method"], sort=False)[measure]
        methods = runs["method"].unique()
        means = _in_every_method(values.mean().unstack()[methods])
        means = means.round(5)  # or the rounding of stored rows would break a tie
        self.ranks = means.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
        self.table = plus_minus(values.mean(), values.std()).unstack()[methods].fillna("")
        self.table.loc["mean rank"] = self.ranks.map("{:.2f}".format)
        with np.errstate(invalid="ignore"):  # methods that tie on every data set
            self.friedman_p = friedmanchisquare(*means.to_numpy().T).pvalue if len(methods) > 2 else np.nan
            p_values = posthoc_wilcoxon(list(means.to_numpy().T), p_adjust="holm")
        self.pairwise_p = pd.DataFrame(p_values.to_numpy(), methods, methods)

    def __repr__(self) -> str:
        friedman = f"Friedman's p: {self.friedman_p:.3g}"
        pairs = f"Pairwise p, corrected:\n{self.pairwise_p.round(3).to_string()}"
        return "\n\n".join([self.table.to_string(), friedman, pairs])

    def plot(self, ax: Axes | None = None) -> Axes:
        """The critical-difference diagram."""
        return plot_critical_difference(self.ranks, self.pairwise_p, ax)

    def save(self, folder: str | Path) -> None:
        """Write `table` and `pairwise_p` as CSV and LaTeX, `runs` as CSV, and `diagram` as PDF and PNG."""
        folder = Path(folder)
        save_table(self.table, folder / "table")
        save_table(self.pairwise_p.round(3), folder / "pairwise_p")
        save_csv(self.runs, folder / "runs")
        figure = cast(Figure, self.plot().figure)
        save_figure(figure, folder / "diagram")
        plt.close(figure)


def _in_every_method(means: pd.DataFrame) -> pd.DataFrame:
    complete = means.dropna()
    if min(complete.shape) < 2:
        raise ValueError("A comparison needs at least two methods, and two data sets on which all were run.")
    if len(complete) < len(means):
        names = ", ".join(map(str, means.index.drop(complete.index)))
        print(f"Left out of the ranks and tests, as not every method was run there: {names}.")
    return complete
