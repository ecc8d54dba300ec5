"""Text that identifies an estimator, scorer or function alike in every process."""

import functools
import hashlib
import re
from collections.abc import Mapping
from types import CodeType, FunctionType, MethodType
from typing import Any

import joblib
import numpy as np
import pandas as pd


def identify(value: Any, within: tuple[int, ...] = ()) -> str:
    """Like ``repr``, but never abridged, free of addresses, and changing with a function's code.

    ``within`` holds the objects that are being identified already, to end a cycle.
    """
    if id(value) in within:
        return "…"
    part = functools.partial(identify, within=(*within, id(value)))

    def call(name: str, arguments: Mapping[str, Any]) -> str:
        return f"{name}({', '.join(f'{key}={part(item)}' for key, item in arguments.items())})"

    match value:
        case np.generic():
            return repr(value.item())
        case np.ndarray() | pd.DataFrame() | pd.Series():
            return f"array#{joblib.hash(np.ascontiguousarray(value))[:8]}"
        case list() | tuple():
            return f"[{', '.join(map(part, value))}]"
        case set() | frozenset():
            return f"{{{', '.join(sorted(map(part, value)))}}}"
        case Mapping():
            return f"{{{', '.join(sorted(f'{part(k)}: {part(v)}' for k, v in value.items()))}}}"
        case CodeType():
            return part([value.co_code, value.co_consts, value.co_names])
        case FunctionType():
            code = part([value.__code__, value.__defaults__, value.__kwdefaults__])
            return f"{value.__name__}#{hashlib.sha256(code.encode()).hexdigest()[:8]}"
        case MethodType():
            return f"{type(value.__self__).__name__}.{part(value.__func__)}"
        case functools.partial():
            return call(part(value.func), {"args": value.args, **value.keywords})
        case type():
            return value.__name__
    if hasattr(value, "get_params"):
        return call(type(value).__name__, value.get_params(deep=False))
    return re.sub(r" at 0x[0-9A-Fa-f]+", "", repr(value))
