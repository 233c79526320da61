"""One entry point for every format. docs/formats.md describes them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from graphshift.core.data import Dataset
from graphshift.core.errors import InputError, blame, collect_notes, listing, note, quote
from graphshift.io import arrays, deepinf, frames, graphml, node_link, svmlight, tables, tu
from graphshift.io.join import join
from graphshift.io.label_cells import tidy_labels
from graphshift.io.options import Options
from graphshift.io.streams import open_folder, split_address, suffix

_ARRAYS = {".npz": arrays.read_npz, ".npy": arrays.read_npy, ".mat": arrays.read_mat}
_PICKLE = "pickles can run code, and are never read; save the data in another format"
_REFUSED = {
    **dict.fromkeys((".pkl", ".pickle", ".pt", ".joblib"), _PICKLE),
    **dict.fromkeys((".xls", ".ods"), "save the sheet as xlsx or CSV"),
    **dict.fromkeys((".tar", ".tgz", ".bz2", ".xz", ".7z", ".rar"), "unpack the archive first"),
    ".sdf": "give molecules as a table with a SMILES column",
}


def read(
    path: str | Path,
    *,
    label: str | int | None = None,
    id: str | int | None = None,
    ignore: Iterable[str | int] = (),
    decimal: str | None = None,
    layout: Mapping[str, Any] | None = None,
) -> Dataset:
    """Read graphs or vectors, with their labels and ids.

    Parameters
    ----------
    path : path
        A file or folder. ``file:part`` picks a variable of a mat or npz file, or a sheet of a workbook.
    label, id : str or int, optional
        A column by name, or by position: 1 is the first and -1 the last. By default the label is the
        column called label, class, target or y, and the id is the one called id or an unnamed first one.
    ignore : names or positions
        Columns that are not features.
    decimal : {".", ","}, optional
        The decimal mark, for a file whose numbers do not show it.
    layout : dict, optional
        The source's ``Dataset.layout`` or a model's ``layout_``, to read this file the same way. The
        label column may then be absent.

    Raises
    ------
    InputError
        Naming the file, the cause and where possible the line.

    Examples
    --------
    >>> source = read("red.csv", label="quality")  # doctest: +SKIP
    >>> target = read("white.csv", layout=source.layout)  # doctest: +SKIP
    """
    with blame(path), collect_notes() as notes:
        data = join(list(_parts(*_locate(path, label, id, ignore, decimal, layout), whole=True)))
        if not len(data):
            raise InputError(f"no row holds a molecule: {data.skipped[0].reason}")
        if repeated := [name for name, count in Counter(data.ids.tolist()).items() if count > 1]:
            note(f"some ids are not unique: {listing(repeated, 3)}")
        _finish(data)
    return _told(data, path, notes)


def read_chunks(
    path: str | Path,
    *,
    label: str | int | None = None,
    id: str | int | None = None,
    ignore: Iterable[str | int] = (),
    decimal: str | None = None,
    layout: Mapping[str, Any] | None = None,
) -> Iterator[Dataset]:
    """Like `read`, but in consecutive pieces, so that a table, svmlight or JSON Lines file need not fit
    in memory.

    Row numbers in `ids` and `skipped` count from the start of the file. A piece whose rows were all
    skipped has no examples.
    """
    with blame(path):
        parts = _parts(*_locate(path, label, id, ignore, decimal, layout), whole=False)
    told: set[str] = set()
    while True:
        with blame(path), collect_notes() as notes:
            if (data := next(parts, None)) is None:
                return
            _finish(data)
        yield _told(data, path, [message for message in notes if message not in told])
        told.update(notes)


def _locate(
    path: str | Path, label: Any, id: Any, ignore: Any, decimal: str | None, layout: Mapping[str, Any] | None
) -> tuple[Path, Options]:
    if decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be . or , and not {quote(decimal)}")
    file, part = split_address(path)
    label, id = (None if name is None else str(name) for name in (label, id))
    names = (ignore,) if isinstance(ignore, str | int) else ignore or ()
    return file, Options(label, id, tuple(map(str, names)), decimal, dict(layout or {}), part)


def _parts(path: Path, options: Options, whole: bool) -> Iterator[Dataset]:
    ending = suffix(path)
    if path.is_dir() or ending == ".zip":
        yield from _folder_parts(path, options, whole)
    elif ending in _REFUSED:
        raise InputError(_REFUSED[ending])
    elif ending in _ARRAYS:
        _cannot_ignore(options)
        yield _ARRAYS[ending](path, options)
    elif options.part is not None and ending not in frames.WORKBOOKS:
        raise InputError("no such file; only mat, npz, xlsx and zip files have parts to name after a colon")
    elif (part := tu.PART.fullmatch(path.name)) and part[1] and _beside_indicator(path, part[1]):
        yield tu.read_tu({file.name: file for file in path.parent.iterdir()}, part[1])
    elif ending == ".graphml":
        yield graphml.read_graphml({path.name: path}, options)
    elif ending in node_link.SUFFIXES:
        yield from node_link.node_link_chunks(path, options)
    elif ending in svmlight.SUFFIXES or (ending not in frames.TABLES and svmlight.is_svmlight(path)):
        _cannot_ignore(options)
        yield from svmlight.svmlight_chunks(path, options)
    else:
        yield from (tables.whole_table if whole else tables.table_chunks)(path, options)


def _beside_indicator(path: Path, name: str) -> bool:
    return path.with_name(f"{name}_graph_indicator.txt").exists()


def _cannot_ignore(options: Options) -> None:
    if options.ignore and not options.layout:
        raise InputError("this format has no named columns, so --ignore does not apply")


def _folder_parts(path: Path, options: Options, whole: bool) -> Iterator[Dataset]:
    if deepinf.is_deepinf(path):
        yield deepinf.read_deepinf(path)
        return
    with open_folder(path) as files:
        endings = [suffix(file) for file in files.values()]
        if tu.tu_sets(files):
            if options.label or options.id or options.ignore:
                note("--label, --id and --ignore do not apply to TU data")
            yield tu.read_tu(files, options.part)
        elif ".graphml" in endings:
            yield graphml.read_graphml(files, options)
        elif path.is_file() and len(files) == 1 and endings[0] in frames.TABLES:
            (table,) = files.values()
            yield from (tables.whole_table if whole else tables.table_chunks)(table, options)
        else:
            raise InputError(
                f"found no TU, GraphML or DeepInf data, only {listing(files, 4) or 'an empty folder'}; "
                "give a table or matrix as a file of its own"
            )


def _finish(data: Dataset) -> None:
    data.y = tidy_labels(data.y)
    if data.skipped:
        first = data.skipped[0]
        note(
            f"{len(data.skipped):,} of {len(data) + len(data.skipped):,} rows gave no molecule: "
            f"id {listing(row.id for row in data.skipped)} (first: {first.reason})"
        )


def _told(data: Dataset, path: str | Path, notes: list[str]) -> Dataset:
    data.notes = [f"{Path(path).name}: {message}" for message in dict.fromkeys([*data.notes, *notes])]
    for message in data.notes:
        note(message)
    return data
