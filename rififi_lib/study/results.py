"""Stored results: a CSV file and probes for each experiment, and a full run's journal."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from importlib.metadata import distributions
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .paths import DATA

Cell = dict[str, Any]
Row = dict[str, Any]
Results = Row | list[Row]
Key = tuple[str, ...]

FOLDER = DATA / "results"


def key(settings: Iterable[Any], digest: str) -> Key:
    """Settings as text, in which 1 and 1.0 are the same."""
    return (*(repr(float(x)).removesuffix(".0") if isinstance(x, Real) else str(x) for x in settings), digest)


def as_rows(results: Results) -> list[Row]:
    """Plain values, with floats cut to six digits, so that a recomputed row equals its stored copy."""
    rows = [results] if isinstance(results, dict) else results
    return [{name: _plain(value) for name, value in row.items()} for row in rows]


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return float(f"{value:.6g}") if isinstance(value, float) else value


def read(name: str, settings: list[str]) -> dict[Key, list[Row]]:
    """The stored rows of each cell; none if the experiment was not stored with these very settings."""
    path = FOLDER / f"{name}.csv"
    key_columns = [*settings, "digest"]
    if not path.exists():
        return {}
    table = pd.read_csv(path, dtype=dict.fromkeys(key_columns, str), keep_default_na=False, na_values=[""])
    if list(table.columns[: len(key_columns)]) != key_columns:
        return {}
    stored: dict[Key, list[Row]] = {}
    for row in table.fillna({"digest": ""}).to_dict("records"):
        stored.setdefault(tuple(row.pop(column) for column in key_columns), []).append(row)
    return stored


def read_probes(name: str) -> dict[Key, list[Row]]:
    """What an experiment's probes gave when its results were stored."""
    path = _probes_path(name)
    return _from_lines(path.read_bytes()) if path.exists() else {}


def write(
    name: str, settings: list[str], cells: Mapping[Key, list[Row]], probes: Mapping[Key, list[Row]]
) -> None:
    _probes_path(name).unlink(missing_ok=True)  # if interrupted, old probes must not vouch for new rows
    key_columns = [*settings, "digest"]
    table = [dict(zip(key_columns, key, strict=True)) | row for key, rows in cells.items() for row in rows]
    unfinished = FOLDER / f"{name}.tmp"
    pd.DataFrame(table).to_csv(unfinished, index=False, lineterminator="\n")
    unfinished.replace(FOLDER / f"{name}.csv")
    unfinished.write_text("".join(_as_line(*probe) for probe in probes.items()), "utf-8", newline="\n")
    _probes_path(name).parent.mkdir(exist_ok=True)
    unfinished.replace(_probes_path(name))


def _probes_path(name: str) -> Path:
    return FOLDER / "probes" / f"{name}.jsonl"


def _as_line(key: Key, rows: list[Row]) -> str:
    return json.dumps([key, rows]) + "\n"


def _from_lines(lines: bytes) -> dict[Key, list[Row]]:
    return {tuple(key): rows for key, rows in map(json.loads, lines.splitlines())}


class Journal:
    """The cells that a full run has finished, a line for each."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        with path.open("a+b") as file:
            file.seek(0)
            written = file.read()
            whole_lines = written[: written.rfind(b"\n") + 1]  # a killed run may leave half a line
            file.truncate(len(whole_lines))
        self.rows = _from_lines(whole_lines)

    def add(self, key: Key, rows: list[Row]) -> None:
        self.rows[key] = rows
        with self.path.open("a", encoding="utf-8") as file:
            file.write(_as_line(key, rows))


def code_fingerprint() -> str:
    """A digest of this library and of the installed versions: a full run resumes only while it holds."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    versions = sorted({f"{package.name}=={package.version}".encode() for package in distributions()})
    return hashlib.sha256(b"\0".join(sources + versions)).hexdigest()[:12]
