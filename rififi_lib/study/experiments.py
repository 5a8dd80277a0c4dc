"""Experiments: a function that computes one cell, and the grid of cells that a full run stores.

@experiment("11", dataset=suite("rififi"), seed=range(10))
def row_count(dataset: str, seed: int) -> Results:
    return {"n_rows": len(load(dataset).X)}

row_count.run(seed=range(3))  # a tidy table: dataset, seed, n_rows, source
"""

import importlib
import itertools
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from . import datasets, results
from .baselines import DETECTORS, OPTIONAL_PACKAGES
from .results import Cell, Results


@dataclass(frozen=True)
class Experiment:
    """See `experiment`. Calling it computes one cell."""

    compute: Callable[..., Results]
    notebook: str
    grid: Mapping[str, Any]
    only: Callable[[Cell], bool] = lambda cell: True
    quick: Callable[[Cell], bool] = lambda cell: True
    needs: Mapping[str, str] = field(default_factory=dict)
    detectors: tuple[str, ...] = ()
    timing: bool = False

    @property
    def name(self) -> str:
        return self.compute.__name__

    def __call__(self, **cell: Any) -> list[dict[str, Any]]:
        return results.as_rows(self.compute(**cell))

    def cells(self, **changes: Any) -> list[Cell]:
        """Every combination of settings, with `changes` in place of the grid's values, except for None."""
        if unknown := sorted(changes.keys() - self.grid.keys()):
            raise ValueError(f"{self.name} has no setting {unknown}. Its settings are {list(self.grid)}.")
        grid = {**self.grid, **{name: value for name, value in changes.items() if value is not None}}
        combinations = itertools.product(*map(_as_list, grid.values()))
        return [cell for values in combinations if self.only(cell := dict(zip(grid, values, strict=True)))]

    def run(self, **changes: Any) -> pd.DataFrame:
        """The tidy table, whose `source` column says which rows were recomputed and which were stored.

        What every machine can compute quickly is recomputed, and the rest is read from the stored results.
        Settings that were never stored are computed if their data and packages are here. Nothing is written.
        """
        return self._table(self.cells(**changes), self._is_quick)

    def stored(self, **changes: Any) -> pd.DataFrame:
        """As `run`, but recomputing nothing that is stored."""
        return self._table(self.cells(**changes), lambda cell: False)

    def store(self, journals: Path, n_processes: int = 1) -> None:
        """Compute the whole grid and replace its stored results, resuming from a journal in `journals`."""
        journal = results.Journal(journals / f"{self.name}.jsonl")
        cells = {self.key(cell): cell for cell in self.cells()}
        left = [key for key in cells if key not in journal.rows]
        workers = Parallel(1 if self.timing else n_processes, return_as="generator")  # a timing runs alone
        computed = workers(delayed(self)(**cells[key]) for key in left)
        with tqdm(
            desc=f"{self.name:<32}", total=len(cells), initial=len(cells) - len(left), unit="cell"
        ) as bar:
            for key, rows in zip(left, computed, strict=True):
                journal.add(key, rows)
                bar.update()
        results.write(self.name, list(self.grid), {key: journal.rows[key] for key in cells})

    def key(self, cell: Cell) -> results.Key:
        """A cell's settings, and digests of its data and detector, so that a change to any of them shows."""
        digests = []
        if cell.get("dataset") in datasets.DATASETS:
            digests.append(datasets.fingerprint(cell["dataset"]))
        used = (cell.get("method", ""), *self.detectors)
        digests += [DETECTORS[name].fingerprint for name in used if name in DETECTORS]
        return results.key(cell.values(), "/".join(digests))

    def lacks(self, cell: Cell) -> str | None:
        """What this machine would need to compute a cell."""
        package = self.optional_package(cell)
        if package and not find_spec(package):
            return f"the package {package}"
        if cell.get("dataset") in datasets.DATASETS and not datasets.is_available(cell["dataset"]):
            return "the downloaded data sets (`rififi download`)"
        return None

    def optional_package(self, cell: Cell) -> str | None:
        method = cell.get("method", "")
        package = self.needs.get(method) or (DETECTORS[method].package if method in DETECTORS else None)
        return package if package in OPTIONAL_PACKAGES else None

    def _is_quick(self, cell: Cell) -> bool:
        is_local = cell.get("dataset") not in datasets.DATASETS or datasets.is_local(cell["dataset"])
        return is_local and not self.timing and not self.optional_package(cell) and self.quick(cell)

    def _table(self, cells: list[Cell], recompute: Callable[[Cell], bool]) -> pd.DataFrame:
        stored = results.read(self.name, list(self.grid))
        table, lacking = [], []
        for cell in cells:
            if not recompute(cell) and (rows := stored.get(self.key(cell))):
                table += [{**cell, **row, "source": "stored"} for row in rows]
            elif lack := self.lacks(cell):
                lacking.append(lack)
            else:
                table += [{**cell, **row, "source": "recomputed"} for row in self(**cell)]
        if lacking:
            needed = " and ".join(sorted(set(lacking)))
            print(f"{self.name}: {len(lacking)} of {len(cells)} runs are left out. They need {needed}.")
        # With every run left out, the columns remain, so that a notebook shows an empty table and goes on.
        measures = [name for rows in itertools.islice(stored.values(), 1) for name in rows[0]]
        return pd.DataFrame(table, columns=None if table else [*self.grid, *measures, "source"])


def _as_list(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def experiment(notebook: str, **grid: Any) -> Callable[[Callable[..., Results]], Experiment]:
    """Make an experiment of a function that takes one cell's settings and returns a row or a list of rows.

    Parameters
    ----------
    notebook : str
        The number of the notebook whose full run stores it.
    **grid
        For each argument of the function, the values that a full run covers: numbers or strings. A `dataset`
        of `DATASETS` and a `method` of `DETECTORS` are tracked, so that changing one outdates its rows.
    only : callable, optional
        Whether a cell belongs to the experiment, for grids that are not a full product.
    quick : callable, optional
        Whether a cell on local data is quick enough for the default run to recompute.
    needs : dict, optional
        The optional package that each `method` outside `DETECTORS` needs.
    detectors : tuple of str, optional
        The entries of `DETECTORS` that every cell uses, to be tracked like a `method`.
    timing : bool, default=False
        Whether the results depend on the machine, so that they are always read and never checked.
    """
    options = {
        name: grid.pop(name) for name in ("only", "quick", "needs", "detectors", "timing") if name in grid
    }
    return lambda compute: Experiment(compute, notebook, grid, **options)


def all_experiments() -> list[Experiment]:
    """The experiments of every module in this package, in the order of their notebooks."""
    modules = pkgutil.walk_packages([str(Path(__file__).parent)], prefix=f"{__package__}.")
    members = [value for module in modules for value in vars(importlib.import_module(module.name)).values()]
    found = {member.name: member for member in members if isinstance(member, Experiment)}
    return sorted(found.values(), key=lambda each: (each.notebook, each.name))
