"""The answers of this checkout beside those of release 2, which is taken from the git history.

Each real table is cut into four, as in ``accuracy``, and then taken whole. The generated tables are
those of ``errors`` and the planted ones of ``grading``. The checker reads this checkout's answer on
each whole real table, and on those of ``errors``.
"""

import io
import pickle
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import warnings
from itertools import product, starmap
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks import accuracy, errors, generated, grading, real
from lonscope import LONSelector

RELEASE_2 = "b9e8af8"
CHECKOUT = Path(__file__).parents[1]
TABLES = {"development": real.DEVELOPMENT, "unseen": real.UNSEEN}
SEEDS = range(grading.FIRST_SEED, grading.FIRST_SEED + 20)


def on_real(table):
    rows = []
    for train, test in accuracy.quarters(table):
        selector = LONSelector("additive", task=accuracy.task_of(train[1]))
        if not rows:  # Compiles the kernels, or loads them.
            selector.fit(train[0].iloc[:, :2], train[1])
        start = time.process_time()
        chosen = selector.fit(*train).verdicts_.verdict[selector.support_]
        seconds, score = time.process_time() - start, accuracy.reached(selector, train, test)
        rows.append(
            {"score": score, "columns": len(chosen), "share": selector.support_.mean()}
            | {"undecided": (chosen == "undecided").mean()}
            | {"bias": selector.expected_score_ - score, "seconds": seconds}
        )
    return {"table": table[1], **pd.DataFrame(rows).mean()}


def on_whole(table):
    X, y = real.load(*table)
    start = time.process_time()
    selector = LONSelector("additive", task=accuracy.task_of(y)).fit(X, y)
    chosen, seconds = selector.verdicts_.verdict[selector.support_], time.process_time() - start
    found = {"recommended": len(chosen), "undecided": (chosen == "undecided").sum()}
    return found | {"seconds": seconds, "seconds on Ames": seconds * (table[1] == "ames")}


def on_planted(kind, seed):
    X, y, causes = grading.table("planted", kind, seed)
    selector = LONSelector("additive").fit(X, y)
    verdicts = selector.verdicts_.verdict.to_dict()
    return grading.grade(causes, set(selector.subsets_.features[0]), verdicts)


def checked(X, y, task=None):
    from benchmarks import answers  # which release 2 cannot import

    return answers.violations(*answers.selected(X, y, task=task, jobs=1))


def every_table():
    for table in real.DEVELOPMENT + real.UNSEEN:
        X, y = real.load(*table)
        yield X, y, accuracy.task_of(y)
    for table in starmap(generated.generated, product(generated.KINDS, SEEDS)):
        yield table.X, table.y


def each(function, calls):
    def quietly(*call):
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            return function(*call)

    return Parallel(2)(delayed(quietly)(*call) for call in calls)


def measurements():
    """By the lonscope that is in the working directory."""
    found = {name: each(on_real, zip(tables)) for name, tables in TABLES.items()}
    found["whole"] = each(on_whole, zip(real.DEVELOPMENT + real.UNSEEN))
    found["planted"] = each(on_planted, product(grading.FAMILIES["planted"][0], SEEDS))
    found["hard"] = each(errors.counts, product(generated.KINDS, SEEDS))
    return {name: pd.DataFrame(rows) for name, rows in found.items()}


def measured_in(folder):
    with tempfile.NamedTemporaryFile() as file:
        command = [sys.executable, "-m", "benchmarks.previous", file.name]
        subprocess.run(command, cwd=folder, check=True)
        return pickle.load(file)


def main():
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE_2, "lonscope"], cwd=CHECKOUT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        shutil.copytree(CHECKOUT / "benchmarks", Path(folder, "benchmarks"))
        found = {"now": measured_in(CHECKOUT), "release 2": measured_in(folder)}
    for name in TABLES:
        tables = {release: parts[name].set_index("table") for release, parts in found.items()}
        both = pd.concat(tables, axis="columns").swaplevel(axis="columns").sort_index(axis=1)
        both.loc["mean"] = both.mean()
        print(f"{name}\n{both.round(4).to_string()}\n")
    for name in ("whole", "planted", "hard"):
        sums = {release: parts[name].sum(numeric_only=True) for release, parts in found.items()}
        print(f"{name}\n{pd.DataFrame(sums).to_string()}\n", flush=True)
    faults = each(checked, every_table())
    print(f"The checker faults {sum(map(bool, faults))} of {len(faults)} answers.")
    print(*(fault for answer in faults for fault in answer), sep="\n")


if __name__ == "__main__":
    if sys.argv[1:]:
        Path(sys.argv[1]).write_bytes(pickle.dumps(measurements()))
    else:
        main()
