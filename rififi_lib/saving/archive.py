"""Fitted models as one file of arrays and JSON. Loading one runs no code from it."""

import json
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from ..base import TableEstimator
from .checks import CLASSES, ESTIMATORS, check_model

FORMAT_VERSION = 2  # 1 lacks `ContextualDetector.allowance_`, whose default means none


def save(model: TableEstimator, path: str | Path) -> None:
    """Write a fitted `RIFIFI`, `LeafClustering` or `ContextualDetector`. A failure leaves `path` intact."""
    if type(model) not in ESTIMATORS:
        raise TypeError(
            f"save takes a RIFIFI, LeafClustering or ContextualDetector, not {type(model).__name__}."
        )
    model._check_fitted()
    path, arrays = Path(path), dict[str, Any]()
    description = json.dumps({"format": FORMAT_VERSION, "model": _pack(model, arrays)}, allow_nan=False)
    with TemporaryDirectory(prefix=".rififi-", dir=path.parent) as folder:
        partial = Path(folder) / "model.npz"
        np.savez(partial, allow_pickle=False, **arrays)
        with zipfile.ZipFile(partial, "a") as archive:
            archive.writestr(zipfile.ZipInfo("model.json"), description)  # undated: same model, same bytes
        partial.replace(path)


def load(path: str | Path) -> Any:
    """Read a model that `save` wrote. A damaged, inconsistent or newer file raises ValueError."""
    with Path(path).open("rb") as file:
        try:
            archive: Any = np.lib.npyio.NpzFile(file, allow_pickle=False)
            description = json.loads(archive["model.json"])
            if (version := description["format"]) in range(1, FORMAT_VERSION + 1):
                model = _unpack(description["model"], archive)
                check_model(model)
                return model
        except Exception as error:  # damage shows in as many ways as there are readers involved
            raise ValueError(f"{path} is damaged, or is not a saved rififi model: {error}") from error
    raise ValueError(
        f"{path} has format version {version}, and this rififi reads up to {FORMAT_VERSION}. Upgrade it."
    )


def _pack(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """`value` as JSON, in which an object's only key is its type. Arrays are moved to `arrays`."""
    if isinstance(value, np.random.RandomState):
        return None  # a fitted model draws no random numbers
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if np.isfinite(value) else {"float": str(value)}
    if isinstance(value, np.ndarray | pd.Series):
        arrays[name := str(len(arrays))] = np.asarray(value)
        return {"array": name}
    if type(value) in (list, tuple):
        return {type(value).__name__: [_pack(each, arrays) for each in value]}
    if type(value) is dict:
        return {"dict": {key: _pack(each, arrays) for key, each in value.items()}}
    if type(value) not in CLASSES.values():
        raise TypeError(f"A {type(value).__name__} in the model cannot be saved.")
    if isinstance(value, TableEstimator):
        fields = {key: each for key, each in value.__getstate__().items() if not key.startswith("_")}
    else:  # most of a wide table's features are a name and defaults
        defaults = value._field_defaults
        fields = {key: each for key, each in value._asdict().items() if each is not defaults.get(key, value)}
    return {type(value).__name__: _pack(fields, arrays)["dict"]}


def _unpack(packed: Any, arrays: Any) -> Any:
    if not isinstance(packed, dict):
        return packed
    [(kind, content)] = packed.items()
    if kind in ("float", "array"):
        return float(content) if kind == "float" else arrays[content]
    if kind in ("list", "tuple"):
        return (list if kind == "list" else tuple)(_unpack(each, arrays) for each in content)
    fields = {key: _unpack(each, arrays) for key, each in content.items()}
    if kind == "dict":
        return fields
    if not issubclass(CLASSES[kind], TableEstimator):
        return CLASSES[kind](**fields)
    model = CLASSES[kind](**{key: each for key, each in fields.items() if not key.endswith("_")})
    vars(model).update(fields)
    return model
