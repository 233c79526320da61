"""svmlight (libsvm) text, which stays sparse."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from scipy import sparse

from graphshift.core.data import Dataset, OpenEnded, row_ids, with_width
from graphshift.core.errors import InputError, note, quote
from graphshift.io.label_cells import parse_labels
from graphshift.io.limits import check_columns
from graphshift.io.options import Options
from graphshift.io.streams import open_text

SUFFIXES = (".svm", ".svmlight", ".libsvm")
_LINES = 2**13
_LINE = re.compile(r"([^\s:,;]+\s+)?(qid:\d+\s+)?\d+:[-+.\deE]+(\s+\d+:[-+.\deE]+)*")


def is_svmlight(path: Path) -> bool:
    with open_text(path) as stream:
        lines = [line.partition("#")[0].strip() for line in stream.read(2**14).split("\n")]
    starts = [" ".join(line.split()[:4]) for line in lines if len(line.split()) > 1][:1]
    return any(map(_LINE.fullmatch, starts))


def svmlight_chunks(path: Path, options: Options) -> Iterator[Dataset]:
    """Feature k is column k, whether or not the file uses 0, so that any two files line up.

    The format does not state a width: each chunk has the source's, or else its own.
    """
    width, start = options.layout.get("width"), 0
    with open_text(path) as stream:
        lines = ((n, text) for n, line in enumerate(stream, 1) if (text := line.partition("#")[0].strip()))
        while part := list(islice(lines, _LINES)):
            labels, rows = zip(*(_split(number, text) for number, text in part), strict=True)
            X = _parse(rows, [number for number, _ in part])
            check_columns(X.shape[1])
            X = with_width(X, width) if width else OpenEnded(X)
            ids = row_ids(len(part), start)
            yield Dataset(X, parse_labels(labels), ids, "svmlight", layout={"width": int(X.shape[1])})
            start += len(part)
    if not start:
        raise InputError("the file is empty")


def _split(number: int, line: str) -> tuple[str, str]:
    """A line's label, which may be text or absent, and its features."""
    label = line.split(None, 1)[0]
    if "," in label:
        raise InputError(f"line {number}: {quote(label)} is several labels; an example can have only one")
    if "qid:" in line:
        note("query ids were set aside")
    return ("", line) if ":" in label else (label, line[len(label) :])


def _parse(rows: tuple[str, ...], numbers: list[int]) -> sparse.csr_array:
    from sklearn.datasets import load_svmlight_file

    text = "".join(f"0 {row}\n" for row in rows)
    try:
        return sparse.csr_array(load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)[0])
    except (ValueError, OverflowError) as error:
        if len(rows) > 1:  # Halve the rows until the faulty line stands alone.
            half = len(rows) // 2
            _parse(rows[:half], numbers[:half])
            _parse(rows[half:], numbers[half:])
        reason = str(error)[:120]
        raise InputError(f"line {numbers[0]}: expected ascending index:value pairs ({reason})") from error
