"""Opening files: plain or gzipped, in a folder or in a zip."""

import gzip
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias

from bs4 import UnicodeDammit

from graphshift.core.errors import InputError
from graphshift.io.limits import check_unpacked

File: TypeAlias = Path | zipfile.Path

_BLOCK = 2**20
_DESKTOP_FILES = (".", "__macosx", "~$", "thumbs.db", "desktop.ini")


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Report a library's failure on the user's bytes, whatever its type, as an input error."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = " ".join(str(getattr(error, "strerror", None) or error).split())[:160]
        raise InputError(f"cannot be read as {what} ({reason or type(error).__name__})") from error


def suffix(file: File) -> str:
    """The ending that tells the format, in lower case and without .gz."""
    return PurePosixPath(file.name.lower().removesuffix(".gz")).suffix


def split_address(address: str | Path) -> tuple[Path, str | None]:
    """``file:part`` names a variable, sheet or data set inside a file."""
    file, _, part = str(address).rpartition(":")
    with parsing("a file"):
        if str(address) and Path(address).exists():
            return Path(address), None
        if file and Path(file).exists():
            return Path(file), part
    raise InputError("no such file or folder")


class _Gunzipped(gzip.GzipFile):
    fileobj: Any

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            return b"".join(iter(lambda: self.read(_BLOCK), b""))
        check_unpacked(self.tell(), self.fileobj.tell())
        return super().read(size)


@contextmanager
def open_bytes(file: File) -> Iterator[Any]:
    with file.open("rb") as stream:
        zipped = stream.read(2) == b"\x1f\x8b"
        stream.seek(0)
        yield _Gunzipped(fileobj=stream) if zipped else stream


@contextmanager
def open_text(file: File) -> Iterator[IO[str]]:
    """The file as text, with every kind of line end read as a line feed."""
    with parsing("text"), open_bytes(file) as stream:
        # Only bytes outside ASCII tell encodings apart. The sample must end on a whole character.
        while (sample := stream.read(_BLOCK)) and sample.isascii():
            pass
        sample += stream.readline(_BLOCK)
        sample += bytes(4 - len(sample) % 4)
        while isinstance(stream, _Gunzipped) and stream.read(_BLOCK):
            pass  # Meet the limit now, before any parser has built something from the text.
        encoding = UnicodeDammit(sample, user_encodings=["utf-8", "windows-1252"]).original_encoding
        stream.seek(0)
        text = io.TextIOWrapper(stream, encoding)
        if text.read(1) != "\ufeff":
            text.seek(0)
        yield text


def read_text(file: File) -> str:
    with open_text(file) as stream:
        return stream.read()


@contextmanager
def open_zip(file: File) -> Iterator[zipfile.ZipFile]:
    """An archive whose unpacked size is within the limit."""
    with parsing("a zip file"), file.open("rb") as stream, zipfile.ZipFile(stream) as archive:
        # zipfile bounds what it unpacks at a time for these two methods only.
        if {info.compress_type for info in archive.infolist()} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise InputError("the zip is compressed with a method other than deflate; unpack it first")
        check_unpacked(sum(info.file_size for info in archive.infolist()), stream.seek(0, io.SEEK_END))
        yield archive


@contextmanager
def open_folder(path: Path) -> Iterator[dict[str, File]]:
    """The files in a folder or zip by relative path, less those a desktop leaves. Nothing is extracted."""
    if path.is_dir():
        yield _visible({str(file.relative_to(path)): file for file in path.rglob("*") if file.is_file()})
        return
    with open_zip(path) as archive:
        names = [info.filename for info in archive.infolist() if not info.is_dir()]
        yield _visible({name: zipfile.Path(archive, name) for name in names})


def _visible(files: dict[str, File]) -> dict[str, File]:
    paths = {PurePosixPath(name.replace("\\", "/").lstrip("/")): file for name, file in files.items()}
    return {
        str(path): paths[path]
        for path in sorted(paths)
        if not any(part.lower().startswith(_DESKTOP_FILES) for part in path.parts)
    }
