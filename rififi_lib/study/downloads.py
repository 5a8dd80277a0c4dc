"""Checksummed downloads of the public benchmark files listed in ``data/manifest.csv``."""

import csv
import os
from pathlib import Path

import pooch
from tqdm import tqdm

from .paths import DATA

MANIFEST = {
    row["file"]: row for row in csv.DictReader((DATA / "manifest.csv").read_text("utf-8").splitlines())
}


class DownloadError(OSError):
    """A file is missing or corrupt, and no sound copy could be fetched."""


def cache_folder() -> Path:
    """The folder that ``RIFIFI_DATA`` names, or else the user's cache folder."""
    return Path(os.environ.get("RIFIFI_DATA") or pooch.os_cache("rififi")).expanduser()


def is_cached(file: str) -> bool:
    """Whether a file of the manifest is in the cache. `fetch` checks its content."""
    return (cache_folder() / file).is_file()


def fetch(file: str) -> Path:
    """Return the path of a verified copy of a file of the manifest, downloading it if need be.

    A cache that holds a sound copy is not written to, so it may be read-only.
    """
    url = MANIFEST[file]["url"]
    checksum = MANIFEST[file]["sha256"]
    folder = cache_folder()
    cache = pooch.Pooch(folder, base_url="", registry={file: checksum}, urls={file: url})
    try:
        return Path(cache.fetch(file))
    except (OSError, ValueError) as error:  # pooch raises ValueError for a wrong checksum
        fault = "is corrupt in" if is_cached(file) else "is missing from"
        raise DownloadError(
            f"{file} {fault} {folder}, and no sound copy could be fetched from {url}. Save it as "
            f"{folder / file}, or set RIFIFI_DATA to a folder that holds it. Cause: {error}"
        ) from error


def fetch_all() -> None:
    """Fill the cache with every file of the manifest, showing progress."""
    for file in tqdm(MANIFEST, desc="Data files", unit="file"):
        fetch(file)
