"""The whole ``select`` command on tall Parquet files, beside its limit and a plain baseline.

The baseline reads the file and forms XᵀX, a part at a time: the least that one linear fit takes.
The files are generated, and the largest needs 13 GB of disk with its scratch copy.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchmarks.limit import limit
from benchmarks.timing import cpu_seconds

PART = 100_000


def classes(X, random):
    """Ten causes: lines, curves and a pair. Three of them have a stand-in."""
    X[11], X[12] = X[0] + X[11] / 20, (X[1] + X[2]) / 1.4 + X[12] / 20
    curved = np.sin(2 * X[3]) + (X[4] ** 2 - 1) / 2 + X[5] * X[6]
    return X[0] + X[1] - X[2] + curved + (X[7] + X[8] - X[9]) / 2 > random.logistic(size=PART)


def flagged(X, random):
    """x3 is set in one row of 20,000, and carries a tenth of the signal."""
    X[3] = 0
    X[3, random.choice(PART, 5, replace=False)] = 1
    return X[:3].sum(axis=0) + X[3] * (20_000 / 3) ** 0.5 + random.normal(size=PART)


#: Rows, columns, the target, and the values of ``--jobs``.
TABLES = {
    "cores": (500_000, 200, classes, [1, 2]),
    "tall": (2_000_000, 200, classes, [2]),
    "flag": (2_000_000, 20, flagged, [2]),
    "broad": (1_000_000, 1000, classes, [2]),
}


def write(folder, rows, columns, target):
    random = np.random.default_rng(0)
    for number in range(rows // PART):
        X = random.standard_normal((columns, PART), np.float32)
        part = {"y": target(X, random)} | {f"x{j}": cells for j, cells in enumerate(X)}
        parquet.write_table(pa.table(part), folder / f"{number}.parquet", use_dictionary=False)


def baseline(folder):
    for file in folder.iterdir():
        X = np.array(parquet.read_table(file, use_threads=False).columns[1:], float)
        _ = X @ X.T


def command(*arguments):
    """Its wall seconds, its CPU seconds, its limit and its peak in GB, and its first line."""
    with tempfile.TemporaryDirectory() as out:
        call = [sys.executable, "-m", "benchmarks.large", "select", *arguments, "--out", out]
        start = time.perf_counter()
        with subprocess.Popen(call, stdout=subprocess.PIPE, text=True) as job:
            first, *_, last = job.stdout.readlines()
            usage = os.wait4(job.pid, 0)[2]
    wall = time.perf_counter() - start
    return wall, usage.ru_utime + usage.ru_stime, *json.loads(last), first.strip()


def main():
    command("wdbc", "--no-store")  # compiles the kernels
    for name in sys.argv[1:] or TABLES:
        rows, columns, target, cores = TABLES[name]
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder), rows, columns, target)
            plain = cpu_seconds(lambda: baseline(Path(folder)), repeats=1)
            for jobs in cores:
                flags = "--target", "y", "--no-store", "--jobs", str(jobs)
                wall, cpu, least, peak, answer = command(folder, *flags)
                print(
                    f"| {rows:,} by {columns:,}, {jobs} jobs | {wall:.0f} s by the clock "
                    f"| {cpu:.0f} s of CPU | limit {least:.0f} s "
                    f"| baseline {plain:.1f} s | {peak:.2f} GB | {answer}",
                    flush=True,
                )


if __name__ == "__main__":
    if sys.argv[1:2] == ["select"]:
        from lonscope import cli

        with limit() as seconds:
            cli.main(sys.argv[1:])
        # A child's ru_maxrss starts from its parent's.
        peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
        print([sum(seconds), int(peak) * 1024 / 1e9])
    else:
        main()
