"""The files of a DeepInf folder, and the manifest that graphshift adds to them."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from graphshift.core.errors import InputError

ADJACENCY = ("adjacency_matrix.npy", "adjacency_matrix_int8.npy")
EMBEDDING = ("deepwalk.emb_64", "deepwalk.npy")
INFLUENCE = "influence_feature.npy"
LABEL = "label.npy"
VERTEX_ID = "vertex_id.npy"
VERTEX_FEATURE = "vertex_feature.npy"
EXAMPLES = "examples.csv"
USERS = "users.csv"
MANIFEST = "graphshift.json"

NETWORK_FEATURES = ("rarity", "clustering", "pagerank", "authority", "hub", "eigenvector", "coreness")
TIE_FEATURES = ("shared neighbours", "overlap")
ACTIVE = "active"
EGO_NET_FEATURES = ("active neighbours", "active share", "active density", "active components")


def find(folder: Path, names: tuple[str, ...]) -> Path | None:
    """The first of a file's alternative names that the folder has."""
    return next((folder / name for name in names if (folder / name).is_file()), None)


def is_deepinf(path: str | Path) -> bool:
    """Whether `path` is a DeepInf folder, or what is left of one."""
    return find(Path(path), (*ADJACENCY, INFLUENCE, VERTEX_ID)) is not None


@dataclass(frozen=True)
class Manifest:
    """What the arrays cannot say. The defaults describe a folder that has no manifest.

    Attributes
    ----------
    actions : bool
        Whether the examples are about actions, so that nodes can be active.
    features : list of str or None
        The names of the vertex features.
    classes : list or None
        If given, the label file holds positions in this list, and -1 for an unlabelled example.
    deepwalk : bool
        Whether the embedding is among the features.
    """

    version: int = 1
    actions: bool = True
    features: list[str] | None = None
    classes: list[Any] | None = None
    deepwalk: bool = False

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / MANIFEST).exists():
            return cls()
        try:
            manifest = cls(**json.loads((folder / MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"{MANIFEST} is damaged, or from a later version of graphshift") from error
        if not (
            manifest.version == 1
            and isinstance(manifest.actions, bool)
            and isinstance(manifest.deepwalk, bool)
            and _list_of(manifest.features, (str,))
            and _list_of(manifest.classes, (str, int, float))
        ):
            raise InputError(f"{MANIFEST} is damaged, or from a later version of graphshift")
        return manifest

    def save(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")


def _list_of(values: Any, kinds: tuple[type, ...]) -> bool:
    return values is None or (isinstance(values, list) and all(isinstance(v, kinds) for v in values))
