"""Fitted models as one file of arrays and JSON. Loading one runs no code from it."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..base import Detector, TableEstimator
from . import clustering, columns, context, forest, values
from .staging import staging_folder

FORMAT_VERSION = 4
LAST_MIGRATED = 2  # later formats only add fields, whose defaults give the earlier answers

# A module for each estimator. It lists the CLASSES that a file may name, the estimator first, can `check` a
# loaded model, and has MIGRATIONS: by class name, functions of an earlier format's fields that give
# today's fields, or a finished object.
KINDS: list[Any] = [forest, clustering, context, values]
CHECKS = {kind.CLASSES[0]: kind.check for kind in KINDS}
CLASSES = {each.__name__: each for kind in [columns, *KINDS] for each in kind.CLASSES}
MIGRATIONS = {name: migrate for kind in [columns, *KINDS] for name, migrate in kind.MIGRATIONS.items()}


def save(model: TableEstimator, path: str | Path) -> None:
    """Write a fitted model to one file. A failure leaves `path` intact."""
    save_with(model, {}, path)


def save_with(model: TableEstimator, companions: dict[str, Any], path: str | Path) -> None:
    """As `save`, with further models or arrays that only `load_with` gives back."""
    if type(model) not in CHECKS:
        names = ", ".join(each.__name__ for each in CHECKS)
        raise TypeError(f"save takes one of {names}, not {type(model).__name__}.")
    model._check_fitted()
    arrays: dict[str, np.ndarray] = {}
    parts = {"model": model} | ({"companions": companions} if companions else {})
    packed = {name: _pack(part, arrays) for name, part in parts.items()}
    description = json.dumps({"format": FORMAT_VERSION, **packed}, allow_nan=False)
    with staging_folder(Path(path).parent) as folder:
        with zipfile.ZipFile(folder / "model.npz", "w") as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo("model.json"), description)  # undated: same model, same bytes
        (folder / "model.npz").replace(path)


def load(path: str | Path) -> Any:
    """Read a model that `save` wrote. A damaged, inconsistent or newer file raises ValueError."""
    return load_with(path)[0]


def load_with(path: str | Path) -> tuple[Any, dict[str, Any]]:
    """A saved model, and its companions if it has any."""
    with Path(path).open("rb") as file:
        try:
            archive: Any = np.lib.npyio.NpzFile(file, allow_pickle=False)
            description = json.loads(archive["model.json"])
            if (version := description["format"]) in range(1, FORMAT_VERSION + 1):
                model = _unpack(description["model"], archive, version)
                _check(model)
                companions = _unpack(description.get("companions", {"dict": {}}), archive, version)
                for companion in companions.values():
                    if isinstance(companion, TableEstimator):
                        _check(companion)
                return model, companions
        except Exception as error:  # damage shows in as many ways as there are readers involved
            raise ValueError(f"{path} is damaged, or is not a saved rififi model: {error}") from error
    raise ValueError(
        f"{path} has format version {version}, and this rififi reads up to {FORMAT_VERSION}. Upgrade it."
    )


def _check(model: Any) -> None:
    """Raise an error unless the parts of a fitted model fit together."""
    model._check_parameters()
    if isinstance(model, Detector) and not np.isfinite(model.offset_):
        raise ValueError("it has no cut-off.")
    CHECKS[type(model)](model, columns.check_encoding(model.encoding_))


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
        name = str(len(arrays))
        arrays[name] = np.asarray(value)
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


def _unpack(packed: Any, arrays: Any, version: int) -> Any:
    if not isinstance(packed, dict):
        return packed
    [(kind, content)] = packed.items()
    if kind == "float":
        return float(content)
    if kind == "array":
        return arrays[content]
    if kind in ("list", "tuple"):
        items = [_unpack(each, arrays, version) for each in content]
        return items if kind == "list" else tuple(items)
    fields = {key: _unpack(each, arrays, version) for key, each in content.items()}
    if version <= LAST_MIGRATED and kind in MIGRATIONS:
        fields = MIGRATIONS[kind](fields)
    if kind == "dict" or not isinstance(fields, dict):
        return fields
    if not issubclass(CLASSES[kind], TableEstimator):
        return CLASSES[kind](**fields)
    model = CLASSES[kind](**{key: each for key, each in fields.items() if not key.endswith("_")})
    vars(model).update(fields)
    return model
