"""Checking a MATLAB 5 variable before SciPy loads it, as its reader trusts the tags and can crash on them."""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

from graphshift.io.limits import MAX_NESTING, check_unpacked

_HEADER, _FLAGS, _BLOCK = 128, 16, 2**14
_MATRIX, _COMPRESSED = 14, 15
_VALUE_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _COMPLEX = 1, 0x800
# How many elements hold the values of a real array, by class: text, sparse, and the kinds of number.
_ELEMENTS = {4: 1, 5: 3} | dict.fromkeys(range(6, 16), 1)


class _Element(NamedTuple):
    type: int
    start: int
    size: int


def check_variable(stream: IO[bytes], position: int) -> None:
    """Raise unless the file's variable at this position is soundly built, or matches its checksum."""
    stream.seek(_HEADER - 2)
    order = "<" if stream.read(2) == b"IM" else ">"
    variables = _elements(stream, order, _HEADER, stream.seek(0, io.SEEK_END), padded=False)
    variable = next(each for i, each in enumerate(variables) if i == position)
    if variable.type == _COMPRESSED:
        stream.seek(variable.start)
        packed, inflater = stream.read(variable.size), zlib.decompressobj()
        size = sum(len(inflater.decompress(packed[i : i + _BLOCK])) for i in range(0, len(packed), _BLOCK))
        if inflater.eof:
            return
        # SciPy accepts a stream that stops short of its checksum.
        check_unpacked(size, len(packed))
        stream = io.BytesIO(zlib.decompressobj().decompress(packed))
        variable = next(_elements(stream, order, 0, size))
    _check_array(stream, order, variable, depth=0)


def _elements(stream: IO[bytes], order: str, start: int, end: int, padded: bool = True) -> Iterator[_Element]:
    while start < end:
        stream.seek(start)
        kind, size = struct.unpack(f"{order}II", stream.read(8))
        if kind >> 16:  # up to four bytes of data can share the tag
            yield _Element(kind & 0xFFFF, start + 4, kind >> 16)
            start += 8
        elif start + 8 + size > end:
            raise ValueError("a variable is cut short or damaged")
        else:
            yield _Element(kind, start + 8, size)
            start += 8 + size + (-size % 8 if padded else 0)


def _check_array(stream: IO[bytes], order: str, array: _Element, depth: int) -> None:
    if depth and array.type == _MATRIX and not array.size:  # an empty cell
        return
    stream.seek(array.start + 8)
    (flags,) = struct.unpack(f"{order}I", stream.read(4))
    kind = flags & 0xFF
    if kind != _CELL and kind not in _ELEMENTS:
        raise ValueError("a variable is a struct or an object, or is damaged")
    shape, _name, *values = _elements(stream, order, array.start + _FLAGS, array.start + array.size)
    if kind == _CELL:
        stream.seek(shape.start)
        count = math.prod(struct.unpack(f"{order}{shape.size // 4}i", stream.read(shape.size)))
    else:
        count = _ELEMENTS[kind] + bool(flags & _COMPLEX)
    types = {_MATRIX} if kind == _CELL else _VALUE_TYPES
    if shape.size < 8 or depth > MAX_NESTING or len(values) != count or {v.type for v in values} - types:
        raise ValueError("a variable is damaged")
    for cell in values if kind == _CELL else ():
        _check_array(stream, order, cell, depth + 1)
