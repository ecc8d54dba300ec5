"""How long a user waits for the answer, and for the whole command, with compiled kernels."""

import os
import subprocess
import sys
import tempfile
import time

from benchmarks.scratch import scratch_server
from lonscope.database.server import Server


def waits(verb: str, name: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "lonscope", verb, "wdbc", "--name", name, "--out", out]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        start = time.perf_counter()
        with subprocess.Popen(command, env=os.environ | {"PYTHONUNBUFFERED": "1"}, **pipes) as job:
            times = [time.perf_counter() for line in job.stdout if line.startswith(b"Recommended")]
    if job.returncode:
        sys.exit(f"{' '.join(command)} failed.")
    return times[0] - start, time.perf_counter() - start


def main() -> None:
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
