"""Whether a statement holds on the other stand-ins that the paper's description would fit as well."""

from collections.abc import Callable

import pandas as pd

from ..datasets import DATASETS
from ..synthetic import VARIANTS
from .statements import Statements

FIRST = "as first drawn"


def on_variant(runs: pd.DataFrame, variant: str) -> pd.DataFrame:
    """The runs on one variant, under the stand-ins' plain names. One without that variant stays as it is."""
    plain = runs["dataset"].str.partition("/")[0]
    varied = plain + f"/{variant}"
    wanted = varied.where(varied.isin(DATASETS), plain)
    return runs.assign(dataset=plain)[runs["dataset"] == wanted]


def draws_that_hold(statements_of: Callable[..., Statements], *runs: pd.DataFrame) -> pd.DataFrame:
    """The share of draws in which each statement holds, with a column for each variant."""
    shares = {}
    for variant in [FIRST, *VARIANTS]:
        statements = statements_of(*(on_variant(each, variant) for each in runs))
        shares[variant] = pd.concat({text: holds.mean() for text, holds in statements.items()})
    table = pd.DataFrame(shares).rename_axis(["statement", "dataset"])
    for variant in VARIANTS:
        table.loc[[f"{name}/{variant}" not in DATASETS for _, name in table.index], variant] = float("nan")
    return table.dropna(axis=1, how="all")
