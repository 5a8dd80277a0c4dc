"""The finding on a claim about data that were never published."""

import pandas as pd

from .claim import Finding
from .verdicts import over_stand_ins


def on_stand_ins(published: str, ours: str, shares: pd.DataFrame) -> Finding:
    """From `draws_that_hold`. A variant fails if any statement holds in no more than half of its draws."""
    holds = ~(shares <= 0.5).any()
    count = f"holds on {holds.sum()} of {len(holds)} stand-ins"
    return Finding(published, f"{ours}; {count}", over_stand_ins(holds))
