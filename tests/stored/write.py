"""Store a model of every method and a run folder, for test_stored.py: python -m tests.stored.write

Run it once for each new format, and never replace an archive. All data in it is generated.
"""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

import graphshift as gs
from graphshift.core.model_file import FORMAT
from graphshift.workflows.predict import predict
from tests.examples import blobs, shapes


def write_domain(folder, name, seed):
    folder.mkdir(exist_ok=True)
    rng = np.random.default_rng(seed)
    graphs, y = shapes(21, (3, 5), seed)
    lines = [nx.node_link_data(g, edges="edges") | {"label": int(c)} for g, c in zip(graphs, y, strict=True)]
    (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))

    X, y = blobs(21, width=3, shift=seed / 2, seed=seed)
    table = pd.DataFrame(X.round(2), columns=["a", "b", "c"]).mask(rng.random(X.shape) < 0.05)
    table = table.assign(town=rng.choice(["Bern", "Oslo"], 21), label=np.array(["x", "y", "z"])[y])
    table.to_csv(folder / f"{name}.csv", index_label="id")

    words = sparse.csr_array(rng.poisson(0.03 + 0.1 * (np.arange(60) % 3 == y[:, None])))
    rows = (" ".join(f"{j + 1}:{words[i, j]}" for j in words[[i]].indices) for i in range(21))
    (folder / f"{name}.svm").write_text("".join(f"{c} {row}\n" for c, row in zip(y, rows, strict=True)))

    links = nx.to_pandas_edgelist(nx.lollipop_graph(4 + seed, 17 - seed))
    gs.ego_nets(links, folder / f"{name}.ego", nodes=pd.DataFrame({"user": range(21), "label": y}))


def main():
    archive = Path(__file__).parent / f"format-{FORMAT}.tar.xz"
    if archive.exists():
        raise SystemExit(f"{archive.name} exists")
    cases = [(name, "jsonl" if method.graphs_only else "csv") for name, method in gs.METHODS.items()]
    cases += [
        ("auto", "jsonl"),
        ("source-only", "ego"),
        ("auto", "svm"),
        ("dnan", "ego"),
        ("dgl-rls", "jsonl"),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for seed, name in enumerate(("source", "target")):
            write_domain(folder, name, seed)
        for name, kind in cases:
            small = {"epochs": 3, "hidden": 4} if gs.METHODS[name].graphs_only else {}
            source = gs.read(folder / f"source.{kind}")
            target = gs.read(folder / f"target.{kind}", layout=source.layout)
            gs.make(name, **small).fit(source, X_target=target.X).save(folder / f"{name}.{kind}.zip")
            predict(folder / f"{name}.{kind}.zip", folder / f"target.{kind}", folder / f"{name}.{kind}.out")
        with contextlib.chdir(folder):
            gs.adapt("source.csv", "target.csv", "run", method="tca")
        (folder / "run/report.html").unlink()
        shutil.make_archive(str(archive).removesuffix(".tar.xz"), "xztar", folder, owner="root", group="root")


if __name__ == "__main__":
    main()
