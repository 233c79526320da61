"""The whole pipeline on generated data."""

from collections.abc import Iterator
from pathlib import Path

from graphshift.core.files import whole_folder
from graphshift.workflows import demo_data
from graphshift.workflows.adapt import Run, adapt

_MARKER = "about-this-demo.txt"
_ABOUT = """\
Written by 'graphshift demo'. All the data here is generated, and running the demo again replaces it.

graphs-source.jsonl, graphs-target.jsonl   social groups; the target's are larger and have more chance links
table-source.csv, table-target.csv         machine sensors; the target's have other gains and zero points
graphs-run/, table-run/                    what 'graphshift adapt' wrote for each pair

The targets keep their true labels, which only score the finished predictions.
"""


def demo(out: str | Path, *, seed: int = 0, overwrite: bool = False) -> Iterator[tuple[str, Run]]:
    """Save a shifted pair of tables and one of graph sets in `out`, and yield a run on each.

    A folder that holds an earlier demo is reused without `overwrite`.
    """
    out = Path(out)
    with whole_folder(out, overwrite or (out / _MARKER).is_file()) as folder:
        (folder / _MARKER).write_text(_ABOUT, encoding="utf-8")
        demo_data.write_inputs(folder, seed)
    for name, suffix in (("table", "csv"), ("graphs", "jsonl")):
        source, target = (out / f"{name}-{domain}.{suffix}" for domain in ("source", "target"))
        if run := adapt(source, target, out / f"{name}-run", seed=seed, overwrite=True):
            yield name, run
