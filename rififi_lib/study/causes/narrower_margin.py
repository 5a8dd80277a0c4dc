"""RIFIFI's AUC if its margins were half as wide as we read them."""

from ..detection import rififi_auc
from ..experiments import experiment, is_first_seed
from ..results import Results


@experiment("23", **rififi_auc.grid, quick=is_first_seed)
def halved_margin_auc(margin: float, **cell: str | float) -> Results:
    return rififi_auc(margin=margin / 2, **cell)
