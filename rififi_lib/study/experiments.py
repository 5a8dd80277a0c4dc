"""Experiments: a function that computes one cell, and the grid of cells that a full run stores.

@experiment("11", dataset=suite("rififi"), seed=range(10))
def row_count(dataset: str, seed: int) -> Results:
    return {"n_rows": len(load(dataset).X)}

row_count.run(seed=range(3))  # a tidy table: dataset, seed, n_rows, source
"""

import importlib
import itertools
import os
import pkgutil
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import roc_auc_score
from tqdm import tqdm

from . import datasets, results
from .baselines import DETECTORS, OPTIONAL_PACKAGES
from .probes import agree
from .results import Cell, Key, Results, Row

RECOMPUTE_VARIABLE = "RIFIFI_RECOMPUTE"

Family = tuple[str, ...]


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
    probe: Sequence[Cell] = ()

    @property
    def name(self) -> str:
        return self.compute.__name__

    def __call__(self, **cell: Any) -> list[Row]:
        return results.as_rows(self.compute(**cell))

    def cells(self, **changes: Any) -> list[Cell]:
        """Every combination of settings, with `changes` in place of the grid's values, except for None."""
        if unknown := sorted(changes.keys() - self.grid.keys()):
            raise ValueError(f"{self.name} has no setting {unknown}. Its settings are {list(self.grid)}.")
        grid = {**self.grid, **{name: value for name, value in changes.items() if value is not None}}
        combinations = itertools.product(*map(_as_list, grid.values()))
        cells = (dict(zip(grid, values, strict=True)) for values in combinations)
        return list(filter(self.only, cells))

    def run(self, **changes: Any) -> pd.DataFrame:
        """The tidy table, whose `source` column says which rows were recomputed and which were stored.

        What every machine can compute quickly is recomputed, and the rest is read from the stored results.
        Rows that were never stored, or that the code no longer gives, are computed if their data and packages
        are here, and else left out. Nothing is written.
        """
        return self._table(self.cells(**changes), self._is_quick)

    def stored(self, **changes: Any) -> pd.DataFrame:
        """As `run`, but recomputing no stored row that still holds."""
        return self._table(self.cells(**changes), lambda cell: False)

    def store(self, journals: Path, n_processes: int = 1) -> Path:
        """Compute the grid and replace its stored results. Resumes from its journal, which is returned."""
        journal = results.Journal(journals / f"{self.name}.jsonl")
        cells = {self.key(cell): cell for cell in self.cells()}
        probed = self.compute_probes()  # first, so that a faulty probe does not waste the run
        left = [key for key in cells if key not in journal.rows]
        workers = Parallel(1 if self.timing else n_processes, return_as="generator")  # a timing runs alone
        computed = workers(delayed(self)(**cells[key]) for key in left)
        with tqdm(
            desc=f"{self.name:<32}", total=len(cells), initial=len(cells) - len(left), unit="cell"
        ) as bar:
            for key, rows in zip(left, computed, strict=True):
                journal.add(key, rows)
                bar.update()
        results.write(self.name, list(self.grid), {key: journal.rows[key] for key in cells}, probed)
        return journal.path

    def key(self, cell: Cell) -> Key:
        """A cell's settings, and digests of its data and detector, so that a change to any of them shows."""
        digests = []
        if cell.get("dataset") in datasets.DATASETS:
            digests.append(datasets.fingerprint(cell["dataset"]))
        digests += [DETECTORS[name].fingerprint for name in self._detectors_of(cell)]
        return results.key(cell.values(), "/".join(digests))

    def family(self, cell: Cell) -> Family:
        """A cell's method and variant: its settings in words, but for those that choose the data."""
        of_data = {"dataset"}.union(*self.probe)
        return tuple(value for name, value in cell.items() if isinstance(value, str) and name not in of_data)

    def families(self) -> dict[Family, list[Cell]]:
        """The grid's cells by family. An edit outdates a family as a whole."""
        families: dict[Family, list[Cell]] = {}
        for cell in self.cells():
            families.setdefault(self.family(cell), []).append(cell)
        return families

    def compute_probes(self) -> dict[Key, list[Row]]:
        """What the probes of every family give now."""
        probes = [probe for cells in self.families().values() for probe in self._probes(cells)]
        return {self.key(probe): self._answer(probe) for probe in probes}

    def outdated(self, wanted: Iterable[Family]) -> set[Family]:
        """Those of the `wanted` families whose probes no longer give what was stored."""
        families = self.families()
        stored = results.read_probes(self.name)

        @cache
        def holds(family: Family) -> bool | None:
            """None where this machine lacks the method's package."""
            probes = self._probes(families.get(family, []))
            if family not in families or any(self.key(probe) not in stored for probe in probes):
                return False
            if any(map(self.lacks, probes)):
                return None
            return all(
                agree(self._answer(probe), stored[self.key(probe)], probe.get("method")) for probe in probes
            )

        def shared_code_changed() -> bool:
            """If every method that can be probed here has changed, so has the code around them all."""
            return not any(map(holds, families)) and False in map(holds, families)

        return {
            each for each in wanted if holds(each) is False or (not holds(each) and shared_code_changed())
        }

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

    def _detectors_of(self, cell: Cell) -> list[str]:
        return [name for name in (cell.get("method", ""), *self.detectors) if name in DETECTORS]

    def _probes(self, cells: list[Cell]) -> list[Cell]:
        """The cells that stand for a family. Its first and last span the numeric settings, such as K."""
        if not cells:
            return []
        if self.probe:
            return [cells[0] | changes for changes in self.probe]
        if any(cell.get("dataset") in datasets.DATASETS for cell in cells):
            return [cells[0] | {"dataset": "probe/small"}, cells[-1] | {"dataset": "probe/large"}]
        return cells[:1]

    def _answer(self, probe: Cell) -> list[Row]:
        with warnings.catch_warnings(action="ignore"):  # they would be about data that nobody asked for
            return self._detector_aucs(probe) if self.timing else self(**probe)

    def _detector_aucs(self, probe: Cell) -> list[Row]:
        """No timing comes out the same twice, but the detectors that were timed must be the same."""
        data = datasets.load("probe/large")
        scores = [DETECTORS[name].scores(data.X, 0) for name in self._detectors_of(probe)]
        return results.as_rows([{"auc": roc_auc_score(data.y, each)} for each in scores])

    def _table(self, cells: list[Cell], is_quick: Callable[[Cell], bool]) -> pd.DataFrame:
        stored = results.read(self.name, list(self.grid))
        keyed = {self.key(cell): cell for cell in cells}
        fresh = {key: self(**cell) for key, cell in keyed.items() if is_quick(cell)}
        outdated = self._outdated_keys(keyed, fresh, stored)
        table = []
        reasons = []
        for key, cell in keyed.items():
            if key in stored and key not in fresh and key not in outdated and not _recomputes_all():
                table += [{**cell, **row, "source": "stored"} for row in stored[key]]
            elif lack := self.lacks(cell):
                reasons.append(lack)
            elif self.timing and key in outdated:  # it would stand beside another machine's timings
                reasons.append("`rififi reproduce --recompute`")
            else:
                rows = fresh[key] if key in fresh else self(**cell)
                table += [{**cell, **row, "source": "recomputed"} for row in rows]
        if outdated:
            print(f"{self.name}: the code no longer gives {len(outdated)} stored runs, so they are not used.")
        if reasons:
            needed = " and ".join(sorted(set(reasons)))
            print(f"{self.name}: {len(reasons)} of {len(keyed)} runs are left out. They need {needed}.")
        # With every run left out, the columns remain, so that a notebook shows an empty table and goes on.
        measures = [name for rows in itertools.islice(stored.values(), 1) for name in rows[0]]
        runs = pd.DataFrame(table, columns=None if table else [*self.grid, *measures, "source"])
        runs.attrs["left out"] = len(reasons)
        return runs

    def _outdated_keys(
        self, cells: dict[Key, Cell], fresh: dict[Key, list[Row]], stored: dict[Key, list[Row]]
    ) -> set[Key]:
        """The stored cells that must not be served. Every cell just recomputed serves as one more probe."""
        if _recomputes_all():
            return set()
        family = {key: self.family(cell) for key, cell in cells.items() if key in stored}
        changed = {
            family[key]
            for key in family.keys() & fresh
            if not agree(fresh[key], stored[key], cells[key].get("method"))
        }
        to_serve = family.keys() - fresh
        changed |= self.outdated({family[key] for key in to_serve} - changed)
        return {key for key in to_serve if family[key] in changed}


def _recomputes_all() -> bool:
    return bool(os.environ.get(RECOMPUTE_VARIABLE))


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
        Whether the results depend on the machine, so that a default run never recomputes them. They are
        outdated when the scores of their `method` or `detectors` change.
    probe : list of dict, optional
        Settings that make a cell small, one dict for each probe: ``[{"n_rows": 200}]``. The default is the
        tables "probe/small" and "probe/large" in place of a `dataset` of `DATASETS`, or else the first cell.
    """
    names = ("only", "quick", "needs", "detectors", "timing", "probe")
    options = {name: grid.pop(name) for name in names if name in grid}
    return lambda compute: Experiment(compute, notebook, grid, **options)


def is_first_seed(cell: Cell) -> bool:
    return cell["seed"] == 0


def all_experiments() -> list[Experiment]:
    """The experiments of every module in this package, in the order of their notebooks."""
    modules = pkgutil.walk_packages([str(Path(__file__).parent)], prefix=f"{__package__}.")
    members = [value for module in modules for value in vars(importlib.import_module(module.name)).values()]
    found = {member.name: member for member in members if isinstance(member, Experiment)}
    return sorted(found.values(), key=lambda each: (each.notebook, each.name))
