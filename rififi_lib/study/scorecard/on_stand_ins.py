"""The finding on a claim about data that were never published."""

import pandas as pd

from ..stand_ins.variants import FIRST
from .claim import Finding
from .verdicts import over_stand_ins


def on_stand_ins(published: str, ours: str, shares: pd.DataFrame) -> Finding:
    """From `draws_that_hold`. A variant fails if any statement holds in no more than half of its draws."""
    shares = shares.T.fillna(shares[FIRST]).T  # D5 has no anomalies to move, so it stays as it was
    holds = (shares > 0.5).all()
    count = f"holds on {holds.sum()} of {len(holds)} stand-ins"
    return Finding(published, f"{ours}; {count}", over_stand_ins(holds))
