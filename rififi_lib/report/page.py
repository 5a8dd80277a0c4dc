"""report.html: one file that needs no network. Jinja escapes every value, and no script holds users' text."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from . import worklist
from .columns import describe_columns, label_columns
from .findings import CHANGE, Report
from .groups import describe_groups, map_rows
from .traits import common_trait
from .wording import as_text, counted, percent, shorten, with_commas
from .workbook import is_cut

TEMPLATES = Path(__file__).with_name("templates")
MOST_FINDINGS = 1500
MOST_GROUPS = 300
MOST_COLUMNS = 200  # in the table of columns, and in the ranges of a group
ROW_CELLS = 30_000  # in all the findings' whole rows together


def write_page(report: Report, path: Path) -> None:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update({each.__name__: each for each in (counted, percent, shorten, with_commas)})
    path.write_text(environment.get_template("page.html").render(_content(report)), "utf-8", newline="\n")


def _content(report: Report) -> dict[str, Any]:
    findings = report.findings
    groups = worklist.group_findings(findings[findings["kind"] != CHANGE])[:MOST_GROUPS]
    per_group = _fair_share([len(group.findings) for group in groups])
    worst = worklist.worst_few(findings)
    listed = {row for group in groups for row in group.findings["row"][:per_group]} | set(worst["row"])
    cells = report.file.cells.iloc[sorted(listed)].set_axis(sorted(listed))
    labels = label_columns(report.file.cells, report.X.encoding)
    n_cells = min(MOST_COLUMNS, ROW_CELLS // max(1, len(cells)))
    whole_rows = _texts(cells.iloc[:, :n_cells])
    script = (TEMPLATES / "page.js").read_text("utf-8")
    return {
        "report": report,
        "counts": worklist.count_kinds(findings),
        "extent": worklist.extent(report),
        "worst": worst,
        "groups": groups,
        "trait": lambda group: common_trait(
            report.file, report.X, group.findings["row"].to_numpy(), group.column
        ),
        "per_group": per_group,
        "label_names": labels,
        "labels": _texts(cells[labels]),
        "whole_rows": {row: list(zip(cells, texts, strict=False)) for row, texts in whole_rows.items()},
        "row_groups": describe_groups(report),
        "points": map_rows(report),
        "columns": describe_columns(report.file.cells, report.X.encoding),
        "workbook_is_cut": is_cut(report.file.cells),
        "most_columns": MOST_COLUMNS,
        "script": script,
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
    }


def _fair_share(sizes: list[int]) -> int:
    """How many findings of each group the page has room for."""
    shares = range(MOST_FINDINGS, 0, -1)
    return next(share for share in shares if sum(min(size, share) for size in sizes) <= MOST_FINDINGS)


def _texts(cells: pd.DataFrame) -> dict[int, list[str]]:
    rows = cells.astype(object).to_numpy().tolist()
    return {
        place: [shorten(as_text(cell), 200) for cell in row]
        for place, row in zip(cells.index, rows, strict=True)
    }
