"""Every claim of both papers with its verdict, computed from the stored results."""

import re
from pathlib import Path

import pandas as pd

from .. import notebooks
from . import decomposition_claims, rififi_claims
from .claim import Claim, Finding, Runs, RunsLeftOutError
from .verdicts import RULE

PAPERS = {"RIFIFI": rififi_claims.CLAIMS, "Decomposition": decomposition_claims.CLAIMS}
NOT_CHECKED = "not checked"
CELL_COLUMNS = ["paper", "panel", "ours", "published", "verdict"]


def scorecard() -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table with a row for each claim, and one with a row for each published number that has a `panel`."""
    runs = Runs()
    lines = []
    cells = []
    for paper, claims in PAPERS.items():
        for claim in claims:
            finding = _check(claim, runs)
            lines.append(_line(paper, claim, finding))
            if claim.panel and finding.cells is not None:
                cells += finding.cells.assign(paper=paper, panel=claim.panel).to_dict("records")
    return pd.DataFrame(lines), pd.DataFrame(cells, columns=CELL_COLUMNS)


def _check(claim: Claim, runs: Runs) -> Finding:
    try:
        return claim.check(runs)
    except RunsLeftOutError as error:
        return Finding("", f"runs of {error} are left out", NOT_CHECKED)


def _line(paper: str, claim: Claim, finding: Finding) -> dict[str, str]:
    return {
        "paper": paper,
        "item": claim.item,
        "claim": claim.statement,
        "published": finding.published,
        "ours": finding.ours,
        "verdict": finding.verdict,
        "changed": claim.changed,
        "cause": "" if finding.verdict == NOT_CHECKED else claim.cause,
        "shown at": claim.shown_at,
    }


def summary(card: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """For each paper, the cells within tolerance, and how many lines have each verdict."""
    is_close = (cells["verdict"] == "reproduced").groupby(cells["paper"])
    within = is_close.sum().astype(str) + " of " + is_close.size().astype(str)
    counts = pd.crosstab(card["paper"], card["verdict"]).rename_axis(index=None, columns=None)
    verdicts = [verdict for verdict in [*RULE, "stand-in", NOT_CHECKED] if verdict in counts]
    table = counts.loc[list(PAPERS), verdicts]
    table.insert(0, "cells within tolerance", within.reindex(table.index, fill_value=NOT_CHECKED))
    return table


def without_links(card: pd.DataFrame) -> pd.DataFrame:
    """The scorecard for a file."""
    causes = card["cause"].str.replace(r"\[(.+?)\]\(.+?\)", r"\1", regex=True)
    return card.assign(cause=causes, notebook=card["shown at"].str[:2]).drop(columns="shown at")


def as_markdown(card: pd.DataFrame) -> str:
    """One paper's lines as a table, with links to what they speak of."""
    rows = [["Claim", "Published", "Ours", "Verdict", "Why, or what was tried"], [":--"] * 5]
    for _, line in card.iterrows():
        marks = f" ({', '.join(line['changed'])})" if line["changed"] else ""
        claim = f"[{line['item']}]({line['shown at']}): {line['claim']}"
        rows.append([claim, line["published"], line["ours"], f"**{line['verdict']}**{marks}", line["cause"]])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    files = {path.stem[:2]: path.name for path in notebooks.find([])}
    return re.sub(r"\]\((\d\d)#", lambda link: f"]({files[link[1]]}#", table)


def as_text(saved: Path) -> str:
    """The lines for a terminal, from the CSV file that the overview saved."""
    card = pd.read_csv(saved)
    lines = []
    for paper, own in card.groupby("paper", sort=False):
        lines += ["", f"{paper} paper"]
        for line in own.itertuples():
            cells = f": {line.ours}" if line.ours.endswith("within tolerance") else ""
            lines.append(f"  {line.item:<13}{line.verdict:<25}{line.claim}{cells}")
    return "\n".join([*lines, ""])
