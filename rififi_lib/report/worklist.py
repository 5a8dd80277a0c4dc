"""Findings as a person goes through them: the counts, the worst few, and groups by cause and column."""

from typing import NamedTuple

import pandas as pd

from .findings import CHANGE, KINDS, Report
from .wording import counted, percent, shorten

N_WORST = 5
MOST_OF_A_COLUMN = 2  # among the worst few


class Group(NamedTuple):
    """The findings of one cause in one column, worst first."""

    kind: str
    cause: str
    column: str
    findings: pd.DataFrame

    @property
    def headline(self) -> str:
        n_rows = self.findings["n_rows"].sum()
        values = self.findings.groupby("value")["n_rows"].sum()
        value = values.idxmax()
        if not self.column or values[value] <= max(1, n_rows / 2):
            return counted(n_rows, "row")
        alike = f"have {self.column} = {shorten(value, 40)}" if value else f"have no {self.column}"
        return (
            f"{n_rows:,} rows {alike}"
            if len(values) == 1
            else f"{n_rows:,} rows, of which {values[value]:,} {alike}"
        )


def group_findings(findings: pd.DataFrame) -> list[Group]:
    """In the order of their worst findings."""
    groups = findings.groupby(["kind", "cause", "column"], sort=False)
    return [Group(kind, cause, column, part) for (kind, cause, column), part in groups]


def worst_few(findings: pd.DataFrame) -> pd.DataFrame:
    """The worst of each group and row, so that near-identical findings do not fill the list."""
    in_rows = findings[findings["kind"] != CHANGE]
    leaders = in_rows.drop_duplicates("row").drop_duplicates(["cause", "column"])
    return leaders.groupby(["kind", "column"]).head(MOST_OF_A_COLUMN)[:N_WORST]


def count_kinds(findings: pd.DataFrame) -> pd.Series:
    return findings["kind"].value_counts().reindex(KINDS, fill_value=0)


def extent(report: Report) -> str:
    """How much of the table is to be looked at."""
    rows = report.findings["row"]
    n_rows = len(report.rows)
    if not (n_listed := rows[rows >= 0].nunique()):
        return f"Rows to look at: none of {n_rows:,}."
    return f"Rows to look at: {n_listed:,} of {n_rows:,} ({percent(n_listed / n_rows)})."


def summarise(report: Report) -> str:
    """For a terminal or a log."""
    findings = report.findings
    counts = ", ".join(counted(n, kind) for kind, n in count_kinds(findings).items() if n)
    headline = f"{counted(len(findings), 'finding')} in {report.name}: {counts}."
    lines = [headline if counts else f"No findings in {report.name}.", extent(report)]
    lines += [f"  Check: {note.text}" for note in report.notes if note.doubtful][:N_WORST]
    lines += [f"  Changed: {change.reason}" for change in report.changes][:N_WORST]
    lines += [
        f"  {report.file.line_name} {each.line}: {each.reason}" for each in worst_few(findings).itertuples()
    ]
    return "\n".join(_printable(shorten(line, 300)) for line in lines)


def _printable(text: str) -> str:
    """A terminal would obey the control characters in a user's cell."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
