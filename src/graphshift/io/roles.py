"""Which of a table's columns hold the label, the id, the molecule and the features."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from graphshift.core import columns
from graphshift.core.errors import InputError, listing, note, quote
from graphshift.io.frames import Table, numbered
from graphshift.io.molecules import look_like_smiles
from graphshift.io.options import Options

_SEARCHED = 200


@dataclass(frozen=True)
class Roles:
    """Positions among `names`. `layout` records them by name, for later files."""

    names: list[str]
    label: int | None
    id: int | None
    smiles: int | None
    features: list[int]
    layout: dict[str, Any]


def assign_roles(table: Table, options: Options, sample: Callable[[int], list[str]]) -> Roles:
    """`sample` gives the first cells of a column."""
    layout = options.layout if "columns" in options.layout else {}
    names = _names(table, layout)
    columns.positions(names)
    index = (
        0 if table.names and table.width > 1 and columns.key(table.names[0]) in ("", "unnamed: 0") else None
    )
    ignored = _ignored(names, options, layout)
    label = _chosen(names, "label", options.label, layout)
    id_ = _chosen(names, "id", options.id, layout)
    if label is not None and label == id_:
        raise InputError(f"column {quote(names[label])} cannot be both the label and the id")
    free = [i for i in range(len(names)) if i not in {*ignored, label, id_}]
    ids = [i for i in free if columns.key(names[i]) == "id"] + [i for i in free if i == index]
    if id_ is None and ids:
        id_ = ids[0]
    if spare := [names[i] for i in ids if i != id_]:
        note(f"further ids were set aside: {listing(spare)}")
    free = [i for i in free if i not in ids]
    if label is None:
        taken = set(map(columns.key, layout.get("features", ())))
        label = usual_label(names, [i for i in free if columns.key(names[i]) not in taken])
    free = [i for i in free if i != label]
    smiles = _smiles(names, free, layout, sample)
    if smiles is not None:
        if others := [names[i] for i in free if i != smiles]:
            note(f"molecules come from {quote(names[smiles])}; not used as features: {listing(others)}")
        free = []
    elif not free:
        raise InputError(f"no column is left to be a feature; the columns are {listing(names)}")
    by_name = {
        role: None if i is None else names[i]
        for role, i in [("label", label), ("id", id_), ("smiles", smiles)]
    }
    absent = [name for name in options.ignore if find(names, name) is None]
    found = {
        "columns": names,
        "header": table.names is not None,
        "features": [names[i] for i in free],
        "ignore": [names[i] for i in ignored] + absent,
    }
    return Roles(names, label, id_, smiles, free, found | by_name)


def find(names: Sequence[str], wanted: str, by_position: bool = True) -> int | None:
    """A column by name, or else by position: 1 is the first and -1 the last."""
    keys = list(map(columns.key, names))
    if columns.key(wanted) in keys:
        return keys.index(columns.key(wanted))
    if by_position and re.fullmatch(r"-?[0-9]{1,9}", wanted) and 0 < abs(int(wanted)) <= len(names):
        return int(wanted) - 1 if int(wanted) > 0 else len(names) + int(wanted)
    return None


def usual_label(names: Sequence[str], among: Sequence[int]) -> int | None:
    """The column called label, class or target; failing those y, which is often a coordinate."""
    found = [i for i in among if columns.key(names[i]) in columns.LABEL_NAMES]
    found = [i for i in found if columns.key(names[i]) != "y"] or found
    if len(found) > 1:
        raise InputError(f"{listing(names[i] for i in found)} could each be the label; choose with --label")
    return found[0] if found else None


def _names(table: Table, layout: dict[str, Any]) -> list[str]:
    """The column names. Where this file or the source has no header, columns pair up in order."""
    if not layout or (table.names is not None and layout["header"]):
        return numbered(table.names or [""] * table.width)
    unlabelled = [name for name in layout["columns"] if name != layout["label"]]
    if table.names is not None and set(map(columns.key, table.names)) >= set(map(columns.key, unlabelled)):
        return numbered(table.names)
    for names in (layout["columns"], unlabelled, layout["features"] or [layout["smiles"]]):
        if len(names) == table.width:
            if layout["header"] or table.names is not None:
                note("only one of the files has a header, so columns were matched by position")
            return list(names)
    raise InputError(
        f"the columns do not match: there are {table.width} here and {len(layout['columns'])} in the source, "
        "and without a header in both they cannot be matched by name"
    )


def _chosen(names: list[str], role: str, wanted: str | None, layout: dict[str, Any]) -> int | None:
    """The column that the caller or the source gives a role. A later file may lack it."""
    if wanted is None or (layout and find(layout["columns"], wanted) is not None):
        name = layout.get(role) if wanted is None else layout["columns"][find(layout["columns"], wanted)]
        return None if name is None else find(names, name, by_position=False)
    found = find(names, wanted)
    if found is None and not (layout and role == "label"):
        raise InputError(f"there is no column {quote(wanted)} for --{role}; there are {listing(names, 12)}")
    return found


def _ignored(names: list[str], options: Options, layout: dict[str, Any]) -> list[int]:
    """A name may be in just one of two files. In neither, it is a slip that could leave a leak in."""
    found = [find(names, name, by_position=False) for name in layout.get("ignore", ())]
    for wanted in options.ignore:
        if layout and find(layout["columns"], wanted) is not None:
            found.append(_chosen(names, "ignore", wanted, layout))
        elif (position := find(names, wanted)) is not None:
            found.append(position)
        elif layout:
            raise InputError(f"neither this file nor the source has the column {quote(wanted)} to ignore")
        else:
            note(f"there is no column {quote(wanted)} to ignore")
    return sorted({i for i in found if i is not None})


def _smiles(
    names: list[str], free: list[int], layout: dict[str, Any], sample: Callable[[int], list[str]]
) -> int | None:
    if layout.get("features"):
        return None
    for wanted in filter(None, (layout.get("smiles"), "smiles")):
        if (found := find(names, wanted, by_position=False)) in free:
            return found
    named = [i for i in free if "smiles" in columns.key(names[i])]
    return next(
        (
            i
            for i in named + free[:_SEARCHED]
            if look_like_smiles(sample(i), 0.5 if i in named else 0.8, i in named)
        ),
        None,
    )
