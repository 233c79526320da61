"""The rows of a CSV or TSV file."""

import csv
import re
from collections.abc import Generator
from itertools import chain

from clevercsv import Detector

from graphshift.core.errors import InputError
from graphshift.io.header import Row
from graphshift.io.streams import File, open_text, suffix

_SAMPLE = 2**15
_SAMPLE_LINES = 60
_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def delimiter_of(file: File) -> str:
    with open_text(file) as stream:
        head = stream.read(_SAMPLE)
    if head.count("\0") > len(head) / 50:
        raise InputError("is not text, nor any other format that graphshift reads")
    lines = [line for line in head.split("\n") if line.strip()] or [""]
    if hint := _HINT.fullmatch(lines[0]):
        return hint[1]
    if len(head) == _SAMPLE and len(lines) > 1:
        lines.pop()
    sample = "\n".join(lines[:_SAMPLE_LINES]).replace("\0", "")
    # A space separates only where nothing else could: names and dates hold spaces too.
    marks = [mark for mark in ",;\t|" if mark in sample] or ([" "] if suffix(file) != ".csv" else [])
    if len(marks) < 2:
        return marks[0] if marks else ","
    dialect = Detector().detect(sample, delimiters=marks)
    if dialect is None:
        raise InputError("it is unclear what separates the columns; save the file with commas or tabs")
    return dialect.delimiter or ","


def delimited_rows(file: File, delimiter: str) -> Generator[Row]:
    """Each row, with the number of the line where it starts."""
    with open_text(file) as stream:
        lines = (f"{line.strip()}\n" for line in stream) if delimiter == " " else stream
        # The added line comes back as an empty row, unless a quotation mark is still open.
        reader = csv.reader(chain(lines, ["\n"]), delimiter=delimiter, skipinitialspace=True)
        start, held = 1, None
        try:
            for cells in reader:
                if held and not (held[0] == 1 and held[1] and held[1][0].lower().startswith("sep=")):
                    yield held
                held, start = (start, cells), reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"line {start}: {error}; is a quotation mark left open?") from error
        if held and held[1]:
            raise InputError(f"line {held[0]}: a quotation mark is never closed")
