"""The default run executes notebooks. The full run first recomputes their stored results."""

import os
import shutil
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

from . import notebooks
from .baselines import OPTIONAL_PACKAGES
from .benchmarks.headlines import write_headlines
from .downloads import fetch_all
from .experiments import RECOMPUTE_VARIABLE, all_experiments
from .page import NOTEBOOK_VARIABLE, OUTPUT_VARIABLE
from .paths import NOTEBOOKS, ROOT
from .results import code_fingerprint
from .site.build import build_site, page_of


def reproduce(
    names: list[str], out: Path, parameters: Mapping[str, Any], full: bool, refresh: bool, recompute: bool
) -> Path:
    """Write executed notebooks, tables, figures and the site into `out`, and return the page to open first.

    `refresh` also replaces the committed notebooks and figures, and after all notebooks the README's headline
    figures. `recompute` uses no stored row.
    """
    paths = notebooks.find(names)
    out = out.resolve()
    declared = {path: notebooks.parameter_names(path) for path in paths}
    known = set().union(*declared.values())
    if unknown := sorted(parameters.keys() - known):
        raise ValueError(f"Unknown parameters {unknown}. Choose from {sorted(known)}.")
    if refresh and (parameters or recompute):
        raise ValueError("The committed notebooks come from a default run: leave out -p and --recompute.")
    if out / "notebooks" == NOTEBOOKS:
        raise ValueError(
            "--out would overwrite the source notebooks: choose another folder, or use --refresh."
        )
    journals = _store_results({path.stem[:2] for path in paths}, out / ".resume") if full else []
    (out / "notebooks").mkdir(parents=True, exist_ok=True)
    for_kernels = {OUTPUT_VARIABLE: str(out)} | ({RECOMPUTE_VARIABLE: "1"} if recompute else {})
    for path in paths:
        executed = out / "notebooks" / path.name
        own_parameters = {name: value for name, value in parameters.items() if name in declared[path]}
        with patch.dict(os.environ, for_kernels | {NOTEBOOK_VARIABLE: path.stem[:2]}):
            notebook = notebooks.execute(path, executed, own_parameters)
        if refresh:
            shutil.copyfile(executed, path)
            pictures = (out / "figures" / f"{name}.png" for name in notebooks.saved_names(notebook))
            for picture in filter(Path.exists, pictures):
                shutil.copy(picture, ROOT / "figures")
    if refresh and not names:
        write_headlines(ROOT / "README.md")
    build_site(out)
    for journal in journals:  # only now, so that a failed notebook does not cost the experiments
        journal.unlink()
    return out / page_of(paths[0])


def _store_results(numbers: set[str], resume: Path) -> list[Path]:
    """Recompute and store these notebooks' experiments, and return the journals from which they resume."""
    experiments = [each for each in all_experiments() if each.notebook in numbers]
    packages = {each.optional_package(cell) for each in experiments for cell in each.cells()}
    if missing := sorted(package for package in OPTIONAL_PACKAGES & packages if not find_spec(package)):
        raise ValueError(f"This full run needs the packages {missing}: see requirements-peers.txt.")
    fetch_all()
    journals = resume / code_fingerprint()
    return [each.store(journals, n_processes=-1) for each in experiments]
