"""Text that identifies an estimator, scorer or function alike in every process."""

import dis
import functools
import hashlib
import inspect
import re
from collections.abc import Iterator, Mapping
from numbers import Number
from types import CodeType, FunctionType, MethodType
from typing import Any

import joblib
import numpy as np
import pandas as pd

_TABLES = np.ndarray | pd.DataFrame | pd.Series
#: What a function may read that counts as part of it. Lists and dicts are often logs or caches.
_DATA = _TABLES | Number | str | tuple | frozenset | FunctionType


def identify(value: Any, within: tuple[int, ...] = ()) -> str:
    """Like ``repr``, but never abridged, free of addresses, and changing with a function's code.

    ``within`` holds the objects that are being identified already, to end a cycle.
    """
    if id(value) in within:
        return "…"
    part = functools.partial(identify, within=(*within, id(value)))

    def call(name: str, arguments: Mapping[str, Any]) -> str:
        return f"{name}({', '.join(f'{key}={part(item)}' for key, item in arguments.items())})"

    def tagged(name: str, *contents: Any) -> str:
        return f"{name}#{hashlib.sha256(part(contents).encode()).hexdigest()[:8]}"

    match value:
        case np.generic():
            return repr(value.item())
        case np.ndarray() | pd.DataFrame() | pd.Series():
            cells = np.ascontiguousarray(value)
            return tagged("array", cells.tolist() if cells.dtype == object else joblib.hash(cells))
        case list() | tuple():
            return f"[{', '.join(map(part, value))}]"
        case set() | frozenset():
            return f"{{{', '.join(sorted(map(part, value)))}}}"
        case Mapping():
            return f"{{{', '.join(sorted(f'{part(k)}: {part(v)}' for k, v in value.items()))}}}"
        case CodeType():
            return part([value.co_code, value.co_consts, value.co_names])
        case FunctionType() if _is_library(value):
            return value.__name__
        case FunctionType():
            defaults = value.__defaults__, value.__kwdefaults__
            return tagged(value.__name__, value.__code__, defaults, _data_read_by(value))
        case MethodType():
            name = f"{type(value.__self__).__name__}.{value.__name__}"
            return tagged(name, value.__func__, _data_held_by(value.__self__))
        case functools.partial():
            return tagged(part(value.func), value.args, value.keywords)
        case type():
            return value.__name__
    if hasattr(value, "get_params"):
        return call(type(value).__name__, value.get_params(deep=False))
    if hasattr(value, "__wrapped__"):
        return part(value.__wrapped__)
    has_repr = type(value).__repr__ is not object.__repr__
    text = re.sub(r" at 0x[0-9A-Fa-f]+", "", repr(value)) if has_repr else type(value).__name__
    if not callable(value):
        return text
    return tagged(text, type(value).__call__, _data_held_by(value))


def _is_library(function: FunctionType) -> bool:
    """Whether its name is enough, so that a new release of a library does not end a study."""
    return str(function.__module__).partition(".")[0] in ("sklearn", "numpy", "scipy", "pandas")


def _data_read_by(function: FunctionType) -> dict[str, Any]:
    """The data and the same module's functions that it reads from outside and never assigns."""
    steps = list(_instructions(function.__code__))
    read = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF")}
    assigned = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    outside = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    return {
        name: value
        for name in read - assigned
        if isinstance(value := outside.get(name), _DATA)
        and (not isinstance(value, FunctionType) or value.__module__ == function.__module__)
    }


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _data_held_by(instance: Any) -> dict[str, Any]:
    """An object's arrays and functions. Its numbers are left out, as they may count the calls."""
    held = getattr(instance, "__dict__", {})
    return {
        name: value for name, value in held.items() if isinstance(value, _TABLES | FunctionType)
    }
