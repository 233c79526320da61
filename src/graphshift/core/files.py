"""Writing outputs whole or not at all."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphshift.core.errors import InputError


@contextmanager
def _scratch(beside: Path) -> Iterator[Path]:
    """A hidden folder on the same file system as `beside`, removed afterwards."""
    scratch = beside.parent / f".graphshift-{uuid.uuid4().hex[:12]}"
    try:
        scratch.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"{beside}: cannot write there ({error.strerror})") from error
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def whole_file(path: str | Path) -> Iterator[Path]:
    """Give a path to write to, which becomes `path` only if the block succeeds."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file")
    with _scratch(path) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


def check_folder(path: Path, overwrite: bool) -> None:
    """Refuse an output folder that is in use, before any work is spent."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: is a file, not a folder")
    if path.exists() and any(path.iterdir()) and not overwrite:
        raise InputError(f"{path}: the output folder is not empty; choose another, or add --overwrite")


@contextmanager
def whole_folder(path: str | Path, overwrite: bool = False) -> Iterator[Path]:
    """Give a folder to fill, whose entries appear in `path` only if the block succeeds.

    Overwriting replaces entries of the same name and leaves all others alone.
    """
    check_folder(Path(path), overwrite)
    path = Path(path).resolve()
    existed = path.exists()
    with _scratch(path / "new" if existed else path) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        yield new
        if not existed:
            new.rename(path)
            return
        old.mkdir()
        names = [entry.name for entry in new.iterdir()]
        try:
            for name in names:
                if (path / name).exists():
                    (path / name).rename(old / name)
            for name in names:
                (new / name).rename(path / name)
        except BaseException:
            for name in names:
                if not (new / name).exists():
                    (path / name).rename(new / name)
                if (old / name).exists():
                    (old / name).rename(path / name)
            raise
