"""results.csv and details.jsonl, which grow by a line as each run ends."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphshift.benchmarks.protocol import Key, Outcome
from graphshift.core.errors import InputError
from graphshift.io.csv_out import unescape, write_csv

KEYS = ["suite", "task", "method", "label_rate", "seed"]
COLUMNS = [*KEYS, "accuracy", "macro_f1", "auc", "seconds"]


class Results:
    """A run counts as done once its line in results.csv is whole; its details are written before that."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.table, self.details = self.folder / "results.csv", self.folder / "details.jsonl"

    def open(self) -> set[Key]:
        """Make the folder ready for appending, and return the runs that it already holds."""
        header = ",".join(COLUMNS).encode()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.table.touch()
        except OSError as error:
            raise InputError(f"{self.folder}: cannot write there ({error.strerror})") from error
        if not header.startswith(self.table.read_bytes()[: len(header)]):
            raise InputError(f"{self.table}: is not a benchmark's results file; choose another folder")
        for path in (self.table, self.details):
            with path.open("a+b") as file:  # a kill can leave half a line
                file.truncate(path.read_bytes().rfind(b"\n") + 1)
        if not self.table.stat().st_size:
            self.table.write_bytes(header + b"\n")
        return set(self.read()[KEYS].itertuples(index=False, name=None))

    def append(self, outcome: Outcome, again: bool = False) -> None:
        """Record a run; if it was only run `again` for its embedding, just that."""
        row = dict(zip(KEYS, outcome.job.key, strict=True)) | outcome.values
        if outcome.embedding is not None:
            self.embedding_path(outcome.job.key).parent.mkdir(exist_ok=True)
            np.savez(self.embedding_path(outcome.job.key), allow_pickle=False, **outcome.embedding)
        if again:
            return
        extras = {name: value for name, value in row.items() if name in KEYS or name not in COLUMNS}
        with self.details.open("a", encoding="utf-8") as file:
            rounded = json.loads(json.dumps(extras), parse_float=lambda text: round(float(text), 4))
            file.write(json.dumps(rounded | {"label_rate": row["label_rate"]}) + "\n")
        with self.table.open("a", encoding="utf-8", newline="") as file:
            write_csv(pd.DataFrame([row])[COLUMNS].round(dict.fromkeys(COLUMNS[5:], 6)), file, header=False)

    def read(self) -> pd.DataFrame:
        """A row for each run, with its details."""
        texts: dict[str, Any] = dict.fromkeys(KEYS[:3], unescape)
        runs = pd.read_csv(self.table, converters=texts | {"label_rate": float}).drop_duplicates(KEYS)
        lines = self.details.read_text("utf-8").splitlines() if self.details.exists() else []
        if not lines or runs.empty:
            return runs
        details = pd.DataFrame(map(json.loads, lines)).drop_duplicates(KEYS, keep="last")
        return runs.merge(details, how="left", on=KEYS)

    def embedding_path(self, key: Key) -> Path:
        return self.folder / "embeddings" / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.npz"
