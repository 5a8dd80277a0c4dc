"""The real download code, against a server on loopback."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest

from rififi_lib.study import downloads

FILES = {"suite/a.csv": b"1,2\n", "suite/b.csv": b"3,4\n"}


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Serve FILES from the returned folder, in place of the real manifest and with an empty cache."""
    folder = tmp_path / "served"
    (folder / "suite").mkdir(parents=True)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    manifest = {}
    for file, content in FILES.items():
        (folder / file).write_bytes(content)
        url = f"http://127.0.0.1:{server.server_port}/{file}"
        manifest[file] = {"sha256": hashlib.sha256(content).hexdigest(), "url": url}
    monkeypatch.setattr(downloads, "MANIFEST", manifest)
    monkeypatch.setenv("RIFIFI_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield folder
    server.shutdown()
    server.server_close()


def assert_fetch_fails(file, fault):
    with pytest.raises(downloads.DownloadError, match=f"^{file} is {fault}") as error:
        downloads.fetch(file)
    assert downloads.MANIFEST[file]["url"] in str(error.value)
    assert "RIFIFI_DATA" in str(error.value)


def test_a_file_is_downloaded_once_and_the_cache_then_left_alone(served, tmp_path):
    assert not downloads.is_cached("suite/a.csv")
    path = downloads.fetch("suite/a.csv")
    assert path == tmp_path / "cache/suite/a.csv"
    assert path.read_bytes() == FILES["suite/a.csv"]

    (served / "suite/a.csv").unlink()
    written = {each: each.stat().st_mtime_ns for each in (path, *path.parents[:2])}
    assert downloads.fetch("suite/a.csv") == path
    assert {each: each.stat().st_mtime_ns for each in written} == written


def test_a_missing_file_is_named_with_its_url(served):
    (served / "suite/a.csv").unlink()
    assert_fetch_fails("suite/a.csv", "missing")


def test_a_wrong_download_is_not_kept(served):
    (served / "suite/a.csv").write_bytes(b"something else")
    assert_fetch_fails("suite/a.csv", "missing")
    assert not downloads.is_cached("suite/a.csv")


def test_a_corrupt_copy_is_replaced_or_else_reported(served):
    downloads.fetch("suite/a.csv").write_bytes(b"1,")
    path = downloads.fetch("suite/a.csv")
    assert path.read_bytes() == FILES["suite/a.csv"]

    path.write_bytes(b"1,")
    (served / "suite/a.csv").unlink()
    assert_fetch_fails("suite/a.csv", "corrupt")


def test_a_cache_that_cannot_be_written_is_reported(served, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert_fetch_fails("suite/a.csv", "missing")


def test_fetch_all_fills_the_cache_and_shows_progress(served, capsys):
    downloads.fetch_all()
    assert all(map(downloads.is_cached, FILES))
    assert "2/2" in capsys.readouterr().err


def test_the_default_cache_is_the_users(monkeypatch):
    monkeypatch.delenv("RIFIFI_DATA", raising=False)
    assert downloads.cache_folder() == pooch.os_cache("rififi")
