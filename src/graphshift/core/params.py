"""Constructor parameters, checked against their annotations."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from graphshift.core.errors import InputError


@dataclass(frozen=True)
class Rule:
    wording: str
    holds: Callable[[Any], bool]


Count = Annotated[int, Rule("a whole number of at least 1", lambda value: value >= 1)]
Seed = Annotated[int, Rule("a whole number from 0 to 2**32 - 1", lambda value: 0 <= value < 2**32)]
Positive = Annotated[float, Rule("a number above 0", lambda value: value > 0)]
Weight = Annotated[float, Rule("a number of at least 0", lambda value: value >= 0)]
Damping = Annotated[float, Rule("a number of at least 1", lambda value: value >= 1)]
Rate = Annotated[float, Rule("a number from 0 to below 1", lambda value: 0 <= value < 1)]
Share = Annotated[float, Rule("a number from 0 to 1", lambda value: 0 <= value <= 1)]


def check_params(estimator: Any) -> None:
    """Raise an input error for the first parameter whose value its annotation does not allow."""
    hints = get_type_hints(inspect.unwrap(type(estimator).__init__), include_extras=True)
    for name, value in estimator.get_params(deep=False).items():
        if name in hints and not _allows(hints[name], value):
            raise InputError(f"{name} must be {_wording(hints[name])}, not {value!r}")


def _allows(hint: Any, value: Any) -> bool:
    origin, args = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return any(_allows(arg, value) for arg in args)
    if origin is Annotated:
        return _allows(args[0], value) and args[1].holds(value)
    if origin is Literal:
        return isinstance(value, str) and value in args
    if hint in (int, float):
        number = isinstance(value, Integral if hint is int else Real) and not isinstance(value, bool)
        return number and math.isfinite(value)
    return hint is Any or isinstance(value, origin or hint)


def _wording(hint: Any) -> str:
    origin, args = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return " or ".join(map(_wording, args))
    if origin is Annotated:
        return args[1].wording
    if origin is Literal:
        return " or ".join(map(repr, args))
    return {NoneType: "None", bool: "true or false"}.get(hint, f"a {(origin or hint).__name__}")
