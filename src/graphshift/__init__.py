"""Label graphs or feature vectors from a new domain, and know how far to trust the labels.

Names are imported on first use, so that `import graphshift` is quick and never loads torch.
"""

import importlib
from importlib.metadata import version
from typing import Any

from graphshift.core.errors import DataWarning, InputError, TrainingError
from graphshift.core.registry import METHODS, make, register

__version__ = version("graphshift")

_EXPORTS = {
    "Adapter": "graphshift.core.estimator",
    "Dataset": "graphshift.core.data",
    "Fingerprints": "graphshift.features.fingerprints",
    "GraphSet": "graphshift.core.graphs",
    "VectorAdapter": "graphshift.kernel.base",
    "adapt": "graphshift.workflows.adapt",
    "benchmark": "graphshift.benchmarks.run",
    "ego_nets": "graphshift.workflows.ego_nets",
    "estimate_accuracy": "graphshift.auto.assess",
    "evaluate": "graphshift.workflows.evaluate",
    "load": "graphshift.core.model_file",
    "read": "graphshift.io.read",
    "structural_features": "graphshift.features.structural",
    **{method.class_name: method.location.partition(":")[0] for method in METHODS.values()},
}

__all__ = ["METHODS", "DataWarning", "InputError", "TrainingError", "make", "register"]
__all__.extend(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'graphshift' has no attribute {name!r}")
    return getattr(importlib.import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted(__all__)
