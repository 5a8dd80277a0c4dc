import datetime as dt
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pytest

from rififi_lib.report import workbook
from rififi_lib.study.benchmarks.ledger import clean_ledger

TEXTS = ["=1+1", "{=SUM(A1)}", "https://example.org", "mailto:a@example.org", "+1 x", "@a", "007", "1e3 x"]


@pytest.fixture(scope="module")
def report(check):
    ledger = clean_ledger(400)
    ledger.loc[7, "total"] *= 10
    ledger = ledger.astype("str").rename(columns={"store": "=store", "product": "line"})
    ledger.loc[20] = ledger.loc[19]
    ledger.loc[30, "quantity"] = "=A1"
    ledger.loc[31, "quantity"] = f">{ledger.loc[31, 'quantity']}"
    ledger.loc[100 : 99 + len(TEXTS), "=store"] = TEXTS
    ledger.loc[120, "=store"] = "<r><t>a</r>"
    return check(ledger)


def written(report, folder):
    workbook.write_workbook(report, folder / "checked.xlsx")
    return openpyxl.load_workbook(folder / "checked.xlsx")


def test_suspect_cells_are_coloured_and_have_their_reasons_as_notes(report, tmp_path):
    book = written(report, tmp_path)
    sheet = book["table"]
    names = [cell.value for cell in sheet[1]]
    assert names[:2] + names[-2:] == ["=store", "line (input)", "line", "findings"]
    assert sheet.max_row == 401
    slip = sheet.cell(9, names.index("total") + 1)
    assert slip.fill.fgColor.rgb.endswith(workbook.COLOURS["suspect value"][1:])
    assert "Ten times too large" in slip.comment.text
    assert sheet.cell(9, 1).fill.fill_type is None
    assert sheet.cell(22, 1).comment.text == "The same as line 21."
    assert [row[-1] for row in book["findings"].values][1:] == report.findings["reason"].tolist()


def test_numbers_and_dates_are_typed_and_other_text_is_kept(report, tmp_path):
    table = pd.DataFrame(list(written(report, tmp_path)["table"].values)[1:])
    assert table[4].tolist() == pytest.approx(report.file.cells["total"].astype(float).tolist())
    assert table[6][0] == dt.datetime.fromisoformat(report.file.cells["ordered"][0])
    assert table[2][30:32].tolist() == report.file.cells["quantity"][30:32].tolist()
    assert table[0][100 : 100 + len(TEXTS)].tolist() == TEXTS
    assert table[0][120].strip() == "<r><t>a</r>"


def test_no_text_becomes_a_formula_or_a_link(report, tmp_path):
    workbook.write_workbook(report, tmp_path / "checked.xlsx")
    with ZipFile(tmp_path / "checked.xlsx") as archive:
        sheets = [archive.read(f"xl/worksheets/sheet{number}.xml").decode() for number in (1, 2)]
    for xml in sheets:
        assert "=A1" in xml
        assert "<f" not in xml
        assert "<hyperlink" not in xml


def test_what_a_workbook_cannot_hold_exactly_becomes_text(check, tmp_path):
    ledger = clean_ledger(50).assign(card_id=2**60 + pd.RangeIndex(50), born=pd.Timestamp("1850-01-02"))
    ledger["shipped"] = ledger["shipped"].dt.tz_localize("Europe/Paris")
    first = list(written(check(ledger), tmp_path)["table"].values)[1]
    assert first[7:10] == (str(ledger["shipped"][0]), str(2**60), "1850-01-02")


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_CELLS"])
def test_past_a_limit_only_the_rows_with_findings_are_written(report, limit, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, limit, 399)
    rows = list(written(report, tmp_path)["rows with findings"].values)[1:]
    assert [row[-2] for row in rows] == sorted(set(report.findings["line"]))


def test_every_row_that_one_finding_stands_for_is_marked(check, tmp_path):
    ledger = clean_ledger(200)
    ledger.loc[::10, "weight"] = -999
    report = check(pd.concat([ledger, ledger[1:60]]))
    assert len(report.findings.query("cause in ['stands for unknown', 'repeated row']")) == 2
    reasons = [row[-1] or "" for row in written(report, tmp_path)["table"].values][1:]
    assert all("-999 stands for unknown" in reason for reason in reasons[:200:10])
    assert all(f"The same as line {line}." in reason for line, reason in enumerate(reasons[200:], 3))
