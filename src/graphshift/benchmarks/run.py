"""Running a suite, resumably."""

import importlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from graphshift.benchmarks import authors, engines, figures, suites, tables
from graphshift.benchmarks.protocol import CONSTANT, Job, build
from graphshift.benchmarks.results import Results
from graphshift.core.errors import InputError, listing, note, quote, require
from graphshift.core.graphs import Graphs
from graphshift.core.labels import MinusOne
from graphshift.core.params import check_params
from graphshift.core.progress import track

GROUPS = {
    "dgl-paper": ("tca", "gfk", "tkl", "tjm", "jgsa", "bda", "gsl", "rls", "svm", "dgl-rls", "dgl-svm"),
    "dnan-paper": ("gat", "dann", "mdd", "diva", "sdat", "biwaa", "toalign", "dnan-d", "dnan-n", "dnan"),
    "skada": ("skada-coral", "skada-sa", "skada-tca", "skada-ot", "skada-linear-ot"),
}


def benchmark(
    suite: str | Sequence[str | Path],
    out: str | Path,
    *,
    methods: Sequence[str] = ("source-only", "auto"),
    seeds: int = 5,
    label_rates: Sequence[float] = (1.0,),
    tasks: Sequence[str] = (),
    form: str | None = None,
    params: Mapping[str, Any] | None = None,
    sweeps: Mapping[str, Sequence[Any]] | None = None,
    authors_protocol: bool = False,
    umap: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
    plugins: Sequence[str] = (),
    minus_one: MinusOne = None,
    **read_options: Any,
) -> pd.DataFrame:
    """Run methods over a suite, skipping what `out` already holds, and write tables and figures there.

    docs/benchmarks.md describes the protocol and every option.

    Parameters
    ----------
    suite : str or sequence of paths
        A suite's name, or two or more labelled files, read with `read_options`.
    params, sweeps : dict, optional
        Constructor parameters for the methods that have them: one value each, or several to try in turn.
    plugins : module names
        Imported in every worker, so that they can register methods.

    Returns
    -------
    DataFrame
        The suite's runs in `out`, earlier ones included.
    """
    chosen = suites.find(suite, form) if isinstance(suite, str) else suites.own(suite, read_options, form)
    if seeds < 1 or jobs < 1 or not label_rates or not all(0 < rate <= 1 for rate in label_rates):
        raise InputError("seeds and jobs must be at least 1, and a label rate above 0 and at most 1")
    pairs = [pair for pair in chosen.pairs if not tasks or any(part in pair.name for part in tasks)]
    if not pairs:
        raise InputError(
            f"no task matches {listing(tasks)}; there are {listing(p.name for p in chosen.pairs)}"
        )
    if umap:
        require("umap", "bench")
    for module in plugins:
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise InputError(f"cannot import {quote(module)} ({error})") from error
    names = list(dict.fromkeys(name for entry in methods for name in GROUPS.get(entry, (entry,))))
    variants = list(_variants(names, chosen, params or {}, sweeps or {}))
    if not isinstance(pairs[0].source.load().X, Graphs) and (
        unfit := [name for name in names if build(name, {}, 0).graphs_only]
    ):
        raise InputError(f"this suite holds vectors, and {listing(unfit)} can only take graphs")

    title = f"{chosen.name} {authors.MARK}" if authors_protocol else chosen.name
    plan = [
        Job(
            title, pair, name, method, settings, float(rate), seed, minus_one, authors_protocol,
            embed=umap and seed == 0 and method != CONSTANT,
            plugins=tuple(plugins),
        )
        for seed, pair, rate, (name, method, settings) in product(
            range(seeds), pairs, dict.fromkeys(label_rates), [(CONSTANT, CONSTANT, {}), *variants]
        )
    ]  # fmt: skip
    results = Results(out)
    _carry_out(plan, results, jobs, scheduler)
    runs = results.read()
    tables.write(runs, results.folder)
    figures.write(runs, results.folder)
    if umap:
        figures.write_umaps([job.key for job in plan if job.embed], results)
    return runs[runs["suite"] == title].reset_index(drop=True)


def _variants(
    names: list[str], suite: suites.Suite, params: Mapping[str, Any], sweeps: Mapping[str, Sequence[Any]]
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Title, method and parameters: each method once, or once for each value of each sweep it takes."""
    known = {name: build(name, {}, 0).get_params() for name in names}
    if unused := [param for param in (*params, *sweeps) if not any(param in own for own in known.values())]:
        raise InputError(f"none of the methods has the parameter {listing(unused)}")
    for name, own in known.items():
        fixed = {param: value for param, value in params.items() if param in own}
        swept = [{param: value} for param, values in sweeps.items() if param in own for value in values]
        for step in swept or [{}]:
            changes = {param: value for param, value in fixed.items() if param not in step} | step
            settings = suite.settings.get(name, {}) | changes
            check_params(build(name, settings, 0))
            yield " ".join([name, *(f"{param}={value}" for param, value in changes.items())]), name, settings


def _carry_out(plan: list[Job], results: Results, processes: int, scheduler: str | None) -> None:
    done = results.open()
    left = [j for j in plan if j.key not in done or (j.embed and not results.embedding_path(j.key).exists())]
    outcomes = engines.on_cluster(left, scheduler) if scheduler else engines.locally(left, processes)
    with closing(outcomes):
        for _ in track(range(len(left)), "Runs"):
            outcome = next(outcomes)
            if outcome.failure:
                note(f"{outcome.job.title} gave no result on {outcome.job.pair.name}: {outcome.failure}")
            else:
                results.append(outcome, again=outcome.job.key in done)
        next(outcomes, None)
