"""The plain explanations of a wrong number, tried in turn."""

import math
import re
from typing import NamedTuple

import numpy as np

from .model import Model

CODE = re.compile(r"0|-1|-9|-?99+(\.9+)?")
NARROW = 5  # high / low; any number is a power of ten away from a range much wider
N_PARTNERS = 3
PARTNER_GAIN = 1.0  # the fall in the partner's own score
FACTORS = {1: "Ten", 2: "A hundred", 3: "A thousand", 6: "A million"}


class Suspect(NamedTuple):
    """A suspect number, and what was expected."""

    value: float
    expected: float
    low: float
    high: float

    def holds(self, number: float) -> bool:
        slack = 1e-9 * abs(number)  # for rounding
        return self.low - slack <= number <= self.high + slack

    @property
    def is_narrow(self) -> bool:
        return self.low * self.high > 0 and 1 / NARROW < self.high / self.low < NARROW


def plain_cause(suspect: Suspect) -> tuple[str, str] | None:
    """A cause that the digits show, and a sentence about it."""
    value = suspect.value
    if suspect.holds(value):
        return None
    if suspect.holds(-value) and (suspect.is_narrow or value != -1):
        return "sign", "The wrong sign?"
    if CODE.fullmatch(f"{value:.10g}"):
        return "code for unknown", "A code for unknown?"
    if suspect.is_narrow and 1e-30 < (ratio := value / suspect.expected) < 1e30:
        power = round(math.log10(ratio))
        if power and suspect.holds(value / 10**power):
            factor = FACTORS.get(abs(power), f"{10 ** abs(power):,}")
            guess = "other units" if power % 3 == 0 else "a decimal slip"
            return "power of ten", f"{factor} times too {'large' if power > 0 else 'small'}: {guess}?"
    return None


def find_swaps(
    model: Model,
    values: np.ndarray,
    scores: np.ndarray,
    columns: np.ndarray,
    kinds: np.ndarray,
    cutoff: float,
) -> np.ndarray:
    """For one suspect column of each row, another with which a swap makes the row regular, or -1."""
    rows = np.arange(len(columns))
    is_alike = (kinds[:, None] == kinds[columns]) & model.is_number[:, None] & ~np.isnan(values)
    is_alike[columns, rows] = False
    partners = np.argsort(np.where(is_alike, -scores.round(6), np.inf), axis=0, kind="stable")[:N_PARTNERS]
    tries = np.arange(len(partners))[:, None]
    trials = np.repeat(values[:, None], len(partners), axis=1)
    trials[columns, tries, rows] = np.where(is_alike[partners, rows], values[partners, rows], np.nan)
    trials[partners, tries, rows] = np.where(is_alike[partners, rows], values[columns, rows], np.nan)
    after = model.judge(trials.reshape(len(values), -1)).scores.reshape(trials.shape)
    helps_partner = after[partners, tries, rows] < scores[partners, rows] - PARTNER_GAIN
    left = np.where(is_alike[partners, rows] & helps_partner, after.max(axis=0), np.inf)
    return np.where(left.min(axis=0) < cutoff - PARTNER_GAIN, partners[left.argmin(axis=0), rows], -1)
