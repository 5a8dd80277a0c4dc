"""The methods of two outlier papers, and ours for a table's groups, unusual rows and wrong values."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .context.detector import ContextualDetector as ContextualDetector
    from .decomposition import DecomposedDetector as DecomposedDetector
    from .detectors.as_pyod import as_pyod as as_pyod
    from .forest import RIFIFI as RIFIFI
    from .inseparability import InseparabilityClustering as InseparabilityClustering
    from .leaf_clustering.estimator import LeafClustering as LeafClustering
    from .saving.archive import load as load
    from .saving.archive import save as save
    from .values.checker import ValueChecker as ValueChecker

_MODULES = {
    "RIFIFI": "forest",
    "InseparabilityClustering": "inseparability",
    "DecomposedDetector": "decomposition",
    "LeafClustering": "leaf_clustering",
    "ContextualDetector": "context",
    "ValueChecker": "values.checker",
    "as_pyod": "detectors.as_pyod",
    "save": "saving.archive",
    "load": "saving.archive",
}
__all__ = list(_MODULES)

__path__.append(str(Path(__file__).parent / "saving" / "moved_modules"))  # for old pickles


def __getattr__(name: str) -> Any:
    """Import on first use, so that no estimator, and no command, waits for the others' packages."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
