"""The scorecard covers both papers, and follows the stored results."""

import re
import subprocess
import sys

import nbformat
import pytest

from rififi_lib.study import results
from rififi_lib.study.exports import save_csv
from rififi_lib.study.paths import NOTEBOOKS, ROOT
from rififi_lib.study.scorecard import lines
from rififi_lib.study.scorecard.claim import CHANGES
from rififi_lib.study.scorecard.lines import as_markdown, as_text, scorecard, summary, without_links
from rififi_lib.study.scorecard.verdicts import RULE


@pytest.fixture(scope="module")
def card_and_cells():
    return scorecard()


@pytest.fixture
def card(card_and_cells):
    return card_and_cells[0]


@pytest.mark.parametrize(("paper", "n_tables", "n_figures"), [("RIFIFI", 10, 10), ("Decomposition", 5, 3)])
def test_every_table_figure_and_headline_has_a_line(card, paper, n_tables, n_figures):
    items = {"Headline", *(f"Table {n}" for n in range(2, n_tables + 1))}
    items |= {f"Fig. {n}" for n in range(1, n_figures + 1)}
    assert items <= set(card.loc[card["paper"] == paper, "item"])


def test_every_line_is_complete_and_all_but_the_reproduced_have_a_cause(card):
    assert set(card["verdict"]) <= {*RULE, "stand-in"}
    assert not re.search(r"\bnan\b", as_markdown(card))
    assert all(card.loc[card["verdict"] != "reproduced", "cause"])
    assert set("".join(card["changed"])) == set(CHANGES)


def test_the_saved_scorecard_has_every_line_for_the_terminal(card, tmp_path):
    saved = save_csv(without_links(card), tmp_path / "scorecard")
    assert "](" not in saved.read_text("utf-8")
    assert all(claim in as_text(saved) for claim in card["claim"])


def test_every_link_leads_to_a_table_figure_or_heading(card):
    for file, anchor in set(re.findall(r"\]\((.+?)#(.+?)\)", as_markdown(card))):
        text = "\n".join(cell.source for cell in nbformat.read(NOTEBOOKS / file, 4).cells)
        headings = [heading.lower().replace(" ", "-") for heading in re.findall(r"(?m)^## (.+)", text)]
        assert f'"{anchor}"' in text or anchor in headings, (file, anchor)


def test_the_readme_quotes_the_summary(card_and_cells):
    readme = (ROOT / "README.md").read_text("utf-8")
    table = summary(*card_and_cells).drop(columns="stand-in")
    for row in [["Paper", *map(str.capitalize, table)], *table.itertuples()]:
        assert f"| {' | '.join(map(str, row))} |" in readme


def keep_one_line(monkeypatch, item):
    claims = [claim for claim in lines.PAPERS["RIFIFI"] if claim.item == item]
    monkeypatch.setattr(lines, "PAPERS", {"RIFIFI": claims})


def test_a_verdict_turns_with_the_stored_results(monkeypatch):
    def read_with_a_perfect_rival(name, settings, read=results.read):
        stored = read(name, settings)
        return {key: [row | {"euclidean": 1.0} for row in rows] for key, rows in stored.items()}

    keep_one_line(monkeypatch, "Fig. 10")
    assert scorecard()[0]["verdict"].tolist() == ["same direction"]
    monkeypatch.setattr(results, "read", read_with_a_perfect_rival)
    assert scorecard()[0]["verdict"].tolist() == ["opposite"]


def test_a_line_whose_runs_are_outdated_and_cannot_be_computed_is_not_checked(monkeypatch, tmp_path):
    keep_one_line(monkeypatch, "Table 2")
    monkeypatch.setenv("RIFIFI_DATA", str(tmp_path))
    monkeypatch.setattr(results, "read_probes", lambda name: {})
    assert summary(*scorecard()).loc["RIFIFI"].tolist() == ["not checked", 1]


def test_a_users_data_set_and_detector_are_not_computed_for_the_scorecard(card):
    code = (
        "from rififi_lib.study.baselines import DETECTORS, Method; "
        "from rififi_lib.study.datasets import DATASETS, bundled; "
        "DATASETS['pumps'] = bundled('absent.csv', 'rififi', 'decomposition'); "
        "DETECTORS['mine'] = Method('absent.Detector', ('rififi', 'decomposition')); "
        "from rififi_lib.study.scorecard.lines import scorecard; print(scorecard()[0]['verdict'].tolist())"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == [str(card["verdict"].tolist())]
