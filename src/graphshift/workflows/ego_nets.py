"""From tables of links, and of actions or users, to a folder of ego networks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphshift.core.data import blocks, subsample
from graphshift.core.errors import InputError, blame, listing, note, require
from graphshift.core.files import check_folder, whole_folder
from graphshift.core.labels import UNLABELLED
from graphshift.core.progress import track
from graphshift.features.ego import sampler, tables
from graphshift.features.ego.deepwalk import deepwalk as embed
from graphshift.features.ego.influence import Cascades
from graphshift.features.ego.network import Network
from graphshift.features.ego.node_features import encode_nodes
from graphshift.features.ego.tables import Table
from graphshift.io.csv_out import write_csv
from graphshift.io.deepinf import layout
from graphshift.io.deepinf.write import Block, write_embedding, write_examples

MIN_ACTIVE = 3
_BLOCK = 16384
_OWN_NAMES = (*layout.NETWORK_FEATURES, *layout.TIE_FEATURES, layout.ACTIVE, *layout.EGO_NET_FEATURES)
_LEAST_OVERLAP = 0.1


@dataclass(frozen=True)
class Built:
    """What `ego_nets` wrote. `examples` has the columns id, user, item (for actions) and label."""

    folder: Path
    n_users: int
    n_links: int
    examples: pd.DataFrame


@dataclass(frozen=True)
class _Plan:
    """The examples to sample. `active` gives a block's active neighbours, in the sampler's form."""

    network: Network
    egos: np.ndarray
    active: Callable[[slice], tuple[np.ndarray, np.ndarray]]
    table: pd.DataFrame
    codes: np.ndarray
    classes: list[Any]
    features: np.ndarray
    feature_names: list[str]


def ego_nets(
    edges: Table,
    out: str | Path,
    *,
    actions: Table | None = None,
    nodes: Table | None = None,
    label: str | None = None,
    id: str | None = None,
    ignore: Sequence[str] = (),
    pending: bool = False,
    min_active: int | None = None,
    max_samples: int | None = None,
    deepwalk: bool = False,
    seed: int = 0,
    overwrite: bool = False,
) -> Built:
    """Sample 50-node ego networks into a DeepInf folder, which `graphshift.read` opens.

    Parameters
    ----------
    edges : path or data frame
        Links, as `source` and `target`. Direction is ignored.
    out : path
    actions : path or data frame, optional
        `user`, `item` and `time`. An example is a user and an item, labelled 1 if the user acted.
    nodes : path or data frame, optional
        In place of `actions`: a row per user. An example is a user, and other columns are features.
    label, id, ignore : column names
        The node table's label and user columns, and those that are not features.
    pending : bool
        With `actions`: build unlabelled examples of the users who have yet to act.
    min_active : int, default 3
        With `actions`: how many neighbours must have acted.
    max_samples : int, optional
        Keep a random choice of this many examples at most.
    deepwalk : bool
        Add a DeepWalk embedding to the features. Needs the `ego` extra.
    seed : int
    overwrite : bool
    """
    if (actions is None) == (nodes is None):
        raise InputError("give either --actions or --nodes")
    if nodes is None and (label is not None or id is not None or ignore):
        raise InputError("--label, --id and --ignore name columns of --nodes, and do not go with --actions")
    if actions is None and (pending or min_active is not None):
        raise InputError("--pending and --min-active go with --actions, not with --nodes")
    if any(count is not None and count < 1 for count in (min_active, max_samples)):
        raise InputError("--min-active and --max-samples must be at least 1")
    if not 0 <= seed < 2**32:
        raise InputError("--seed must be from 0 to 4294967295")
    check_folder(Path(out), overwrite)
    _check_inputs_survive(Path(out), edges, actions, nodes)
    if deepwalk:
        require("gensim", "ego")
    links, rng = tables.read_links(edges), np.random.default_rng(seed)
    if actions is not None:
        plan = _plan_actions(links, actions, pending, min_active or MIN_ACTIVE, max_samples, rng)
    else:
        assert nodes is not None
        plan = _plan_nodes(links, nodes, label, id, ignore, max_samples, rng)
    examples = plan.table.assign(label=np.array([*plan.classes, None], dtype=object)[plan.codes])
    manifest = layout.Manifest(
        actions=actions is not None,
        features=[*layout.NETWORK_FEATURES, *plan.feature_names],
        classes=plan.classes,
        deepwalk=deepwalk,
    )
    with whole_folder(out, overwrite) as folder:
        write_examples(folder, len(plan.egos), _sampled(plan, seed))
        features = np.hstack([plan.network.features(), plan.features], dtype=np.float32)
        # Padding slots point at one more row, of zeros, so that any DeepInf loader can gather them.
        np.save(folder / layout.VERTEX_FEATURE, np.pad(features, ((0, 1), (0, 0))))
        np.save(folder / layout.LABEL, plan.codes.astype(np.int64))
        if deepwalk:
            write_embedding(folder, embed(plan.network.graph, seed))
        write_csv(examples, folder / layout.EXAMPLES)
        write_csv(
            pd.DataFrame({"vertex": range(len(features)), "user": plan.network.users}), folder / layout.USERS
        )
        manifest.save(folder)
    return Built(Path(out), len(plan.network), int(plan.network.graph.edge_counts[0]), examples)


def _check_inputs_survive(out: Path, *inputs: Table | None) -> None:
    written = [out / name for name in (layout.EXAMPLES, layout.USERS) if (out / name).exists()]
    for path in (Path(table) for table in inputs if isinstance(table, str | Path)):
        if path.exists() and any(path.samefile(other) for other in written):
            raise InputError(f"{path}: an output of the same name would replace it; choose another --out")


def _sampled(plan: _Plan, seed: int) -> Iterator[Block]:
    for rows in track(blocks(len(plan.egos), _BLOCK), "Sampling"):
        yield sampler.sample(plan.network.graph, plan.egos[rows], *plan.active(rows), seed)


def _plan_actions(
    links: pd.DataFrame,
    actions: Table,
    pending: bool,
    min_active: int,
    limit: int | None,
    rng: np.random.Generator,
) -> _Plan:
    # Only links make users: were actions to, those after an ego's would change its PageRank.
    network = Network.of(links)
    cascades = Cascades.of(network, tables.read_actions(actions))
    pairs = (cascades.pending if pending else cascades.labelled)(min_active, limit, rng)
    users, items = pd.Series(network.users[pairs.users]), pd.Series(cascades.items[pairs.items])
    # Doubling the mark within a user's name keeps ids distinct.
    ids = users.str.replace("|", "||", regex=False) + " | " + items
    return _Plan(
        network,
        pairs.users,
        lambda rows: cascades.active(pairs.users[rows], pairs.items[rows]),
        pd.DataFrame({"id": ids, "user": users, "item": items}),
        pairs.labels,
        [0, 1],
        np.zeros((len(network), 0)),
        [],
    )


def _plan_nodes(
    links: pd.DataFrame,
    nodes: Table,
    label: str | None,
    id: str | None,
    ignore: Sequence[str],
    limit: int | None,
    rng: np.random.Generator,
) -> _Plan:
    users, labels, frame = tables.read_nodes(nodes, label, id, ignore)
    network = Network.of(links, users)
    listed = network.users.get_indexer(users)
    with blame(tables.title(nodes, "nodes")):
        linked = network.graph.degrees > 0
        if linked[listed].sum() < _LEAST_OVERLAP * min(len(listed), linked.sum()):
            raise InputError(
                f"few or none of its users are in the network: it has {listing(users, 3)}, and links have "
                f"{listing(links['source'].unique(), 3)}. Name the column of users with --id"
            )
        values, names = encode_nodes(frame)
    if lonely := np.count_nonzero(~linked):
        note(f"users without a link are ego networks of one node ({lonely:,})")
    unlisted = np.setdiff1d(np.arange(len(network)), listed)
    if len(unlisted):
        note(
            f"users who have links but no row in the node table are unlabelled examples, with gaps for its "
            f"columns ({len(unlisted):,}): {listing(network.users[unlisted], 3)}"
        )
    features = np.full((len(network), len(names)), np.nan)
    features[listed] = values
    classes = sorted(set(labels) - {None}, key=lambda value: (isinstance(value, str), value))
    index = {value: i for i, value in enumerate(classes)}
    codes = np.array([index.get(value, UNLABELLED) for value in labels] + [UNLABELLED] * len(unlisted))
    kept = subsample(len(network), limit or len(network), rng)
    if len(kept) < len(network):
        note(f"kept {len(kept):,} of {len(network):,} users")
    egos = np.concatenate([listed, unlisted])[kept]
    return _Plan(
        network,
        egos,
        lambda rows: (np.zeros(len(egos[rows]) + 1, np.int64), np.zeros(0, np.int32)),
        pd.DataFrame({"id": network.users[egos], "user": network.users[egos]}),
        codes[kept],
        classes,
        features,
        [f"{name} (given)" if name in _OWN_NAMES else name for name in names],
    )
