"""Where the runs happen: in this process, in local processes, or on a Dask cluster.

Workers only compute. The caller alone writes results, so a run that is repeated is still recorded once.
"""

from collections.abc import Generator, Sequence

import joblib

from graphshift.benchmarks.protocol import Job, Outcome, run
from graphshift.core.errors import InputError, require


def locally(jobs: Sequence[Job], processes: int) -> Generator[Outcome, None, None]:
    """joblib divides the cores among the processes' thread pools."""
    yield from joblib.Parallel(processes, return_as="generator_unordered", batch_size=1)(
        joblib.delayed(run)(job) for job in jobs
    )


def on_cluster(jobs: Sequence[Job], address: str) -> Generator[Outcome, None, None]:
    """The scheduler hands a lost worker's runs to the others."""
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error})") from error
    with client:
        futures = client.map(run, jobs, pure=False)
        for future, outcome in distributed.as_completed(futures, loop=client.loop, with_results=True):
            future.release()
            yield outcome
