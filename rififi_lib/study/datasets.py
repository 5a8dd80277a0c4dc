"""Every data set by name, and the papers' published tables.

To add a data set to the comparisons, add one entry to `DATASETS` and name its suites.
"""

import difflib
import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from inspect import signature
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat

from . import synthetic
from .downloads import MANIFEST, fetch, is_cached
from .paths import DATA


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table and what is known to be true of it. `load` shares its arrays, so they are read-only.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_columns), float64
    y : ndarray of shape (n_rows,)
        1 for an anomaly, else 0. In the clustering suite, 1 for what the first reference calls noise.
    clusters : tuple of ndarray of shape (n_rows,)
        Alternative reference partitions, numbered from 0, with -1 for anomalies and noise.
    blamed : tuple of boolean ndarray of shape (n_rows, n_columns)
        Alternative references for the columns that make each anomaly one.
    columns : tuple of str
        Column names, where the source has them.
    """

    X: np.ndarray
    y: np.ndarray
    clusters: tuple[np.ndarray, ...] = ()
    blamed: tuple[np.ndarray, ...] = ()
    columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # One dtype and layout, whatever the file held, so that no method is timed on a conversion.
        object.__setattr__(self, "X", np.array(self.X, dtype=np.float64, order="C"))
        object.__setattr__(self, "y", np.ravel(self.y).astype(np.int64))
        for array in (self.X, self.y, *self.clusters, *self.blamed):
            array.flags.writeable = False


@dataclass(frozen=True)
class Source:
    """How to get a data set from a seed, the suites it belongs to, and the downloads it needs."""

    read: Callable[[int], Dataset]
    suites: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


def bundled(file: str, *suites: str) -> Source:
    """A CSV file in ``data/bundled/`` with a header, whose last column is 1 for anomalies and else 0."""
    return Source(lambda seed: _read_labelled_csv(DATA / "bundled" / file), suites)


def generated(recipe: Callable[[int], synthetic.Labelled], *suites: str) -> Source:
    """A function from a seed to rows and their clusters, -1 for anomalies."""

    def read(seed: int) -> Dataset:
        X, clusters = recipe(seed)
        names = tuple(f"f{column + 1}" for column in range(X.shape[1]))
        return Dataset(X, clusters == -1, clusters=(clusters,), columns=names)

    return Source(read, suites)


def downloaded(file: str, *suites: str) -> Source:
    """A file of ``data/manifest.csv``, with its reference files. Its folder decides how it is read."""
    folder = file.partition("/")[0]
    stem = re.sub(r"/\d+-", "/", file).partition(".")[0]
    files = (file, *(other for other in MANIFEST if other.startswith((f"{stem}.labels", f"{stem}_gt_"))))
    return Source(lambda seed: _READERS[folder](*map(fetch, files)), suites, files)


def _probe_table(n_rows: int, n_columns: int) -> Dataset:
    """A table with every kind of reference, so that any experiment can be probed on it."""
    X, clusters, blamed = synthetic.probe(n_rows, n_columns)
    return Dataset(X, clusters == -1, clusters=(clusters,), blamed=(blamed,))


def _read_labelled_csv(path: Path) -> Dataset:
    table = pd.read_csv(path)
    features, labels = table.iloc[:, :-1], table.iloc[:, -1]
    if set(labels) != {0, 1}:  # scikit-learn's -1 and 1 would silently turn every AUC upside down
        raise ValueError(f"The last column of {path.name} must be 1 for anomalies and else 0.")
    if unusable := list(features.columns[features.apply(pd.to_numeric, errors="coerce").isna().any()]):
        raise ValueError(f"{path.name}: the columns {unusable} must hold numbers, without gaps.")
    return Dataset(features, labels, columns=tuple(features))


def _read_adbench(path: Path) -> Dataset:
    with np.load(path) as arrays:
        return Dataset(arrays["X"], arrays["y"])


def _read_odds(path: Path) -> Dataset:
    arrays = loadmat(path)
    return Dataset(arrays["X"], arrays["y"])


def _read_decomposition(path: Path) -> Dataset:
    has_header = path.stem in ("OpticalDigits", "PenDigits", "SatImage")
    table = pd.read_csv(path, header=0 if has_header else None)
    return Dataset(table.iloc[:, :-1], table.iloc[:, -1].isin(["outlier", "o"]))


def _read_clustering(path: Path, *references: Path) -> Dataset:
    clusters = tuple(np.loadtxt(reference, dtype=np.int64) - 1 for reference in references)
    return Dataset(np.loadtxt(path), clusters[0] == -1, clusters=clusters)


def _read_explanation(path: Path, *references: Path) -> Dataset:
    data = _read_labelled_csv(path)
    blamed = np.zeros((len(references), *data.X.shape), dtype=bool)
    for mask, reference in zip(blamed, references, strict=True):
        for row, columns in pd.read_csv(reference).itertuples(index=False):
            mask[row, json.loads(columns)] = True
    return Dataset(data.X, data.y, blamed=tuple(blamed), columns=data.columns)


_READERS: dict[str, Callable[..., Dataset]] = {
    "adbench": _read_adbench,
    "odds": _read_odds,
    "decomposition": _read_decomposition,
    "clustering": _read_clustering,
    "explanation": _read_explanation,
}


def _from_manifest(pattern: str, prefix: str, suite: str) -> dict[str, Source]:
    """An entry for each file that matches, named by the pattern's group, in name order."""
    files = {prefix + found[1].lower(): file for file in MANIFEST if (found := re.fullmatch(pattern, file))}
    return {name: downloaded(files[name], suite) for name in sorted(files)}


def _stand_in(name: str, recipe: Callable[..., synthetic.Labelled], *suites: str) -> dict[str, Source]:
    """An entry for a stand-in, and one such as "D4/looser" for each variant that its recipe allows."""
    sources = {name: generated(recipe, *suites)}
    for variant, factors in synthetic.VARIANTS.items():
        if factors.keys() <= signature(recipe).parameters.keys():
            sources[f"{name}/{variant}"] = generated(partial(recipe, **factors))
    return sources


DATASETS: dict[str, Source] = {
    "annthyroid": downloaded("adbench/2_annthyroid.npz", "rififi"),
    "arrhythmia": downloaded("odds/arrhythmia.mat", "rififi"),
    "breast": bundled("breast.csv", "rififi"),
    "cover": downloaded("adbench/10_cover.npz", "rififi"),
    "hbk": bundled("hbk.csv", "rififi"),
    "http": downloaded("adbench/16_http.npz", "rififi"),
    "ionosphere": bundled("ionosphere.csv", "rififi"),
    "mammography": downloaded("adbench/23_mammography.npz", "rififi"),
    "pima": bundled("pima.csv", "rififi"),
    "satellite": bundled("satellite.csv.gz", "rififi"),
    "shuttle": downloaded("adbench/32_shuttle.npz", "rififi"),
    "smtp": downloaded("adbench/34_smtp.npz", "rififi"),
    "wood": bundled("wood.csv", "rififi"),
    "pendigits": downloaded("decomposition/PenDigits.csv", "decomposition"),
    "optdigits": downloaded("decomposition/OpticalDigits.csv", "decomposition"),
    "waveform": downloaded("decomposition/Waveform.csv", "decomposition"),
    "thyroid": downloaded("decomposition/ANN-Thyroid.csv", "decomposition"),
    "letter": downloaded("decomposition/letter-unsupervised-ad.csv", "decomposition"),
    "satimage": downloaded("decomposition/SatImage.csv", "decomposition"),
    "aloi": downloaded("adbench/1_ALOI.npz", "decomposition"),
    "ecoli": bundled("ecoli.csv", "decomposition"),
    **_stand_in("D1", synthetic.d1, "synthetic"),
    **_stand_in("D2", synthetic.d2, "synthetic"),
    **_stand_in("D3", synthetic.d3, "synthetic"),
    **_stand_in("D4", synthetic.d4, "synthetic"),
    **_stand_in("D5", synthetic.d5, "synthetic"),
    **_stand_in("toy", synthetic.toy),
    **_stand_in("hidden_outliers", synthetic.hidden_outliers),
    **_stand_in("local_anomalies", synthetic.local_anomalies),
    "probe/small": Source(lambda seed: _probe_table(n_rows=60, n_columns=3)),
    "probe/large": Source(lambda seed: _probe_table(n_rows=600, n_columns=8)),
    **_from_manifest(r"adbench/\d+_(.+)\.npz", "adbench/", "detection"),
    **_from_manifest(r"clustering/(.+)\.data\.gz", "", "clustering"),
    **_from_manifest(r"explanation/\d+-(.+)\.csv", "aton/", "explanation"),
}


def _source(name: str) -> Source:
    if name not in DATASETS:
        closest = ", ".join(difflib.get_close_matches(str(name), DATASETS, cutoff=0))
        raise ValueError(f"Unknown data set {name!r}. The closest names in DATASETS are: {closest}.")
    return DATASETS[name]


def suite(name: str) -> list[str]:
    """The names of the data sets in a suite, in the order of `DATASETS`."""
    known = sorted({each for source in DATASETS.values() for each in source.suites})
    if name not in known:
        raise ValueError(f"Unknown suite {name!r}. Choose from: {', '.join(known)}.")
    return [dataset for dataset, source in DATASETS.items() if name in source.suites]


def with_variants(*stand_ins: str) -> list[str]:
    """The names of some stand-ins, and of their variants."""
    return [name for name in DATASETS if name.partition("/")[0] in stand_ins]


def set_aside(name: str) -> list[str]:
    """Every third set of a benchmark suite: not looked at until our designs were fixed.

    Only downloaded sets count, so that adding one of your own does not shift the others.
    """
    return [dataset for dataset in suite(name) if "/" in dataset][2::3]


def load(name: str, seed: int = 0) -> Dataset:
    """Read a data set, downloading it if need be. Only generated sets depend on the seed."""
    source = _source(name)
    return _read(source, 0 if source.files else seed)


@cache
def _read(source: Source, seed: int) -> Dataset:
    return source.read(seed)


def is_local(name: str) -> bool:
    """Whether a data set is bundled or generated, so that every machine has it."""
    return not _source(name).files


def is_available(name: str) -> bool:
    """Whether a data set is local or already in the download cache. Downloads nothing."""
    return all(map(is_cached, _source(name).files))


def fingerprint(name: str) -> str:
    """A short digest that changes when a data set does. Downloads nothing."""
    return _fingerprint(_source(name))


@cache
def _fingerprint(source: Source) -> str:
    if source.files:
        content = "".join(MANIFEST[file]["sha256"] for file in source.files).encode()
    else:
        # Values, not files, whose line endings git may change; float32, as sines differ in the last bit.
        data = _read(source, 0)
        content = np.column_stack([data.X, data.y, *data.clusters, *data.blamed]).astype("<f4").tobytes()
    return hashlib.sha256(content).hexdigest()[:8]


def published(table_name: str) -> pd.DataFrame:
    """A table of one of the papers, by its file name in ``data/published/``: ``"rififi_table03_auc"``."""
    tables = {path.stem: path for path in (DATA / "published").glob("*.csv")}
    if table_name not in tables:
        raise ValueError(f"Unknown published table {table_name!r}. Choose from: {', '.join(sorted(tables))}.")
    return pd.read_csv(tables[table_name])
