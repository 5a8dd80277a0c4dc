from rififi_lib.study.benchmarks.headlines import write_headlines
from rififi_lib.study.paths import ROOT


def test_the_readme_gives_the_stored_results(tmp_path):
    committed = (ROOT / "README.md").read_text("utf-8")
    stale = committed.replace(" to +0.", " to +9.").replace("`RIFIFI` scoring", "Scoring")
    assert stale != committed
    readme = tmp_path / "README.md"
    readme.write_text(stale, "utf-8")
    write_headlines(readme)
    assert readme.read_text("utf-8") == committed
