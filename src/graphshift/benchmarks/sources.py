"""Finding the suites' files: in GRAPHSHIFT_DATA, or downloaded once from the addresses in sources.json."""

import json
import os
import zipfile
from importlib import resources
from pathlib import Path
from typing import Any

import pooch

from graphshift.core.errors import InputError, collect_notes
from graphshift.core.files import whole_file
from graphshift.core.graphs import GraphSet
from graphshift.io.read import read

SOURCES: dict[str, Any] = json.loads(resources.files(__package__).joinpath("sources.json").read_text("utf-8"))


def cache_folder() -> Path:
    return Path(os.environ.get("GRAPHSHIFT_CACHE") or pooch.os_cache("graphshift"))


def locate(name: str) -> Path:
    """The file or folder at `name` under GRAPHSHIFT_DATA, or else in the cache, downloading it if need be."""
    folders = [Path(folder) for folder in (os.environ.get("GRAPHSHIFT_DATA"), cache_folder()) if folder]
    for folder in folders:
        if (folder / name).exists():
            return folder / name
    if name not in SOURCES:
        raise InputError(f"{name} cannot be downloaded; put your own copy at {folders[0] / name}")
    source = SOURCES[name]
    try:
        with whole_file(folders[-1] / name) as scratch:
            _assemble(source["members"], scratch) if "members" in source else _download(source, scratch)
    except (OSError, ValueError) as error:
        what = source.get("url") or "a zip of " + ", ".join(
            part["url"] for part in source["members"].values()
        )
        cause = "it is not the expected file" if isinstance(error, ValueError) else type(error).__name__
        raise InputError(f"could not download {name} ({cause}); put {what} at {folders[0] / name}") from error
    return folders[-1] / name


def _download(source: dict[str, Any], path: Path) -> None:
    if "sha256" in source:
        pooch.retrieve(source["url"], f"sha256:{source['sha256']}", path.name, path.parent)
        return
    # TU archives are repacked from time to time, so they are checked by what they hold.
    pooch.HTTPDownloader()(source["url"], str(path), None)
    with collect_notes():
        graphs = read(path).X
    if not isinstance(graphs, GraphSet) or source["counts"] != {
        "graphs": len(graphs),
        "nodes": graphs.n_nodes,
        "edges": int(graphs.edge_counts.sum()),
    }:
        raise ValueError("the counts differ")


def _assemble(members: dict[str, Any], path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for i, (name, source) in enumerate(members.items()):
            _download(source, path.with_name(f"member-{i}"))
            archive.write(path.with_name(f"member-{i}"), name)
