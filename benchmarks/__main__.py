"""Run every benchmark, or those that are named, each in a process of its own."""

import subprocess
import sys

NAMES = [
    "logistic",
    "ridge",
    "knn",
    "search",
    "enumeration",
    "configurations",
    "measures",
    "sampling",
    "loading",
    "command",
    "tables",
    "pages",
    "selection",
    "large",
    "previous",
    "costs",
    "accuracy",
    "fallback",
    "errors",
    "verdicts",
    "credible",
    "related",
    "wide",
    "targets",
    "sparse",
    "scale",
]

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
