"""The methods, by name. Listing them imports none of them."""

import difflib
import importlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from graphshift.core.errors import InputError, quote

if TYPE_CHECKING:
    from graphshift.core.estimator import Adapter


@dataclass(frozen=True)
class Method:
    """`location` is ``module:Class``; `presets` are the constructor arguments that the name stands for."""

    location: str
    summary: str
    graphs_only: bool = False
    presets: dict[str, Any] = field(default_factory=dict)

    @property
    def class_name(self) -> str:
        return self.location.partition(":")[2]

    def load(self) -> type["Adapter"]:
        return getattr(importlib.import_module(self.location.partition(":")[0]), self.class_name)


def _any(location: str, summary: str, **presets: Any) -> Method:
    return Method(f"graphshift.{location}", summary, False, presets)


def _neural(location: str, summary: str, **presets: Any) -> Method:
    return Method(f"graphshift.neural.methods.{location}", summary, True, presets)


METHODS: dict[str, Method] = {
    "auto": _any(
        "auto.estimator:Auto", "Several adapted and unadapted models, weighed without target labels"
    ),
    "source-only": _any("kernel.source_only:SourceOnly", "A strong model with no adaptation: the yardstick"),
    "self-training": _any("auto.self_training:SelfTraining", "Self-training over neighbour graphs"),
    "dgl-rls": _any("kernel.dgl:DGL", "Domain-invariant graph learning, squared loss", loss="rls"),
    "dgl-svm": _any("kernel.dgl:DGL", "Domain-invariant graph learning, hinge loss", loss="svm"),
    "rls": _any("kernel.dgl:DGL", "dgl-rls without its graph term", loss="rls", lambda2=0.0),
    "svm": _any("kernel.dgl:DGL", "dgl-svm without its graph term", loss="svm", lambda2=0.0),
    "tca": _any("kernel.tca:TCA", "Transfer component analysis"),
    "gfk": _any("kernel.gfk:GFK", "Geodesic flow kernel"),
    "tkl": _any("kernel.tkl:TKL", "Transfer kernel learning"),
    "tjm": _any("kernel.tjm:TJM", "Transfer joint matching"),
    "jgsa": _any("kernel.jgsa:JGSA", "Joint geometrical and statistical alignment"),
    "bda": _any("kernel.bda:BDA", "Balanced distribution adaptation"),
    "gsl": _any("kernel.gsl:GSL", "Guide subspace learning"),
    "dnan": _neural("dnan:DNAN", "Denoising graph autoencoder with nuclear-norm alignment"),
    "dnan-d": _neural("dnan:DNAN", "dnan without denoising", denoise=False),
    "dnan-n": _neural("dnan:DNAN", "dnan without nuclear-norm alignment", nwd_weight=0.0),
    "gat": _neural("gat:GAT", "Graph attention network trained on source labels alone"),
    "dann": _neural("dann:DANN", "Domain-adversarial training"),
    "mdd": _neural("mdd:MDD", "Margin disparity discrepancy"),
    "diva": _neural("diva:DIVA", "Domain-invariant variational autoencoder"),
    "sdat": _neural("sdat:SDAT", "Smooth domain-adversarial training"),
    "biwaa": _neural("biwaa:BIWAA", "Gradient-weighted adversarial training with label alignment"),
    "toalign": _neural("toalign:ToAlign", "Task-oriented alignment"),
}


def register(name: str, estimator: type["Adapter"], summary: str = "", **presets: Any) -> None:
    """Make a method of your own available to `make`, `load` and the benchmarks in this process."""
    method = Method(f"{estimator.__module__}:{estimator.__name__}", summary, estimator.graphs_only, presets)
    if METHODS.setdefault(name, method) != method:
        raise InputError(f"there is already a method called {quote(name)}")


def lookup(name: str) -> Method:
    if name not in METHODS:
        close = difflib.get_close_matches(name.lower(), METHODS, n=1)
        hint = f"did you mean {close[0]!r}?" if close else "'graphshift methods' lists them"
        raise InputError(f"there is no method called {quote(name)}; {hint}")
    return METHODS[name]


def make(name: str, /, **params: Any) -> "Adapter":
    """Build a method from its command-line name and any constructor parameters."""
    method = lookup(name)
    estimator = method.load()(**method.presets)
    known = estimator.get_params()
    if unknown := sorted(set(params) - set(known)):
        raise InputError(f"{name} has no parameter {quote(unknown[0])}; it takes {', '.join(known)}")
    return estimator.set_params(**params)
