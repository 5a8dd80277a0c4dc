"""What notebook 40 shows and writes. Users' text goes out plain or as escaped HTML, never as Markdown."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..study.paths import DATA
from .csv_files import write_csv, write_rows
from .findings import PUBLISHED, Report
from .groups import describe_groups
from .models import save_models
from .page import write_page
from .wording import as_text, shorten
from .workbook import write_workbook
from .worklist import group_findings

EXAMPLE = DATA / "example" / "deliveries.csv"
ORDERS = DATA / "example" / "orders.csv"
LATER_ORDERS = DATA / "example" / "orders_later.csv"
MOST_SHOWN = 40  # rows of a table in the notebook

WRITERS: dict[str, Callable[[Report, Path], None]] = {
    "findings.csv": lambda report, path: write_csv(report.findings[PUBLISHED], path),
    "rows.csv": lambda report, path: write_rows(report.file.cells, report.rows, path),
    "checked.xlsx": write_workbook,
    "model.npz": lambda report, path: save_models(report.models, path),
    "report.html": write_page,
}


def write_files(report: Report, folder: str | Path) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, write in WRITERS.items():
        write(report, Path(folder, name))


def list_causes(report: Report) -> pd.DataFrame:
    groups = [(each.cause, each.column, each.headline) for each in group_findings(report.findings)]
    return pd.DataFrame(groups, columns=["cause", "column", "findings"])


def list_groups(report: Report) -> pd.DataFrame:
    groups = [(group.n_rows, group.description) for group in describe_groups(report)]
    return pd.DataFrame(groups, columns=["rows", "what sets it apart"]).rename_axis("group").reset_index()


@dataclass(frozen=True)
class Shown:
    """A table as the last value of a cell."""

    table: pd.DataFrame

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        part = self.table[:MOST_SHOWN].astype(object).map(lambda cell: shorten(as_text(cell), 400))
        rest = f"and {len(self.table) - MOST_SHOWN:,} more" if len(self.table) > MOST_SHOWN else ""
        html = part.to_html(index=False, border=0, justify="left")
        # Without these classes, Jupyter would typeset what lies between two dollar signs.
        return {
            "text/html": f'<div class="tex2jax_ignore mathjax_ignore">{html}{rest}</div>',
            "text/plain": f"{part.to_string(index=False)}\n{rest}".rstrip(),
        }
