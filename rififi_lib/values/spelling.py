"""Rare categories that are a common one with a slip of the pen."""

import re
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..tables.features import Feature

COMMONER = 20  # times as many rows hold the right spelling
MOST_SHARE = 0.005  # of the rows; a slip is not made alike more often
CODE = re.compile(r"[^\W_]*\d[^\W_]*")  # a word with a digit, in which every character counts
SHORTEST = 4  # letters; shorter names, such as EU and AU, differ by one on purpose
LIKENESS = 0.75  # one slip in four letters
MOST_SLIPS = 2  # with more, Gloucestershire would be offered Leicestershire


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


@lru_cache(maxsize=32)
def _all_plain(names: tuple[str, ...]) -> list[str]:
    return list(map(_plain, names))


def is_near_enough_to_offer(name: str, spelling: str) -> bool:
    return OSA.distance(_plain(name), _plain(spelling)) <= MOST_SLIPS


def likely_spelling(name: str, feature: Feature, share: float = 0) -> int:
    """The code of a far commoner category that differs by case, punctuation or a slip, or else -1.

    A name that is as near to two others, as "Gate C" is to "Gate A" and "Gate B", is one of a family.
    """
    if share > MOST_SHARE or COMMONER * share > feature.shares[0]:
        return -1
    candidates = feature.categories[: (feature.shares > min(COMMONER * share, MOST_SHARE)).sum()]
    least = LIKENESS if len(name) >= SHORTEST else 1
    matches = process.extract(
        _plain(name), _all_plain(candidates), scorer=OSA.normalized_similarity, score_cutoff=least, limit=2
    )
    if not matches:
        return -1
    _, likeness, code = matches[0]
    is_ambiguous = len(matches) > 1 and 1 > likeness == matches[1][1]
    has_same_codes = CODE.findall(candidates[code].casefold()) == CODE.findall(name.casefold())
    is_commoner = feature.shares[code] >= COMMONER * share
    return code if is_commoner and has_same_codes and not is_ambiguous else -1
