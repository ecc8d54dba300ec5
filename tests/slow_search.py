"""A search with a slow objective that logs its calls, for tests that interrupt it.

Run as a script: the study's name, the sampler, and the log's path.
"""

import functools
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import lonscope

FOLDER = Path(__file__).parent
N = 8
HEIGHTS = np.random.default_rng(0).integers(0, 40, 2**N)
#: Not part of the objective's identity, so a quick run and a slow one are the same study.
pace = {"seconds": 0.0, "log": None}


def height(bits):
    number = bits @ 2 ** np.arange(N)
    time.sleep(pace["seconds"])
    if pace["log"]:
        with Path(pace["log"]).open("a") as log:
            log.write(f"{number}\n")
    return HEIGHTS[number]


def run(name, sampler, **keywords):
    features = [f"bit {i}" for i in range(N)]
    settings = {"runs": 12, "patience": 5, "jobs": 1} | keywords
    return lonscope.run(objective=height, features=features, name=name, sampler=sampler, **settings)


@functools.cache
def undisturbed(sampler):
    return run(f"undisturbed {sampler}", sampler).name


def start(name, sampler, log, calls):
    """Start the search in another process, and return once it has scored so many more subsets."""
    log.touch()
    wanted = len(log.read_text().split()) + calls
    child = subprocess.Popen(
        [sys.executable, __file__, name, sampler, log], stderr=subprocess.PIPE, text=True
    )
    while len(log.read_text().split()) < wanted:
        assert child.poll() is None, child.stderr.read()
        time.sleep(0.01)
    return child


if __name__ == "__main__":
    pace |= {"seconds": 0.03, "log": sys.argv[3]}
    try:
        run(*sys.argv[1:3])
    except lonscope.LonscopeError as error:
        sys.exit(str(error))
