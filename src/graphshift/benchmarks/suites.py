"""The suites: which domain is adapted to which, and the papers' settings for each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.benchmarks import domains
from graphshift.benchmarks.domains import Domain, Labelled
from graphshift.core import labels
from graphshift.core.errors import InputError, listing, quote

FORMS = ("skewed", "no-shift")
_THINNED_SHARE = 0.2


@dataclass(frozen=True)
class Pair:
    """One task. With `thin` 0 or 1, every second class of the target, from that one on, is thinned.

    Where source and target are the same domain, it is cut into random halves.
    """

    name: str
    source: Domain
    target: Domain
    thin: int | None = None

    def load(self, seed: int) -> tuple[Labelled, Labelled]:
        source, target = self.source.load(), self.target.load()
        rng = np.random.default_rng([seed, 1])
        if self.source == self.target:
            first, second = np.array_split(rng.permutation(len(source.y)), 2)
            return source.take(np.sort(first)), source.take(np.sort(second))
        if self.thin is not None:
            codes = labels.encode(target.y, "class").codes
            kept = draw(codes, _THINNED_SHARE, rng) | (codes % 2 != self.thin)
            target = target.take(np.flatnonzero(kept))
        return source, target


def draw(codes: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """A mask over a random `share` of each class, at least one example of it."""
    chosen = np.zeros(len(codes), bool)
    for code in np.unique(codes[codes >= 0]):
        members = rng.permutation(np.flatnonzero(codes == code))
        chosen[members[: max(1, round(share * len(members)))]] = True
    return chosen


@dataclass(frozen=True)
class Suite:
    """`settings` holds the constructor parameters that a method's paper uses on this data."""

    name: str
    pairs: tuple[Pair, ...]
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)


def _pairs(ends: Iterable[Sequence[Domain]], prefix: str = "") -> tuple[Pair, ...]:
    return tuple(Pair(f"{prefix}{source.name}-{target.name}", source, target) for source, target in ends)


def _all_ways(members: Iterable[Domain], prefix: str = "") -> tuple[Pair, ...]:
    return _pairs(permutations(members, 2), prefix)


def _file(name: str, *address: str) -> Domain:
    return Domain(name, domains.suite_file, address)


def _named(loader: Any, *names: str) -> list[Domain]:
    return [Domain(name, loader, (name,)) for name in names]


def _built_in() -> Iterable[Suite]:
    photos = {"C": "Caltech10", "A": "amazon", "W": "webcam", "D": "dslr"}
    yield Suite(
        "office-caltech",
        _all_ways(_file(k, f"office-caltech/{name}_SURF_L10.mat") for k, name in photos.items()),
    )

    text: dict[str, dict[str, Any]] = {name: {} for name in ("tca", "gfk", "tjm", "jgsa", "bda", "gsl")}
    text |= {name: {"lambda1": 5.0, "xi": 2.0} for name in ("dgl-rls", "dgl-svm", "rls", "svm")}
    text["tkl"] = {"kernel": "linear", "xi": 2.0, "C": 1.0}
    topics = ("org_vs_people", "org_vs_place", "people_vs_place")
    yield Suite(
        "reuters",
        tuple(
            Pair(t, _file(t, f"reuters/{t}_1.mat", "Xs"), _file(t, f"reuters/{t}_1.mat", "Xt"))
            for t in topics
        ),
        {name: {"scaling": "unit", **settings} for name, settings in text.items()},
    )

    digits = {"USPS": "X_src", "MNIST": "X_tar"}
    yield Suite("digits", _all_ways(_file(k, "digits/USPS_vs_MNIST.mat", part) for k, part in digits.items()))

    shops = [_file(name, f"amazon-reviews/{name}_400.mat") for name in ("books", "dvd", "elec", "kitchen")]
    yield Suite("amazon-reviews", _pairs(zip(shops, shops[1:] + shops[:1], strict=True)))

    home, *others = _named(domains.heart, "cleveland", "hungarian", "switzerland", "va")
    yield Suite("heart", _pairs([*((home, other) for other in others), (others[0], home)]))

    forums = (Domain(name, domains.ranked_classes, (f"tu/{name}-BINARY.zip",)) for name in ("IMDB", "REDDIT"))
    yield Suite("imdb-reddit", _all_ways(forums))

    density: tuple[Pair, ...] = ()
    for name in ("Mutagenicity", "NCI1", "PROTEINS"):
        halves = (
            Domain(half, domains.density_half, (f"tu/{name}.zip", half)) for half in ("sparse", "dense")
        )
        density += _all_ways(halves, f"{name} ")
    yield Suite("tu-density", density)

    home, *others = _named(domains.herg, "ChEMBL", "Didziapetris", "PubChem", "US Patent")
    yield Suite("herg", _pairs([*((home, other) for other in others), (others[0], home)]))

    yield Suite("influence", _all_ways(_named(domains.influence, "android", "christianity")))
    yield Suite("twitch", _all_ways(_named(domains.twitch, "ENGB", "ES", "FR", "RU")))
    yield Suite("deepinf", _all_ways(_file(n, f"deepinf/{n}") for n in ("oag", "twitter", "weibo", "digg")))


SUITES = {suite.name: suite for suite in _built_in()}


def find(name: str, form: str | None = None) -> Suite:
    if name not in SUITES:
        raise InputError(
            f"there is no suite called {quote(name)}; choose from {', '.join(SUITES)}, or give several paths"
        )
    return in_form(SUITES[name], form)


def own(paths: Sequence[str | Path], options: dict[str, Any], form: str | None = None) -> Suite:
    """Every ordered pair of the user's own labelled files."""
    names = [Path(path).name for path in paths]
    if len(set(names)) < len(names):
        names = list(map(str, paths))
    if len(set(names)) < len(names):
        raise InputError("the same path was given twice")
    members = (
        Domain(name, domains.own_file, (str(Path(path).absolute()), tuple(options.items())))
        for name, path in zip(names, paths, strict=True)
    )
    return in_form(Suite("own", _all_ways(members)), form)


def in_form(suite: Suite, form: str | None) -> Suite:
    """The suite with skewed targets, or with each source domain cut in two so that nothing shifts."""
    if form is None:
        return suite
    if form == "skewed":
        halves = list(enumerate(("first", "second")))
        pairs = [replace(p, name=f"{p.name} thin {half}", thin=i) for p in suite.pairs for i, half in halves]
    elif form == "no-shift":
        sources = {p.source: p.name.removesuffix(f"-{p.target.name}") for p in suite.pairs}
        pairs = [Pair(name, source, source) for source, name in sources.items()]
    else:
        raise InputError(f"there is no form called {quote(form)}; choose from {listing(FORMS)}")
    return replace(suite, name=f"{suite.name} {form}", pairs=tuple(pairs))
