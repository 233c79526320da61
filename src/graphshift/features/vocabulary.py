"""Agreeing on the node and edge data of two sets of graphs."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from graphshift.core.errors import InputError, listing, note
from graphshift.core.graphs import Graphs, GraphSet, Labels
from graphshift.core.model_file import Stored

_HOW_TO_NAME = (
    "name the codes in each data set with a README.txt holding a line '{kind} labels:' and then one "
    "'code name' pair a line"
)


def sample_graphs(graphs: Graphs, limit: int) -> GraphSet:
    """Up to `limit` graphs, evenly spaced, in memory."""
    if isinstance(graphs, GraphSet) and len(graphs) <= limit:
        return graphs
    return graphs.take(np.unique(np.linspace(0, len(graphs) - 1, limit).astype(np.int64)))


def label_hashes(labels: Labels) -> np.ndarray:
    """64 bits for each entry that depend on its name alone, and so agree between files and processes."""
    used, codes = np.unique(labels.codes, return_inverse=True)
    digests = b"".join(hashlib.blake2b(labels.names[i].encode(), digest_size=8).digest() for i in used)
    return np.frombuffer(digests, "<u8").astype(np.uint64)[codes]


class GraphVocabulary(Stored):
    """The node labels, edge labels and attributes that both domains have."""

    def fit(self, source: GraphSet, target: GraphSet) -> Self:
        if source.ego != target.ego:
            raise InputError("one domain holds ego networks and the other whole graphs")
        self.ego = source.ego
        self.node_labels = _shared("Node", source.node_labels, target.node_labels)
        self.edge_labels = _shared("Edge", source.edge_labels, target.edge_labels)
        self.attributes = source.attribute_names
        if bool(source.attribute_names) != bool(target.attribute_names):
            note("only one domain has node attributes, so they were set aside")
            self.attributes = ()
        elif odd := set(source.attribute_names) ^ set(target.attribute_names):
            raise InputError(f"the node attributes do not match: only one domain has {listing(sorted(odd))}")
        return self

    def align(self, graphs: GraphSet) -> GraphSet:
        """The graphs with just the agreed data, and attributes in the agreed order."""
        if graphs.ego != self.ego:
            raise InputError(
                f"the model is for {'ego networks' if self.ego else 'whole graphs'}; these are not"
            )
        position = {name: i for i, name in enumerate(graphs.attribute_names)}
        if missing := [name for name in self.attributes if name not in position]:
            raise InputError(f"these graphs lack the node attributes {listing(missing)}")
        if self.attributes and len(position) > len(self.attributes):
            extra = sorted(set(position) - set(self.attributes))
            raise InputError(f"the model was not trained with the node attributes {listing(extra)}")
        columns = [position[name] for name in self.attributes]
        return replace(
            graphs,
            attributes=graphs.attributes
            if self.attributes == graphs.attribute_names
            else graphs.attributes[:, columns],
            attribute_names=self.attributes,
            node_labels=_expect("Node", self.node_labels, graphs.node_labels, graphs.n_nodes),
            edge_labels=_expect("Edge", self.edge_labels, graphs.edge_labels, len(graphs.indices)),
        )


def _style(labels: Labels) -> str:
    """Whether labels are bare numbers, words, or atoms as read from SMILES: kinds that never match."""
    if all(part.lstrip("-").isdigit() for name in labels.names for part in name.split()):
        return "bare codes"
    return "atom types from SMILES" if all(":H" in name for name in labels.names) else "names"


def _shared(kind: str, source: Labels | None, target: Labels | None) -> str | None:
    """The style of label that both domains use, or None if either has no labels."""
    if source is None or target is None or not len(source.codes) or not len(target.codes):
        if any(labels and len(labels.codes) for labels in (source, target)):
            note(f"only one domain has {kind.lower()} labels, so they were set aside")
        return None
    ours, theirs = _style(source), _style(target)
    if ours != theirs:
        problem = f"the source's {kind.lower()} labels are {ours} and the target's are {theirs}"
    elif source.anonymous and target.anonymous and _look_permuted(source, target):
        problem = f"the two domains seem to number their {kind.lower()} labels differently"
    else:
        if source.anonymous or target.anonymous:
            note(
                f"{kind.lower()} labels are bare codes, and were matched by number; if the domains number "
                f"them differently, {_HOW_TO_NAME.format(kind=kind)}"
            )
        _note_unseen(kind, source, target)
        return ours
    if kind == "Edge":
        note(f"{problem}, so edge labels were set aside")
        return None
    raise InputError(f"{problem}; {_remedy(kind, ours, theirs)}")


def _remedy(kind: str, *styles: str) -> str:
    return _HOW_TO_NAME.format(kind=kind) if "bare codes" in styles else "give both in the same format"


def _shares(labels: Labels, names: Sequence[str]) -> np.ndarray:
    counts = dict(zip(labels.names, np.bincount(labels.codes, minlength=len(labels.names)), strict=True))
    return np.array([counts.get(name, 0) for name in names]) / len(labels.codes)


def _look_permuted(source: Labels, target: Labels) -> bool:
    """Whether the label shares differ widely as numbered, yet agree once sorted."""
    names = sorted({*source.names, *target.names})
    ours, theirs = _shares(source, names), _shares(target, names)
    as_numbered = np.abs(ours - theirs).sum() / 2
    once_sorted = np.abs(np.sort(ours) - np.sort(theirs)).sum() / 2
    enough = min(len(source.codes), len(target.codes)) >= 200 and min(ours.max(), theirs.max()) > 0.25
    return bool(enough and as_numbered > 0.35 and once_sorted < as_numbered / 3)


def _note_unseen(kind: str, source: Labels, target: Labels) -> None:
    unseen = _shares(target, sorted(set(target.names) - set(source.names))).sum()
    if unseen > 0.2:
        note(f"{unseen:.0%} of the target's {kind.lower()}s carry labels that the source lacks")


def _expect(kind: str, style: str | None, labels: Labels | None, count: int) -> Labels | None:
    if style is None:
        return None
    if count == 0:
        return Labels(np.zeros(0, np.int32), ())
    if labels is None:
        raise InputError(f"the model was trained with {kind.lower()} labels, and these graphs have none")
    found = _style(labels)
    # A few numeric names among words are normal; a file of bare codes is not.
    if (
        found != style
        and (found != "bare codes" or labels.anonymous)
        and (style, found) != ("bare codes", "names")
    ):
        remedy = _remedy(kind, style, found)
        raise InputError(f"the model's {kind.lower()} labels are {style} and these are {found}; {remedy}")
    if style == "bare codes" and found == "names" and not any(name.isdigit() for name in labels.names):
        raise InputError(f"the model's {kind.lower()} labels are bare codes and these are names")
    return labels
