"""How every kernel is compiled and cached."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit

_SOURCES = sorted(Path(__file__).parent.rglob("*.py"))
_DIGEST = hashlib.sha256(b"\0".join(file.read_bytes() for file in _SOURCES)).hexdigest()[:12]


def _compiler(is_cached: bool = False, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    options["no_cfunc_wrapper"] = True

    def decorate(function: Callable[..., Any]) -> Any:
        # A kernel has the functions and constants of other files compiled into it, but numba
        # watches only the kernel's own file. It names its cache files after the function, so
        # this name makes a change anywhere in this package a miss.
        function.__qualname__ += f"_{_DIGEST}"
        compiled = njit(nogil=True, error_model="numpy", **options)(function)
        # It fails where no folder can be written, or under NUMBA_DISABLE_JIT.
        with suppress(RuntimeError, AttributeError):
            if is_cached:
                compiled.enable_caching()
        return compiled

    return decorate


#: Releases the GIL, and divides by zero as NumPy does.
kernel = _compiler(is_cached=True)
#: Only other kernels may call it: it is cached as part of them, and compiles sooner.
inner = _compiler(no_cpython_wrapper=True)
inlined = _compiler(inline="always")
#: May reorder sums so that they vectorise. The order is fixed at compilation, so equal input gives
#: equal output. It is ``inner`` too.
vectorised = _compiler(fastmath={"reassoc", "contract", "nsz"}, no_cpython_wrapper=True)
