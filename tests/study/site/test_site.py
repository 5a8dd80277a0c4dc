"""The site in a real browser with no network, as an installed wheel builds it for a single notebook."""

import os
import shutil
import subprocess
import sys
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest

import rififi_lib
from rififi_lib.study import notebooks
from rififi_lib.study.paths import ROOT
from rififi_lib.study.site.build import page_of

RAN = "20_how_decomposition_works"
PHONE = {"width": 390, "height": 844}

# What is wider than a box that holds it can be reached only if that box scrolls.
CUT_OFF = """() => {
    document.querySelectorAll("article details").forEach(fold => { fold.open = true; });
    const isCutOff = element => {
        let edge = element.getBoundingClientRect().left + element.scrollWidth;
        for (let box = element; box !== document.documentElement; box = box.parentElement) {
            const overflow = getComputedStyle(box).overflowX;
            const right = box.getBoundingClientRect().right;
            if (["auto", "scroll"].includes(overflow)) edge = Math.min(edge, right);
            else if (overflow !== "visible" && edge > right + 1) return true;
        }
        return edge > document.documentElement.clientWidth + 1;
    };
    const elements = document.querySelectorAll("article :is(table, pre, div.math, img, p, dt)");
    return [...elements].filter(isCutOff).map(element => element.textContent.trim().slice(0, 60));
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    shutil.unpack_archive(next(folder.glob("*.whl")), folder / "installed", "zip")
    program = (
        "from rififi_lib.cli import main; from rififi_lib.study.paths import ROOT; "
        "assert ROOT.name == 'compendium'; main(['reproduce', '20'])"
    )
    environment = os.environ | {"PYTHONPATH": str(folder / "installed")}
    subprocess.run([sys.executable, "-c", program], cwd=folder, env=environment, check=True)
    return folder / "output"


def test_the_front_page_leads_to_every_notebook_and_page(site, page):
    page.goto((site / "index.html").as_uri())
    listed = page.eval_on_selector_all(".bd-docs-nav a", "links => links.map(link => link.href)")
    wanted = [page_of(path) for path in notebooks.find([])[1:]]
    wanted += [f"docs/{path.stem}.html" for path in (ROOT / "docs").glob("*.md")]
    wanted += [f"api/{name}.html" for name in rififi_lib.__all__]
    assert {(site / name).as_uri() for name in wanted} <= set(listed)


def test_no_link_is_dead_and_nothing_is_cut_off_on_a_phone(site, page):
    page.set_viewport_size(PHONE)
    links, anchors, cut_off = set(), {}, {}
    for file in set(site.rglob("*.html")) - set(site.glob("_static/**/*.html")):
        page.goto(file.as_uri())
        page.evaluate("window.MathJax?.startup.promise")
        links.update(page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)"))
        anchors[str(file)] = page.eval_on_selector_all("[id]", "all => all.map(element => element.id)")
        cut_off[file.name] = page.evaluate(CUT_OFF)
    assert {name: texts for name, texts in cut_off.items() if texts} == {}

    local = [urlsplit(link) for link in links if link.startswith("file:")]
    assert len(local) > 300
    for link in local:
        target = url2pathname(link.path)
        assert (site / target).is_file()
        assert not link.fragment or unquote(link.fragment) in anchors[target], link.geturl()


def test_a_table_that_cannot_scroll_is_seen_to_be_cut_off(site, page):
    page.set_viewport_size(PHONE)
    page.goto((site / "11_detection_auc.html").as_uri())
    page.add_style_tag(content="article * { overflow-x: hidden !important; }")
    assert page.evaluate(CUT_OFF)


def test_the_contents_open_on_a_phone(site, page):
    page.set_viewport_size(PHONE)
    page.goto((site / f"{RAN}.html").as_uri())
    page.locator("button.primary-toggle:visible").click()
    page.locator(".bd-docs-nav").get_by_role("link", name="Glossary").click(timeout=5000)
    page.wait_for_url("**/glossary.html")


def test_formulas_are_typeset(site, page):
    page.goto((site / "05_how_isolation_forests_work.html").as_uri())
    page.evaluate("MathJax.startup.promise")
    assert page.locator("mjx-container").count() == page.locator(".math").count() >= 3
    assert page.locator("mjx-merror").count() == 0
    assert "\\frac" not in page.inner_text("article")


def test_search_finds_notebooks_docs_and_docstrings(site, page):
    page.goto((site / "search.html").as_uri())
    page.fill("#main-content input[name=q]", "inseparability")
    page.keyboard.press("Enter")
    for found in ("10_how_rififi_works.html", "docs/glossary.html", "api/RIFIFI.html"):
        page.wait_for_selector(f'#search-results a[href^="{found}"]')
    assert page.locator('#search-results a[href^="20_how"]').count() == 0


def test_the_scorecard_leads_to_the_very_figure_and_its_downloads(site, page):
    page.goto((site / "index.html").as_uri())
    page.click(f'article table a[href^="{RAN}.html#decomposition-fig01"]')
    figure = page.locator("img:target")
    assert "outliers" in figure.get_attribute("alt")
    downloads = page.locator("img:target + * a").evaluate_all("links => links.map(link => link.href)")
    assert downloads == [
        (site / f"figures/decomposition_fig01_sketch.{kind}").as_uri() for kind in ("png", "pdf")
    ]
    assert page.locator('a[download][href$=".tex"]').count() == page.locator("table.dataframe").count()


def test_imports_and_solutions_are_folded(site, page):
    page.goto((site / f"{RAN}.html").as_uri())
    assert "import numpy" not in page.inner_text("article")
    assert "A common mistake" not in page.inner_text("article")
    page.get_by_text("Show the imports").click()
    page.get_by_text("Solution", exact=True).first.click()
    assert "import numpy" in page.inner_text("article")
    assert "A common mistake" in page.inner_text("article")


def test_the_reference_has_the_docstrings_with_their_names_whole(site, page):
    page.goto((site / "api" / "RIFIFI.html").as_uri())
    for name in ("density_threshold", "offset_", "anomaly_score"):
        assert name in page.inner_text("article")


def test_a_notebook_that_did_not_run_says_so(site):
    assert "came with the project" in (site / "10_how_rififi_works.html").read_text("utf-8")
    assert "came with the project" not in (site / f"{RAN}.html").read_text("utf-8")
