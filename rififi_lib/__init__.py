"""Clusters, anomalies and the reason for each, from an isolation forest that leaves dense regions whole."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .context import ContextualDetector as ContextualDetector
    from .decomposition import DecomposedDetector as DecomposedDetector
    from .forest import RIFIFI as RIFIFI
    from .inseparability import InseparabilityClustering as InseparabilityClustering
    from .leaf_clustering import LeafClustering as LeafClustering
    from .saving import load as load
    from .saving import save as save

_MODULES = {
    "RIFIFI": "forest",
    "InseparabilityClustering": "inseparability",
    "DecomposedDetector": "decomposition",
    "LeafClustering": "leaf_clustering",
    "ContextualDetector": "context",
    "save": "saving",
    "load": "saving",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    """Import on first use, so that no estimator, and no command, waits for the others' packages."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
