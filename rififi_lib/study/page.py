"""What a notebook calls to check its parameters and to show tables, figures and computed prose."""

import ast
import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import Markdown, display

from ..plots.style import use_style

FIGURES_VARIABLE = "RIFIFI_FIGURES"


def assigned_names(source: str) -> set[str]:
    """The variables that a cell sets."""
    names = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def begin() -> None:
    """Set the style, and refuse a misspelt parameter, of which papermill itself would only warn."""
    cells = get_ipython().user_ns["In"]
    for declared, injected in pairwise(cells):
        is_injected = injected.startswith("# Parameters\n")
        if is_injected and (unknown := sorted(assigned_names(injected) - assigned_names(declared))):
            raise ValueError(f"Unknown parameters {unknown}. Choose from {sorted(assigned_names(declared))}.")
    use_style()
    for option, value in [("max_rows", 200), ("max_columns", 50), ("width", 200), ("max_colwidth", 200)]:
        pd.set_option(f"display.{option}", value)


def choose(datasets: str | Sequence[str] | None, default_suite: str) -> list[str]:
    """The data sets that a parameter names, as a list or as "wood,hbk". None is the whole suite."""
    from .datasets import load, suite  # here, so that `rififi report` does not wait for it

    if datasets is None:
        return suite(default_suite)
    names = [name.strip() for name in (datasets.split(",") if isinstance(datasets, str) else datasets)]
    for name in set(names) - set(suite(default_suite)):
        load(name)  # a misspelt name fails here, with the closest ones
    return names


def say(text: str) -> None:
    """Show Markdown whose numbers come from the code."""
    display(Markdown(text))


def show(table: pd.DataFrame | pd.Series, *runs: pd.DataFrame) -> None:
    """Show a table, and under it which of the experiments' `runs` were recomputed and which were stored."""
    display(pd.DataFrame(table))
    if runs:
        say(f"<small>{provenance(*runs)}</small>")


def provenance(*runs: pd.DataFrame) -> str:
    """Which rows of some experiments' tables were recomputed just now, in a sentence."""
    rows = pd.concat([run.filter(["dataset", "method", "source"]) for run in runs])
    fresh = rows[rows["source"] == "recomputed"]
    if len(fresh) == len(rows):
        return "All recomputed in this run."
    if fresh.empty:
        return "All read from the stored full run."
    which = [
        ", ".join(fresh[column].dropna().unique()) for column in ("method", "dataset") if column in fresh
    ]
    share = f"{len(fresh):,} of {len(rows):,} results ({' on '.join(filter(None, which))})".removesuffix(
        " ()"
    )
    return f"Recomputed in this run: {share}. The rest are read from the stored full run."


def figure(name: str) -> None:
    """Show the current figure. Under `rififi reproduce`, also save it as ``figures/<name>.png``."""
    if folder := os.environ.get(FIGURES_VARIABLE):
        plt.savefig(Path(folder) / f"{name}.png", dpi=160, bbox_inches="tight", metadata={"Software": None})
    plt.show()
