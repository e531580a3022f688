"""Times swarms on a wide table with whichever hbfs is on the path, and prints JSON.

`runs.wide` runs it as a script, for this checkout and an older one.
"""

import json
import sys
import time
from tempfile import TemporaryDirectory

import numpy as np

from hbfs import load_dataset, run_study

RUNS = 3


def measure(algorithm, table):
    times = []
    for _ in range(2):  # the first may compile
        with TemporaryDirectory() as out:
            started = time.perf_counter()
            runs = run_study(
                algorithms=algorithm, datasets=table, protocols="paper", runs=RUNS, jobs=1, out=out
            )
            times.append(time.perf_counter() - started)
    return {"seconds": min(times) / RUNS, "fitness": np.sort(runs["fitness"]).tolist()}


if __name__ == "__main__":
    wide = load_dataset(sys.argv[1])
    print(json.dumps({algorithm: measure(algorithm, wide) for algorithm in sys.argv[2:]}))
