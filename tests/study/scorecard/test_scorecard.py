"""The scorecard covers both papers, and follows the stored results."""

import re
import subprocess
import sys

import pytest

from rififi_lib.study import results
from rififi_lib.study.paths import NOTEBOOKS, ROOT
from rififi_lib.study.rififi_paper import claims as rififi_claims
from rififi_lib.study.scorecard.lines import as_markdown, as_text, scorecard, verdict_counts
from rififi_lib.study.scorecard.verdicts import VERDICTS


@pytest.fixture(scope="module")
def card():
    return scorecard()


@pytest.mark.parametrize(("paper", "n_tables", "n_figures"), [("RIFIFI", 10, 10), ("Decomposition", 5, 3)])
def test_every_table_figure_and_headline_has_a_line(card, paper, n_tables, n_figures):
    items = {"Headline", *(f"Table {n}" for n in range(2, n_tables + 1))}
    items |= {f"Fig. {n}" for n in range(1, n_figures + 1)}
    assert items <= set(card.loc[card["paper"] == paper, "item"])


def test_every_line_is_complete_and_links_to_a_notebook_that_shows_its_item(card):
    assert set(card["verdict"]) <= {*VERDICTS, "same direction", "opposite", "stand-in"}
    assert not re.search(r"\bnan\b|\|  \|", as_markdown(card))
    links = re.findall(r"\]\((.+?)\)", as_markdown(card))
    for item, link in zip(card["item"], links, strict=True):
        text = (NOTEBOOKS / link).read_text("utf-8")
        assert not item.startswith(("Table", "Fig.")) or re.search(rf"{item}\b", text), (item, link)


def test_the_summaries_count_every_line(card):
    assert verdict_counts(card).to_numpy().sum() == len(card)
    assert all(claim in as_text(card) for claim in card["claim"])


def test_the_readme_quotes_the_counts(card):
    readme = (ROOT / "README.md").read_text("utf-8")
    counts = verdict_counts(card)[["reproduced", "same direction", "inconclusive", "differs", "opposite"]]
    for row in counts.itertuples():
        assert f"| {' | '.join(map(str, row))} |" in readme


def test_a_verdict_turns_with_the_stored_results(monkeypatch):
    def verdict():
        return next(line.verdict for line in rififi_claims.claims() if line.item == "Fig. 10")

    def read_with_a_perfect_rival(name, settings, read=results.read):
        stored = read(name, settings)
        return {key: [row | {"euclidean": 1.0} for row in rows] for key, rows in stored.items()}

    assert verdict() == "same direction"
    monkeypatch.setattr(results, "read", read_with_a_perfect_rival)
    assert verdict() == "opposite"


def test_a_users_data_set_and_detector_are_not_computed_for_the_scorecard(card):
    code = (
        "from rififi_lib.study.baselines import DETECTORS, Method; "
        "from rififi_lib.study.datasets import DATASETS, bundled; "
        "DATASETS['pumps'] = bundled('absent.csv', 'rififi', 'decomposition'); "
        "DETECTORS['mine'] = Method('absent.Detector', ('rififi', 'decomposition')); "
        "from rififi_lib.study.scorecard.lines import scorecard; print(scorecard()['verdict'].tolist())"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == [str(card["verdict"].tolist())]
