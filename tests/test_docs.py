"""The examples and commands in the README and the docs run, and every link leads somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest

from rififi_lib import cli
from rififi_lib.study import notebooks
from rififi_lib.study.paths import DATA, NOTEBOOKS, ROOT

PAGES = [ROOT / "README.md", DATA / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXTENDING = ROOT / "docs" / "extending.md"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    """The lines of a page's shell blocks that need no installer, but for whole notebooks that nbval runs."""
    lines = [shlex.split(line, comments=True) for line in "".join(blocks(page, "sh")).splitlines()]
    ours = [words for words in lines if words[:1] in (["rififi"], ["papermill"])]
    return [words for words in ours if words[1] != "reproduce" or "-p" in words]


def run(command, folder):
    program = shutil.which(command[0], path=sysconfig.get_path("scripts"))
    done = subprocess.run([program, *command[1:]], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.fixture(autouse=True)
def empty_download_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RIFIFI_DATA", str(tmp_path))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    run([sys.executable, "-c", "\n".join(blocks(page, "python"))], tmp_path)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page) and page != EXTENDING], ids=lambda page: page.name
)
def test_commands_run(page, tmp_path):
    shutil.copytree(NOTEBOOKS, tmp_path / "notebooks")
    shutil.copytree(DATA / "example", tmp_path / "data" / "example")
    shutil.copy(DATA / "example" / "deliveries.csv", tmp_path / "next_month.csv")
    for command in commands(page):
        run(command, tmp_path)


def test_one_line_each_adds_a_detector_and_a_data_set(tmp_path, monkeypatch):
    for folder in ("rififi_lib", "data", "notebooks", "docs", "figures"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for page in ROOT.glob("*.md"):
        shutil.copy(page, tmp_path)
    shutil.copy(DATA / "bundled" / "hbk.csv", tmp_path / "data" / "bundled" / "pumps.csv")
    tables = {"baselines.py": "DETECTORS", "datasets.py": "DATASETS"}
    for (file, table), line in zip(tables.items(), blocks(EXTENDING, "text"), strict=True):
        path = tmp_path / "rififi_lib" / "study" / file
        path.write_text(re.sub(rf"(?m)^{table}: .*\n", rf"\g<0>    {line}", path.read_text("utf-8")), "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    command = commands(EXTENDING)[-1]
    run(command, tmp_path)
    cells = nbformat.read(tmp_path / "output" / "notebooks" / "11_detection_auc.ipynb", 4).cells
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    ours, theirs, *_, paired = (data["text/plain"] for data in outputs if "text/html" in data)
    assert all(name in ours and name not in theirs for name in ("HBOS", "pumps"))
    assert "HBOS" in paired


def test_a_sweep_is_gathered_into_a_table_and_a_diagram(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    shutil.copytree(NOTEBOOKS, tmp_path / "notebooks")
    for command in commands(EXTENDING)[:-1]:
        run(command, tmp_path)
    run([sys.executable, "-c", *blocks(EXTENDING, "py")], tmp_path)
    table = (tmp_path / "paper" / "table.tex").read_text("ascii")
    assert all(text in table for text in ("= 0.025", "= 0.075", "IF", "cover"))
    assert (tmp_path / "paper" / "diagram.pdf").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_command_that_is_mentioned_exists(page):
    text, makefile = page.read_text("utf-8"), (ROOT / "Makefile").read_text("utf-8")
    for target in re.findall(r"(?m)(?:^|`)make ([a-z-]+)(?=`| +#| [A-Z]+=|$)", text):
        assert f"\n{target}:" in makefile
    for arguments in re.findall(r"(?m)(?:^|`)rififi ((?:reproduce|download)[^`#\[\n]*)(?:`|#|$)", text):
        notebooks.find(getattr(cli._parser().parse_args(shlex.split(arguments)), "notebooks", []))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
