import hashlib
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import graphshift as gs
from graphshift.benchmarks import sources

DIGEST = hashlib.sha256(b"content").hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The only place that downloads can reach: a loopback server with a plain file and a TU archive."""
    served = tmp_path / "served"
    served.mkdir()
    (served / "file").write_bytes(b"content")
    with zipfile.ZipFile(served / "T.zip", "w") as archive:
        archive.writestr("T/T_A.txt", "1, 2\n2, 1\n")
        archive.writestr("T/T_graph_indicator.txt", "1\n1\n2\n")
    monkeypatch.delenv("GRAPHSHIFT_DATA", raising=False)
    monkeypatch.setenv("GRAPHSHIFT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(sources, "SOURCES", {})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_a_file_is_downloaded_once(server, tmp_path):
    sources.SOURCES["set/file"] = {"url": f"{server}/file", "sha256": DIGEST}
    assert sources.locate("set/file").read_bytes() == b"content"
    (tmp_path / "served/file").unlink()
    assert sources.locate("set/file") == tmp_path / "cache/set/file"


def test_several_files_become_one_archive(server):
    sources.SOURCES["all.zip"] = {"members": {"in/a.txt": {"url": f"{server}/file", "sha256": DIGEST}}}
    assert zipfile.Path(sources.locate("all.zip"), "in/a.txt").read_bytes() == b"content"


def test_a_tu_archive_is_checked_by_its_counts(server):
    sources.SOURCES["T.zip"] = {"url": f"{server}/T.zip", "counts": {"graphs": 2, "nodes": 3, "edges": 2}}
    with pytest.raises(gs.InputError, match="not the expected file"):
        sources.locate("T.zip")
    sources.SOURCES["T.zip"]["counts"]["edges"] = 1
    assert len(gs.read(sources.locate("T.zip"))) == 2


@pytest.mark.parametrize(("address", "digest"), [("file", "0" * 64), ("gone", DIGEST)])
def test_a_failure_says_which_file_to_put_where(server, tmp_path, monkeypatch, address, digest):
    monkeypatch.setenv("GRAPHSHIFT_DATA", str(tmp_path / "data"))
    sources.SOURCES["set/file"] = {"url": f"{server}/{address}", "sha256": digest}
    with pytest.raises(gs.InputError) as caught:
        sources.locate("set/file")
    assert f"put {server}/{address} at {tmp_path / 'data/set/file'}" in str(caught.value)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_the_recorded_hashes_are_those_of_the_data(data):
    for name, source in sources.SOURCES.items():
        for member, part in source.get("members", {"": source}).items():
            if "sha256" in part:
                content = (zipfile.Path(data / name, member) if member else data / name).read_bytes()
                assert hashlib.sha256(content).hexdigest() == part["sha256"], name
