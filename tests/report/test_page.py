"""The page in a real browser, offline."""

import re
from io import BytesIO

import pandas as pd
import pytest
from pypdf import PdfReader

from rififi_lib.report import page as page_module
from rififi_lib.report.steps import LATER_ORDERS, ORDERS
from rififi_lib.study.benchmarks.ledger import spoiled_ledger

MARKUP = "</script><img src=x onerror=window.ran=1>{{7*7}}"
NAME = "\"'><b>" + "total_" * 12
# Every element that sticks out of the window, or whose text sticks out of it.
CUT_OFF = """[...document.querySelectorAll("body *:not(svg *, option, select)")]
    .filter((each) => each.checkVisibility())
    .filter((each) => each.getBoundingClientRect().right > innerWidth + 1
        || each.scrollWidth > each.clientWidth + 1)
    .map((each) => each.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def reports(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    run(ORDERS, "--out", folder / "orders")
    run(LATER_ORDERS, "--model", folder / "orders" / "model.npz", "--out", folder / "later")
    for file, out in [(ORDERS, "markup"), (LATER_ORDERS, "later markup")]:
        table = pd.read_csv(file, skiprows=2).rename(columns={"total": NAME, "weight": f"<i>{MARKUP}"})
        table["order"] += MARKUP
        table.loc[3, "store"] = MARKUP
        table.replace("desk", f"<u>{MARKUP}").to_csv(folder / "<u>{a}.csv", index=False, encoding="utf-8")
        model = ["--model", folder / "markup" / "model.npz"] if file == LATER_ORDERS else []
        run(folder / "<u>{a}.csv", "--out", folder / out, *model)
    return folder


def visit(page, folder):
    page.goto((folder / "report.html").as_uri())
    return pd.read_csv(folder / "findings.csv", dtype=str).dropna(subset="line").reset_index(drop=True)


def shown_lines(page):
    return sorted(page.locator("#worklist .finding:visible td.line").all_inner_texts())


@pytest.mark.parametrize("name", ["orders", "later", "later markup"])
def test_the_worst_finding_is_on_the_first_screen(reports, page, name):
    page.set_viewport_size({"width": 1280, "height": 800})
    worst = visit(page, reports / name).iloc[0]
    row = page.locator(".finding").first
    box = row.bounding_box()
    assert box["y"] + box["height"] <= 800
    line, order, _, value, expected, why = row.locator("td").all_inner_texts()
    assert (line, value) == (worst["line"], worst["value"])
    assert order.startswith("A-")
    assert expected.startswith(worst["expected"])
    assert worst["reason"] in why


def test_the_filter_and_the_search_leave_what_matches(reports, page):
    findings = visit(page, reports / "orders")
    at_first = shown_lines(page)
    page.get_by_label("Column").select_option("total")
    totals = findings[findings["column"] == "total"]
    assert shown_lines(page) == sorted(totals["line"])
    assert page.locator("output").inner_text().startswith(f"{len(totals)} of the {len(findings)} findings")
    page.get_by_label("Search").fill("DECIMAL slip")
    assert shown_lines(page) == sorted(totals["line"][totals["cause"] == "power of ten"]) != []
    page.get_by_label("Column").select_option("")
    page.get_by_label("Search").fill("A-10651")
    assert shown_lines(page) == findings["line"][findings["cause"] == "repeated ID"].tolist()
    page.get_by_label("Search").fill("no such thing")
    assert shown_lines(page) == []
    page.get_by_label("Search").fill("")
    assert shown_lines(page) == at_first


def test_a_folded_or_cut_list_says_how_much_it_leaves_out(check, page, tmp_path, monkeypatch):
    report = check(spoiled_ledger(n_each=12)[0])
    monkeypatch.setattr(page_module, "MOST_FINDINGS", 100)
    monkeypatch.setattr(page_module, "MOST_GROUPS", 8)
    page_module.write_page(report, tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    n_shown = len(shown_lines(page))
    button = page.get_by_role("button").first
    n_more = int(re.search(r"\d+", button.inner_text())[0])
    button.click()
    assert len(shown_lines(page)) == n_shown + n_more
    page.get_by_label("Unfold all").check()
    assert len(shown_lines(page)) == page.locator("#worklist .finding").count()
    left_out = [int(re.search(r"\d+", text)[0]) for text in page.locator(".cut:visible").all_inner_texts()]
    assert len(left_out) > 1
    assert page.locator("#worklist .finding").count() + sum(left_out) == len(report.findings)


@pytest.mark.parametrize("name", ["orders", "later", "later markup"])
@pytest.mark.parametrize("width", [390, 760, 1280])
def test_nothing_is_cut_off(reports, page, name, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit(page, reports / name)
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_an_a4_print_holds_every_cell_that_the_screen_shows(reports, page):
    visit(page, reports / "later")
    cells = page.locator(":is(h1, h2, th, td, figcaption, .bars > span):visible").all_inner_texts()
    printed = "".join(sheet.extract_text() for sheet in PdfReader(BytesIO(page.pdf(format="A4"))).pages)
    letters = re.sub(r"\s", "", printed).replace("ﬁ", "fi").replace("ﬀ", "ff")
    texts = [re.sub(r"\s|Whole row", "", cell) for cell in cells]
    assert len(texts) > 100
    assert [text for text in texts if text not in letters] == []


@pytest.mark.parametrize("name", ["markup", "later markup"])
def test_users_text_stays_text(reports, page, name):
    visit(page, reports / name)
    page.get_by_label("Column").select_option(NAME)
    page.get_by_label("Search").fill(MARKUP)
    assert shown_lines(page)
    assert page.locator("img, u, td b b, th i").count() == 0
    assert page.locator("script").all_text_contents() == [(page_module.TEMPLATES / "page.js").read_text()]
    assert page.evaluate("window.ran") is None
    assert all(text in page.inner_text("body") for text in [MARKUP, NAME, "<u>{a}.csv"])
    assert "<img" not in re.sub(
        r'"text/plain": .*|"text": .*', "", (reports / name / "report.ipynb").read_text("utf-8")
    )


def test_pictures_say_what_they_show(reports, page):
    visit(page, reports / "later")
    texts = [picture.get_attribute("aria-label") for picture in page.get_by_role("img").all()]
    assert len(texts) == page.locator("figure").count() == 4
    assert re.search(
        r"by weight: [\d.]+ to [\d.]+ when the model was fitted, and [\d.]+ to [\d.]+ now", texts[0]
    )
    assert re.search(r"A map of [\d,]+ rows in \d+ groups?", texts[-1])


def test_doubts_about_the_reading_come_before_the_findings(run, page, tmp_path):
    table = spoiled_ledger(300, n_each=1)[0].replace("Durham", "Zürich")
    table.to_csv(tmp_path / "old.csv", index=False, encoding="cp1252")
    run(tmp_path / "old.csv", "--out", tmp_path)
    visit(page, tmp_path)
    assert "--encoding" in page.locator("header .notice").inner_text()
