"""What a notebook calls to check its parameters and to show tables, figures and computed prose."""

import ast
import os
from collections.abc import Sequence
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import Markdown, display

from ..plots.style import use_style
from .datasets import load, suite
from .exports import save_csv, save_figure, save_table

# Where tables and figures are saved. Every notebook takes the parameter; `rififi reproduce` sets the rest.
OUTPUT_PARAMETER = "output_folder"
OUTPUT_VARIABLE = "RIFIFI_OUTPUT"
NOTEBOOK_VARIABLE = "RIFIFI_NOTEBOOK"

_unnamed = count(1)


def assigned_names(source: str) -> set[str]:
    """The variables that a cell sets."""
    names = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def begin() -> None:
    """Set the style, and refuse a misspelt parameter, of which papermill itself would only warn."""
    cells = get_ipython().user_ns["In"]
    for declared, injected in pairwise(cells):
        if injected.startswith("# Parameters\n"):
            known = assigned_names(declared) | {OUTPUT_PARAMETER}
            if unknown := sorted(assigned_names(injected) - known):
                raise ValueError(f"Unknown parameters {unknown}. Choose from {sorted(known)}.")
    get_ipython().events.register("post_run_cell", _save_last_value)
    use_style()
    for option, value in [("max_rows", 200), ("max_columns", 50), ("width", 200), ("max_colwidth", 200)]:
        pd.set_option(f"display.{option}", value)


def choose(datasets: str | Sequence[str] | None, default_suite: str) -> list[str]:
    """The data sets that a parameter names, as a list or as "wood,hbk". None is the whole suite."""
    if datasets is None:
        return suite(default_suite)
    names = [name.strip() for name in (datasets.split(",") if isinstance(datasets, str) else datasets)]
    for name in set(names) - set(suite(default_suite)):
        load(name)  # a misspelt name fails here, with the closest ones
    return names


def say(text: str) -> None:
    """Show Markdown whose numbers come from the code."""
    display(Markdown(text))


def show(table: pd.DataFrame | pd.Series, *runs: pd.DataFrame, name: str | None = None) -> None:
    """Show a table, and under it which of the experiments' `runs` were recomputed and which were stored.

    With an output folder, also save it as ``tables/<name>.csv`` and ``.tex``. A table that is given a name
    has its runs saved too, as ``runs/<name>.csv``.
    """
    table = pd.DataFrame(table)
    saved_as = name or _next_name()
    if folder := _output_folder():
        save_table(table, folder / "tables" / saved_as)
        if name and runs:
            save_csv(pd.concat(runs, ignore_index=True), folder / "runs" / name)
    display(table, metadata={"saved_as": saved_as})
    if runs:
        say(f"<small>{provenance(*runs)}</small>")


def save(table: pd.DataFrame, name: str) -> None:
    """With an output folder, save a table that the notebook shows in another form."""
    if folder := _output_folder():
        save_table(table, folder / "tables" / name)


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
    share = f"{len(fresh):,} of {len(rows):,} results"
    if any(which):
        share += f" ({' on '.join(filter(None, which))})"
    return f"Recomputed in this run: {share}. The rest are read from the stored full run."


def figure(name: str, alt: str | None = None) -> None:
    """Show the current figure. With an output folder, also save it as ``figures/<name>.png`` and ``.pdf``."""
    if folder := _output_folder():
        save_figure(plt.gcf(), folder / "figures" / name)
    for_screen_readers = {"image/png": {"alt": alt}} if alt else {}
    display(plt.gcf(), metadata={"saved_as": name, **for_screen_readers})
    plt.close()


def _output_folder() -> Path | None:
    folder = get_ipython().user_ns.get(OUTPUT_PARAMETER)
    if folder is None:
        folder = os.environ.get(OUTPUT_VARIABLE)
    return None if folder in (None, "") else Path(str(folder))  # papermill reads a folder "0.1" as a number


def _next_name() -> str:
    """For a table without a name: "11_table3" is the third such table of notebook 11."""
    return f"{os.environ.get(NOTEBOOK_VARIABLE, 'notebook')}_table{next(_unnamed)}"


def _save_last_value(cell: Any) -> None:
    """A cell that ends in a table shows it without a call of `show`."""
    if isinstance(cell.result, pd.DataFrame) and (folder := _output_folder()):
        save_table(cell.result, folder / "tables" / _next_name())
