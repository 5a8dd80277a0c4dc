import nbformat
import pytest

from rififi_lib.study import notebooks
from rififi_lib.study.paths import NOTEBOOKS
from rififi_lib.study.site import build
from rififi_lib.study.site.chapters import read_chapter
from rififi_lib.study.site.links import relink


@pytest.mark.parametrize(
    ("written", "on_site"),
    [
        ("[a](00_overview.ipynb)", "[a](/index.ipynb)"),
        ("[`a`](../docs/forest.md#api)", "[`a`](/docs/forest.md#api)"),
        ("[a](11_detection_auc.ipynb#table_3)", "[a](#table_3)"),
        ("[a](../LICENSE)", "[a](/LICENSE)"),
        ("[a](../figures)", "a"),
        ("[a](../../../../../../etc/hostname)", "a"),
        ("[a](https://example.org/b.md)", "[a](https://example.org/b.md)"),
        ("```python\nrules[0](rows)\n```", "```python\nrules[0](rows)\n```"),
    ],
)
def test_links_are_rewritten_for_the_site(written, on_site, tmp_path):
    assert relink(written, NOTEBOOKS / "01_datasets.ipynb", {"table_3"}, tmp_path) == on_site


def test_the_run_of_a_notebook_that_has_since_changed_is_not_shown(tmp_path):
    (path,) = notebooks.find(["05"])
    notebook = nbformat.read(path, 4)
    (tmp_path / "notebooks").mkdir()
    nbformat.write(notebook, tmp_path / "notebooks" / path.name)
    assert read_chapter(path, tmp_path).ran_here
    notebook.cells[1].source = "seed = 1"
    nbformat.write(notebook, tmp_path / "notebooks" / path.name)
    assert not read_chapter(path, tmp_path).ran_here


def test_a_dead_link_is_an_error(tmp_path, monkeypatch):
    def gather(out, sources):
        sources.mkdir()
        (sources / "index.md").write_text("# Title\n\n[a link](missing.md)")

    monkeypatch.setattr(build, "_gather", gather)
    with pytest.raises(ValueError, match=r"index\.md:3: WARNING.*missing"):
        build.build_site(tmp_path)
    assert (tmp_path / "index.html").exists()
