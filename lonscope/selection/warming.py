"""On the first run after installing, a second process compiles the kernels that are needed last.

It leaves them in numba's cache, while this one imports, reads, and compiles those needed first.
"""

import subprocess
import sys
import threading
from pathlib import Path

from numba import boolean, float64, int64, uint8

from lonscope.selection import flips, trees

_F1, _F2, _I1, _I2 = float64[::1], float64[:, ::1], int64[::1], int64[:, ::1]
#: With the types of their arguments.
LATE = {
    flips.add_changes: (
        *(_F2, _I1, _F2, _I1, _I1, _I1, _I1, _F1, boolean[::1], _I1),
        *(_F2, _F2, _F1, _F2, _F1, _F2),
    ),
    trees._grow: (uint8[:, ::1], _I1, _F1, int64, float64[:, :, :, ::1], _I2, _F1),
    trees._descend: (uint8[:, ::1], _I1, int64, _I1, _I2, _I1),
}


def compile_ahead() -> None:
    """Start that process, unless the kernels are cached or cannot be."""
    kernel = flips.add_changes
    folder = getattr(getattr(kernel, "stats", None), "cache_path", None)
    if folder and not any(Path(folder).glob(f"*{kernel.py_func.__qualname__}*")):
        command = [sys.executable, "-P", "-m", __name__]
        quiet = {"capture_output": True, "stdin": subprocess.DEVNULL}
        threading.Thread(target=subprocess.run, args=(command,), kwargs=quiet, daemon=True).start()


if __name__ == "__main__":
    for function, types in LATE.items():
        function.compile(types)
