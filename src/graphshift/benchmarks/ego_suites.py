"""The domains of the influence and twitch suites, built as a user would build them."""

import hashlib
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd

from graphshift.core.data import Dataset
from graphshift.core.errors import InputError, collect_notes
from graphshift.io.deepinf import read_deepinf
from graphshift.workflows.ego_nets import ego_nets

INFLUENCE_EXAMPLES = 6000
# Part of each cached folder's name: raise it when the same tables would give other examples.
_REVISION = 1


def influence_domain(zip_path: Path, cache: Path) -> Dataset:
    """One Stack Exchange site's cascades as 6,000 ego networks, a quarter of them positive."""
    folder = _folder(zip_path, zip_path.stem, cache)
    if not folder.exists():
        links, actions = cascade_tables(zip_path)
        _build(folder, links, actions=actions, max_samples=INFLUENCE_EXAMPLES)
    return read_deepinf(folder)


def twitch_domain(zip_path: Path, language: str, cache: Path) -> Dataset:
    """One language's Twitch network as an ego network per user, labelled by `mature`."""
    folder = _folder(zip_path, f"twitch_{language}", cache)
    if not folder.exists():
        links, users = twitch_tables(zip_path, language)
        _build(folder, links, nodes=users, label="mature", id="new_id", ignore=["id"])
    return read_deepinf(folder)


def cascade_tables(zip_path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Links and actions. A line is a cascade: its first user, untimed, then pairs of user and time."""
    with zipfile.ZipFile(zip_path) as archive:
        graph = _member(archive, "graph.txt").open("rb")
        links = pd.read_csv(graph, sep=" ", skiprows=1, names=["source", "target"], dtype=str)
        texts = [_member(archive, f"{part}.txt").read_text("ascii") for part in ("train", "val", "test")]
    cascades = [line.split() for text in texts for line in text.splitlines() if line.strip()]
    rows = [
        (user, item, time)
        for item, (first, *rest) in enumerate(cascades)
        for user, time in [(first, -1.0), *zip(rest[::2], map(float, rest[1::2]), strict=True)]
    ]
    return links, pd.DataFrame(rows, columns=["user", "item", "time"])


def twitch_tables(zip_path: Path, language: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Links and users. The links refer to the users' `new_id`."""
    with zipfile.ZipFile(zip_path) as archive:
        links, users = (_member(archive, f"{language}_{part}.csv") for part in ("edges", "target"))
        return pd.read_csv(links.open("rb")), pd.read_csv(users.open("rb"))


def _member(archive: zipfile.ZipFile, name: str) -> zipfile.Path:
    for member in archive.namelist():
        if member.rpartition("/")[2] == name:
            return zipfile.Path(archive, member)
    raise InputError(f"{archive.filename}: holds no {name}")


def _folder(zip_path: Path, name: str, cache: Path) -> Path:
    digest = hashlib.sha256(zip_path.read_bytes()).hexdigest()[:12]
    return cache / f"ego-{name}-{digest}-{_REVISION}"


def _build(folder: Path, links: pd.DataFrame, **options: Any) -> None:
    """Build aside and rename, so that of several processes that ask at once, the first to finish wins."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".building-", dir=folder.parent) as scratch, collect_notes():
        built = ego_nets(links, Path(scratch) / "ego", seed=0, **options)
        try:
            built.folder.rename(folder)
        except OSError:
            if not folder.exists():
                raise
