"""The labelled domains that the suites are made of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from graphshift.benchmarks import ego_suites
from graphshift.benchmarks.sources import cache_folder, locate
from graphshift.core import labels
from graphshift.core.data import Dataset, Examples, take
from graphshift.core.errors import InputError, collect_notes
from graphshift.core.graphs import GraphSet
from graphshift.io.frames import read_frame
from graphshift.io.read import read

_HERG = "molecules/data_herg_dev.csv"


@dataclass(frozen=True, eq=False)
class Labelled:
    X: Examples
    y: np.ndarray

    def take(self, rows: np.ndarray) -> "Labelled":
        return Labelled(take(self.X, rows), self.y[rows])


@dataclass(frozen=True)
class Domain:
    """A recipe for a domain, small enough to send to another process."""

    name: str
    loader: Callable[..., Labelled]
    arguments: tuple[Any, ...]

    def load(self) -> Labelled:
        return _load(self)


@lru_cache(maxsize=4)
def _load(domain: Domain) -> Labelled:
    with collect_notes():
        return domain.loader(*domain.arguments)


def _labelled(data: Dataset, name: object) -> Labelled:
    if data.y is None:
        raise InputError(f"{name}: a benchmark needs labels in every domain; name their column with --label")
    return Labelled(data.X, labels.as_labels(data.y))


def own_file(path: str, options: tuple[tuple[str, Any], ...]) -> Labelled:
    return _labelled(read(path, **dict(options)), path)


def suite_file(name: str, part: str = "") -> Labelled:
    return _labelled(read(f"{locate(name)}:{part}" if part else locate(name)), name)


def ranked_classes(name: str) -> Labelled:
    """Classes as 0, 1, ... in sorted order, which pairs those of unrelated data sets."""
    data = suite_file(name)
    return Labelled(data.X, labels.encode(data.y).codes)


def density_half(name: str, half: str) -> Labelled:
    data = Domain(name, suite_file, (name,)).load()
    assert isinstance(data.X, GraphSet)
    order = np.argsort(data.X.densities, kind="stable")
    return data.take(order[: len(order) // 2] if half == "sparse" else order[len(order) // 2 :])


def _all_herg() -> Labelled:
    """Every molecule, with two labels: whether it blocks the channel, and where it was measured."""
    data, table = read(locate(_HERG), label="pIC50"), read_frame(locate(_HERG))
    table = table.drop(index=[row.position for row in data.skipped])
    return Labelled(data.X, np.array([(table["pIC50"] >= 5).astype(int), table["Source"]], object).T)


def herg(origin: str) -> Labelled:
    data = Domain("herg", _all_herg, ()).load()
    return Labelled(data.X, data.y[:, 0]).take(np.flatnonzero([s.startswith(origin) for s in data.y[:, 1]]))


def heart(hospital: str) -> Labelled:
    data = read(locate(f"heart/processed.{hospital}.data"), label=-1, ignore=(11, 12, 13))
    return Labelled(data.X, (np.asarray(data.y, float) > 0).astype(int))


def influence(site: str) -> Labelled:
    return _labelled(
        ego_suites.influence_domain(locate(f"networks/cascades_{site}.zip"), cache_folder()), site
    )


def twitch(language: str) -> Labelled:
    archive = locate("networks/twitch_networks.zip")
    return _labelled(ego_suites.twitch_domain(archive, language, cache_folder()), language)
