"""Where the time of `lonscope run wdbc` goes, with a warm server and compiled kernels."""

import contextlib
import io
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from typing import Any

from benchmarks.scratch import scratch_server

#: Each stage is the time inside these functions.
STAGES = {
    "Reading the table and building the model": ["workflow.problem.Problem.of_table"],
    "Searching, and writing the batches": ["workflow.run._search"],
    "Plateaus, funnels, metrics and GDS": [
        "workflow.analyse.Structure.__init__",
        "workflow.analyse.Structure.compute",
    ],
    "Clusters, SHAP, tau and pre-filtering": ["workflow.analyse.analysis.explore"],
    "Verdicts": ["workflow.analyse.analysis.judge"],
    "Writing the findings": ["workflow.analyse.loader.write_findings"],
    "Drawing the report": ["study.report.write"],
}


def time_stages(name: str) -> None:
    """Run the command in this process, which must be a fresh one so that imports count."""
    start = time.perf_counter()
    from pkgutil import resolve_name

    from lonscope.cli import main

    spent: dict[str, float] = defaultdict(float)

    def watch(stage: str, path: str) -> None:
        owner, _, attribute = f"lonscope.{path}".rpartition(".")
        original = getattr(resolve_name(owner), attribute)

        def timed(*arguments: Any, **keywords: Any) -> Any:
            began = time.perf_counter()
            result = original(*arguments, **keywords)
            spent[stage] += time.perf_counter() - began
            return result

        setattr(resolve_name(owner), attribute, timed)

    for stage, paths in STAGES.items():
        for path in paths:
            watch(stage, path)
    with tempfile.TemporaryDirectory() as out, contextlib.redirect_stdout(io.StringIO()):
        main(["run", "wdbc", "--name", name, "--out", out])
    whole = time.perf_counter() - start
    rest = {"Imports, connecting and the rest": whole - sum(spent.values()), "All": whole}
    for stage, seconds in {**spent, **rest}.items():
        print(f"| {stage} | {seconds:.1f} s | {seconds / whole:.0%} |")


def main() -> None:
    with scratch_server():
        for name in ("warm-up", "timed"):
            command = [sys.executable, "-m", "benchmarks.command", name]
            printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    print(printed, end="")


if __name__ == "__main__":
    time_stages(sys.argv[1]) if sys.argv[1:] else main()
