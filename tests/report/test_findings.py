import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from rififi_lib.report import findings as findings_module
from rififi_lib.report import models
from rififi_lib.report.columns import label_columns
from rififi_lib.report.page import write_page
from rififi_lib.report.worklist import group_findings, summarise, worst_few
from rififi_lib.study.benchmarks.ledger import clean_ledger, spoiled_ledger


def as_written(ledger):
    """A title, the names and the rows, with an empty row now and then. Also each order's place among them."""
    rows = [["Orders of 2024"], [], [*ledger.columns, "note"]]
    places = []
    for number, order in enumerate(ledger.itertuples(index=False)):
        if number % 700 == 350:
            rows.append([])
        places.append(len(rows))
        rows.append([*order, f"ring twice\nand ask for desk {number}" if number % 100 == 10 else None])
    return rows, places


def write_text(rows, path):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return np.cumsum([1, *(1 + str(row[-1:]).count("\\n") for row in rows)])


def write_sheet(rows, path):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return np.arange(len(rows)) + 1


@pytest.mark.parametrize(("name", "write"), [("ledger.csv", write_text), ("ledger.xlsx", write_sheet)])
def test_each_kind_of_error_is_on_the_page_under_its_cause_with_its_line(
    run, name, write, ledger_causes, tmp_path
):
    ledger, errors = spoiled_ledger()
    rows, places = as_written(ledger)
    errors["line"] = write(rows, tmp_path / name)[places][errors["row"]]
    run(tmp_path / name, "--out", tmp_path)
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    listed = {
        (group["data-cause"], group["data-column"], int(cell.text))
        for group in page.select("#worklist tbody")
        for cell in group.select("td.line")
    }
    for kind, part in errors.groupby("kind"):
        cause = ledger_causes[kind]
        assert sum((cause, each.column, each.line) in listed for each in part.itertuples()) >= 4, kind

    found = pd.read_csv(tmp_path / "findings.csv")
    assert list(found) == ["line", "column", "value", "expected", "low", "high", "score", "cause", "reason"]
    assert found["line"][:45].isin(errors["line"]).sum() >= 38
    assert found["score"][:38].is_monotonic_decreasing
    slips = found.merge(errors[errors["kind"] == "total times 10"], on=["line", "column"])
    np.testing.assert_allclose(slips["expected"].astype(float), slips["truth"].astype(float), rtol=0.02)
    np.testing.assert_allclose(slips["value"].astype(float), 10 * slips["truth"].astype(float))


def test_one_cause_does_not_fill_the_worst_few(check):
    ledger, _ = spoiled_ledger(2000, n_each=2)
    ledger.loc[::200, "weight"] = 0
    report = check(ledger)
    assert "10 rows have weight = 0" in [group.headline for group in group_findings(report.findings)]
    worst = worst_few(report.findings)
    assert len(worst) == 5
    assert (worst["value"] == "0").sum() <= 1


def test_a_code_for_unknown_is_said_once(check):
    ages = np.random.default_rng(0).integers(18, 80, 1000)
    ages[7::10] = 999
    found = check(clean_ledger(1000).assign(age=ages)).findings.query("value == '999'")
    assert found["line"].tolist() == [9]
    assert found["reason"].item().startswith("999 stands for unknown in age, 100 rows")


def repeats_in(report):
    return report.findings.query("kind == 'repeat'")[["line", "cause", "reason"]].to_numpy().tolist()


@pytest.mark.parametrize("ids", [np.arange(600), [f"A-{number}" for number in range(600)]])
def test_repeated_rows_and_ids_name_the_first(check, ids):
    ledger = clean_ledger(600).assign(order=ids)
    ledger.loc[100] = ledger.loc[10]
    ledger.loc[200, ledger.columns[:-1]] = ledger.loc[20]
    ledger.loc[300, "order"] = ledger.loc[30, "order"]
    assert repeats_in(check(ledger)) == [
        [102, "repeated row", "The same as line 12."],
        [202, "repeated row", "The same as line 22, but for order."],
        [302, "repeated ID", "order is otherwise unique, but line 32 has this one too."],
    ]


def test_rows_that_are_alike_by_chance_and_ids_that_are_absent_are_no_repeats(check):
    answers = pd.DataFrame(np.random.default_rng(0).integers(5, size=(1000, 5))).add_prefix("question ")
    assert answers.duplicated().sum() > 100
    assert repeats_in(check(answers)) == []
    names = [f"P-{number}" if number % 10 else "" for number in range(1000)]
    assert repeats_in(check(answers.assign(person=names))) == []


def test_a_table_pasted_twice_is_one_finding(check):
    [(line, _, reason)] = repeats_in(check(pd.concat([clean_ledger(300)] * 2)))
    assert line == 302
    assert reason.startswith("300 rows (50%) repeat an earlier one")


def test_a_table_too_wide_for_the_checker_still_gets_its_unusual_rows(check, monkeypatch):
    for module in (models, findings_module):
        monkeypatch.setattr(module, "MOST_COLUMNS", 4)
    values = np.random.default_rng(0).normal(size=(300, 5))
    values[7, 2] = 50
    report = check(pd.DataFrame(values).add_prefix("x"))
    assert report.findings.loc[0, ["line", "column", "cause"]].tolist() == [9, "x2", "unusual row"]
    assert "single values are not checked" in summarise(report)


def test_control_characters_do_not_reach_the_terminal(check):
    ledger = spoiled_ledger(600, n_each=1)[0].rename(columns={"total": "\x1b[2Jtotal"})
    printed = summarise(check(ledger))
    assert "\x1b" not in printed
    assert "\\x1b[2Jtotal" in printed


def test_equal_orders_with_their_own_ids_are_no_repeats_where_columns_follow_from_each_other(check):
    ledger = clean_ledger(3000).drop(columns="shipped")
    ledger["weight"] = ledger["quantity"] * (1 + pd.factorize(ledger["product"])[0] / 7)
    assert ledger.duplicated().sum() > 2
    assert repeats_in(check(ledger.assign(order=[f"A-{number}" for number in range(3000)]))) == []


def test_a_group_says_what_its_rows_share(check, tmp_path):
    ledger = clean_ledger(2000)
    ledger.loc[ledger.index[ledger["store"] == "Durham"][:15], "weight"] *= 1000
    ledger.loc[::150, "total"] *= 10
    write_page(check(ledger), tmp_path / "report.html")
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    groups = page.select("tbody[data-cause='power of ten']")
    headlines = {group["data-column"]: group.select_one(".group span").text for group in groups}
    assert headlines == {"weight": "15 rows, all with store = Durham", "total": "14 rows"}


def test_a_gap_is_said_plainly_and_few_rows_give_no_false_comfort(check):
    ledger = clean_ledger(400)
    ledger.loc[5, "weight"] = np.nan
    report = check(ledger)
    assert report.findings.query("line == 7")["reason"].item() == "weight is empty, which it hardly ever is."
    assert "to learn from" not in summarise(report)
    assert "only 8 rows to learn from" in summarise(check(ledger[:8]))


def test_a_row_of_a_panel_is_named_by_both_keys(check):
    panel = pd.MultiIndex.from_product([[f"land {n}" for n in range(40)], range(2000, 2010)])
    table = panel.to_frame(index=False, name=["country", "year"])
    table.insert(1, "income", np.random.default_rng(0).normal(size=400))
    assert label_columns(table, check(table).X.encoding) == ["country", "year"]


def test_a_mistyped_year_is_found_and_a_long_tail_of_dates_is_not(check):
    ledger = clean_ledger(1000).drop(columns="shipped")
    waits = np.random.default_rng(0).exponential(200, 1000).round()
    ledger["due"] = pd.Timestamp("2024-06-01") + pd.to_timedelta(waits, "D")
    ledger.loc[:2, "ordered"] += pd.Timedelta(days=366)
    found = check(ledger).findings.query("kind == 'suspect value'")
    assert sorted(found.query("column == 'ordered'")["line"]) == [2, 3, 4]
    assert len(found) <= 0.01 * len(ledger)
