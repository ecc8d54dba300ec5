"""How long a user waits for the answer, and for the whole command."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial

from benchmarks.scratch import scratch_server
from benchmarks.timing import compare, seconds
from lonscope.database.server import Server


def waits(verb: str, name: str, *flags: str, **variables: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "lonscope", verb, "wdbc", "--name", name, "--out", out]
        environment = os.environ | variables | {"PYTHONUNBUFFERED": "1"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        start = time.perf_counter()
        with subprocess.Popen([*command, *flags], env=environment, **pipes) as job:
            times = [time.perf_counter() for line in job.stdout if line.startswith(b"Recommended")]
    if job.returncode:
        sys.exit(f"{' '.join(command)} failed.")
    return times[0] - start, time.perf_counter() - start


def without_a_server() -> None:
    """The first run compiles the kernels."""
    with tempfile.TemporaryDirectory() as cache:
        first, *later = (
            waits("select", "s", "--no-store", NUMBA_CACHE_DIR=cache)[0] for _ in "123"
        )
    imports = [sys.executable, "-c", "import sklearn.linear_model, pandas"]
    compare(
        "`select wdbc --no-store`", min(later), "imports", seconds(partial(subprocess.run, imports))
    )
    compare("`select wdbc --no-store`", min(later), "its first run", first)


def main() -> None:
    without_a_server()
    with scratch_server():
        for verb in ("select", "run"):
            waits(verb, f"{verb} warm-up")
            for server in ("warm", "cold"):
                if server == "cold":
                    Server().stop()
                answer, whole = waits(verb, f"{verb} {server}")
                print(f"| `{verb} wdbc` | {server} | {answer:.0f} s | {whole:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
