import zipfile

import pytest


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a new file, and give its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def write_zip(tmp_path):
    def write_zip(name, members, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / name, "w", method) as archive:
            for member, content in members.items():
                archive.writestr(member, content)
        return tmp_path / name

    return write_zip


@pytest.fixture
def write_tu(write, tmp_path):
    """Write a TU folder. By default it holds a triangle and a single edge, with no labels."""

    def write_tu(name="toy", readme=None, **parts):
        parts = {"A": "1, 2\n1, 3\n2, 3\n4, 5\n", "graph_indicator": "1\n1\n1\n2\n2\n"} | parts
        for part, text in parts.items():
            write(f"{name}/{name}_{part}.txt", text)
        if readme:
            write(f"{name}/README.txt", readme)
        return tmp_path / name

    return write_tu


@pytest.fixture
def small_chunks(monkeypatch):
    """Make every streaming reader cut its file into pieces of four examples."""
    for name in ("frames.CHUNK_ROWS", "parquet.CHUNK_ROWS", "svmlight._LINES", "node_link._GRAPHS"):
        monkeypatch.setattr(f"graphshift.io.{name}", 4)
