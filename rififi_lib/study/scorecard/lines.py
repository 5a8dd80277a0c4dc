"""Every claim of both papers with its verdict, computed from the stored results."""

import pandas as pd

from .. import notebooks
from ..decomposition_paper import claims as decomposition_claims
from ..rififi_paper import claims as rififi_claims

PAPERS = {"RIFIFI": rififi_claims, "Decomposition": decomposition_claims}


def scorecard() -> pd.DataFrame:
    """A row for each claim: its `paper`, then the fields of `Claim`."""
    tables = {paper: pd.DataFrame(module.claims()) for paper, module in PAPERS.items()}
    return pd.concat(tables, names=["paper", None]).reset_index("paper").reset_index(drop=True)


def verdict_counts(card: pd.DataFrame) -> pd.DataFrame:
    """How many of each paper's claims have each verdict."""
    counts = pd.crosstab(card["paper"], card["verdict"])
    return counts.loc[card["paper"].unique(), sorted(counts, key=lambda verdict: -counts[verdict].sum())]


def as_markdown(card: pd.DataFrame) -> str:
    """One paper's lines as a table whose last column links to the notebooks."""
    files = {path.stem[:2]: path.name for path in notebooks.find([])}
    rows = [
        f"{line.item} | {line.claim} | {line.published} | {line.ours} | **{line.verdict}** | "
        f"[{line.notebook}]({files[line.notebook]})"
        for line in card.itertuples()
    ]
    header = ["Item | Claim | Published | Ours | Verdict | Notebook", " | ".join([":--"] * 6)]
    return "\n".join(f"| {row} |" for row in header + rows)


def as_text(card: pd.DataFrame) -> str:
    """The verdicts for a terminal."""
    lines = []
    for paper, own in card.groupby("paper", sort=False):
        lines += ["", f"{paper} paper"]
        lines += [f"  {line.item:<12}{line.verdict:<16}{line.claim}" for line in own.itertuples()]
    return "\n".join([*lines, ""])
