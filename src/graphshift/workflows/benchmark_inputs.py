"""Tying a benchmark's folder to the user's files, so that resuming never passes off old scores as new."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from graphshift.core.errors import InputError, blame, listing
from graphshift.core.files import whole_file
from graphshift.core.labels import MinusOne
from graphshift.io.read import read
from graphshift.io.streams import parsing, split_address


def register_inputs(
    paths: Sequence[str | Path], out: Path, options: Mapping[str, Any], minus_one: MinusOne
) -> None:
    """Read each domain, which raises its notes and faults before any run, and record it in `out`.

    Results know a domain by its file name alone, so a name that stood for other data there is refused.
    """
    found: dict[str, list[str]] = {}
    for path in paths:
        read(path, **options)
        found.setdefault(Path(path).name, []).append(_digest(path, {**options, "minus_one": minus_one}))
    record, earlier = out / "inputs.json", {}
    if record.exists() and (out / "results.csv").exists():
        with blame(record), parsing("JSON"):
            earlier = dict(json.loads(record.read_text("utf-8")))
    if changed := [name for name, new in found.items() if earlier.get(name, sorted(new)) != sorted(new)]:
        raise InputError(
            f"{out}: holds results for {listing(changed)} with other content or other reading options; "
            "choose another folder"
        )
    with whole_file(record) as scratch:
        scratch.write_text(json.dumps(earlier | {name: sorted(new) for name, new in found.items()}), "utf-8")


def _digest(address: str | Path, options: Mapping[str, Any]) -> str:
    path = split_address(address)[0]
    digest = hashlib.sha256(json.dumps(options, sort_keys=True).encode())
    for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
