"""Rare categories that are a common one with a slip of the pen."""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..tables.features import Feature

COMMONER = 20  # times as many rows hold the right spelling
SHORTEST = 4  # letters; shorter names, such as EU and AU, differ by one on purpose
LIKENESS = 0.75  # one slip in four letters


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def likely_spelling(name: str, feature: Feature, share: float = 0) -> int:
    """A far commoner category that differs by case, punctuation or a slip, but no digit, or -1."""
    n_commoner = int((feature.shares >= COMMONER * share).sum())
    candidates = feature.categories[:n_commoner]
    likeness = LIKENESS if len(name) >= SHORTEST else 1
    matches = process.extract(
        name, candidates, scorer=OSA.normalized_similarity, processor=_plain, score_cutoff=likeness
    )
    digits = re.findall(r"\d", name)
    return next((code for other, _, code in matches if re.findall(r"\d", other) == digits), -1)
