"""A network small enough to check by hand.

eve knows ann, bob, cat and dan; fay knows ann, bob and cat; ann knows bob; dan knows gus; xia knows only yan.
ann, bob and cat play the song, then eve, then dan. So eve is a positive example and fay a negative one.
"""

from itertools import count

import pandas as pd
import pytest

from graphshift.core.errors import collect_notes
from graphshift.io.deepinf import read_deepinf
from graphshift.workflows.ego_nets import ego_nets


@pytest.fixture
def links():
    pairs = "eve-ann eve-bob eve-cat eve-dan fay-ann fay-bob fay-cat ann-bob dan-gus xia-yan"
    return pd.DataFrame([pair.split("-") for pair in pairs.split()], columns=["source", "target"])


@pytest.fixture
def actions():
    return pd.DataFrame(
        {"user": ["ann", "bob", "cat", "eve", "dan"], "item": "song", "time": [1, 2, 3, 4, 5]}
    )


class Folder:
    """A built folder, with its examples in terms of users' names."""

    def __init__(self, path, notes):
        self.path, self.notes, self.data = path, " ".join(notes), read_deepinf(path)
        self.graphs = self.data.X.take(list(range(len(self.data))))
        self.users = pd.read_csv(path / "users.csv", dtype=str, keep_default_na=False)["user"].tolist()

    @property
    def labels(self):
        return dict(zip(self.data.ids, self.data.y, strict=True))

    def nodes(self, id):
        """An example's attributes, indexed by user."""
        row = list(self.data.ids).index(id)
        names = [self.users[v] for v in self.data.X.arrays.vertex_id[row] if v < len(self.users)]
        return pd.DataFrame(self.graphs.take([row]).attributes, names, self.graphs.attribute_names)

    def active(self, id):
        return sorted(self.nodes(id).query("active == 1").index)

    def content(self, id):
        """All that a method sees of an example."""
        graph = self.graphs.take([list(self.data.ids).index(id)])
        return [a.tobytes() for a in (graph.indptr, graph.indices, graph.attributes, graph.node_labels.codes)]

    def files(self):
        return {path.name: path.read_bytes() for path in self.path.iterdir()}


@pytest.fixture
def build(tmp_path):
    numbers = count()

    def run(edges, out=None, **options):
        with collect_notes() as notes:
            built = ego_nets(edges, out or tmp_path / f"out{next(numbers)}", **options)
        return Folder(built.folder, notes)

    return run
