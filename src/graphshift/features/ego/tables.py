"""The tables that ego networks are made from: links, actions and users."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from pandas.api import types

from graphshift.core import columns
from graphshift.core.errors import InputError, blame, listing, note, quote
from graphshift.core.labels import canonical
from graphshift.io import roles
from graphshift.io.frames import read_frame
from graphshift.io.label_cells import parse_labels, tidy_labels

Table: TypeAlias = str | Path | pd.DataFrame

_ENDS = (("source", "target"), ("from", "to"), ("src", "dst"))
_USER = ("user", "user_id", "user id", "userid")
_ACTION = {
    "user": _USER,
    "item": ("item", "item_id", "item id", "itemid"),
    "time": ("time", "timestamp", "date", "datetime"),
}
_NODE = (*_USER, "node", "node_id", "id")


def title(table: Table, kind: str) -> str:
    """What to call a table in a message."""
    return f"the {kind} table" if isinstance(table, pd.DataFrame) else str(table)


def read_links(table: Table) -> pd.DataFrame:
    """`source` and `target` as text."""
    frame = _load(table, text=True)
    if not isinstance(table, pd.DataFrame) and _lost_a_link(frame):
        frame = read_frame(table, text=True, header=False)
    with blame(title(table, "links")):
        ends = _ends(frame)
        _note_unused(frame, ends, "links")
        links = pd.DataFrame({"source": _ids(frame.iloc[:, ends[0]]), "target": _ids(frame.iloc[:, ends[1]])})
        if (broken := (links == "").any(axis=1)).any():
            note(f"links with an empty end were set aside ({broken.sum():,})")
        links = links[~broken]
        if (loops := links["source"] == links["target"]).all():
            raise InputError("there is no link between two users")
        if loops.any():
            note(f"links from a user to themselves were set aside ({loops.sum():,})")
    return links


def read_actions(table: Table) -> pd.DataFrame:
    """`user` and `item` as text, and `time` as numbers or dates."""
    frame = _load(table, text=True)
    with blame(title(table, "actions")):
        found = {role: _find(frame, names) for role, names in _ACTION.items()}
        if missing := [role for role, position in found.items() if position is None]:
            raise InputError(f"needs columns called user, item and time: {_lacks(frame, missing[0])}")
    user, item, time = (position or 0 for position in found.values())
    # Whole numbers are converted here, since as floats nanosecond times would run together.
    if not frame.iloc[:, time].astype(str).str.fullmatch(r"\d+").all():
        frame = _load(table, text=[name for i, name in enumerate(frame.columns) if i != time])
    with blame(title(table, "actions")):
        _note_unused(frame, (user, item, time), "actions")
        return pd.DataFrame(
            {
                "user": _complete(_ids(frame.iloc[:, user]), "user"),
                "item": _complete(_ids(frame.iloc[:, item]), "item"),
                "time": _complete(_times(frame.iloc[:, time]), "time"),
            }
        )


def read_nodes(
    table: Table, label: str | None, id: str | None, ignore: Sequence[str]
) -> tuple[pd.Series, np.ndarray, pd.DataFrame]:
    """Distinct users, their labels (None where missing) and their other columns."""
    frame = _load(table, text=True)
    with blame(title(table, "nodes")):
        user_at = _find(frame, _NODE) if id is None else _named(frame, id)
        if user_at is None:
            raise InputError(f"name the column of users with --id: {_lacks(frame, 'user')}")
        ignored = {_named(frame, name) for name in ignore}
        if label is None:
            free = [i for i in range(frame.shape[1]) if i not in {user_at, *ignored}]
            label_at = roles.usual_label(list(map(str, frame.columns)), free)
        else:
            label_at = _named(frame, label, "; if these users have no labels, leave out --label")
        if label_at == user_at:
            raise InputError("the label column cannot also be the column of users")
        reserved = {user_at, label_at, *ignored}
        if 0 not in reserved and frame.columns[0] == "column 1" and "column 2" not in frame:
            note("the node table's first column has no name, like saved row numbers, and was set aside")
            reserved.add(0)
    frame = _load(table, text=[name for i, name in enumerate(frame.columns) if i in reserved])
    with blame(title(table, "nodes")):
        users = _complete(_ids(frame.iloc[:, user_at]), "user")
        if label_at is None:
            note("the node table has no label column (see --label), so every example is unlabelled")
        cells = [None] * len(frame) if label_at is None else frame.iloc[:, label_at].tolist()
        tidied = tidy_labels(parse_labels(["" if canonical(cell) is None else str(cell) for cell in cells]))
        labels = pd.Series(tidied, frame.index, object)
        first = ~users.duplicated()
        if not first.all():
            labels = _agreed(users, labels)
            note(f"users listed more than once keep their first row: {listing(users[~first].unique(), 3)}")
    features = frame.iloc[first.to_numpy(), [i for i in range(frame.shape[1]) if i not in reserved]]
    return users[first], np.array([canonical(v) for v in labels[first]], dtype=object), features


def _load(table: Table, text: Literal[True] | list[str]) -> pd.DataFrame:
    frame = table if isinstance(table, pd.DataFrame) else read_frame(table, text=text)
    return frame.dropna(how="all").reset_index(drop=True)


def _find(frame: pd.DataFrame, names: Sequence[str]) -> int | None:
    positions = columns.positions(frame.columns)
    return next((positions[name] for name in names if name in positions), None)


def _named(frame: pd.DataFrame, name: str, advice: str = "") -> int:
    position = roles.find(list(map(str, frame.columns)), name)
    if position is None:
        raise InputError(_lacks(frame, name) + advice)
    return position


def _lacks(frame: pd.DataFrame, name: str) -> str:
    return f"there is no column {quote(name)} among {listing(frame.columns)}"


def _note_unused(frame: pd.DataFrame, used: Sequence[int], kind: str) -> None:
    if unused := [name for i, name in enumerate(frame.columns) if i not in used]:
        note(f"columns of the {kind} table were set aside: {listing(unused)}")


def _named_ends(frame: pd.DataFrame) -> tuple[int, int] | None:
    keys = list(map(columns.key, frame.columns))
    return next(((keys.index(a), keys.index(b)) for a, b in _ENDS if a in keys and b in keys), None)


def _ends(frame: pd.DataFrame) -> tuple[int, int]:
    if ends := _named_ends(frame):
        return ends
    if frame.shape[1] != 2:
        raise InputError(
            f"needs columns called source and target, or just two columns, but has {listing(frame.columns)}"
        )
    note(f"links were read from the columns {listing(frame.columns)}")
    return 0, 1


def _lost_a_link(frame: pd.DataFrame) -> bool:
    """Whether the header is really the first link, as it looks when users have names."""
    if frame.shape[1] != 2 or _named_ends(frame):
        return False
    return bool(frame.isin([str(name).strip() for name in frame.columns]).any(axis=None))


def _ids(column: pd.Series) -> pd.Series:
    """Ids as text, and "" where missing. 7.0 is 7, as a column with gaps gets saved; 007 is not."""
    codes, distinct = pd.factorize(column)
    if (
        types.is_float_dtype(column)
        and (np.abs(distinct) >= 2 ** (np.finfo(column.to_numpy().dtype).nmant + 1)).any()
    ):
        raise InputError(
            f"column {quote(column.name)} holds ids too long for floating point; store them as text"
        )
    texts = pd.Series(distinct).astype(str).str.strip().str.normalize("NFC")
    texts = texts.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return pd.Series(np.array([*texts.tolist(), ""], dtype=object)[codes])


def _times(column: pd.Series) -> pd.Series:
    if types.is_numeric_dtype(column) or types.is_datetime64_any_dtype(column):
        return column
    given = column.notna()
    numbers = pd.to_numeric(column, errors="coerce")
    dates = pd.to_datetime(column, format="ISO8601", utc=True, errors="coerce")
    times = numbers if numbers.count() >= dates.count() else dates
    if (stray := given & times.isna()).any():
        raise InputError(
            f"cannot read the time {quote(column[stray].iloc[0])} in data row {stray.idxmax() + 1:,}; "
            "times must be all numbers, or all dates such as 2024-03-31 or 2024-03-31 17:45"
        )
    return times


def _complete(column: pd.Series, role: str) -> pd.Series:
    if column.empty:
        raise InputError("there are no rows")
    if (gaps := column.isna() | column.isin([""])).any():
        raise InputError(f"data row {gaps.idxmax() + 1:,} has no {role}; fill it in, or remove the row")
    return column


def _agreed(users: pd.Series, labels: pd.Series) -> pd.Series:
    """For each row, the label that its user has in any row."""
    groups = labels.groupby(users)
    if (conflict := groups.transform("nunique") > 1).any():
        raise InputError(
            f"user {quote(users[conflict].iloc[0])} is listed more than once, with different labels"
        )
    return groups.transform("first")
