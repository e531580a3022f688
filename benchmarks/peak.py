"""The kernel against the most arithmetic that the core can do."""

from functools import partial

import numpy as np
from numba import njit

from benchmarks.bench import Bench, synthetic
from benchmarks.kernels import half_masks
from benchmarks.peers import Task
from hbfs import knn_error
from hbfs.scoring.knn.simd import LANES, fma, load, store

CHAINS = 12  # enough to hide the latency of two units, few enough for AVX2's registers


@njit
def multiply_add(values, steps):
    """CHAINS independent vector multiply-adds a step, in registers. Changes `values`."""
    x, y = load(values, CHAINS * LANES), load(values, (CHAINS + 1) * LANES)
    a, b, c = load(values, 0), load(values, LANES), load(values, 2 * LANES)
    d, e, f = load(values, 3 * LANES), load(values, 4 * LANES), load(values, 5 * LANES)
    g, h, i = load(values, 6 * LANES), load(values, 7 * LANES), load(values, 8 * LANES)
    j, k, m = load(values, 9 * LANES), load(values, 10 * LANES), load(values, 11 * LANES)
    for _ in range(steps):
        a, b, c, d = fma(x, y, a), fma(x, y, b), fma(x, y, c), fma(x, y, d)
        e, f, g, h = fma(x, y, e), fma(x, y, f), fma(x, y, g), fma(x, y, h)
        i, j, k, m = fma(x, y, i), fma(x, y, j), fma(x, y, k), fma(x, y, m)
    for chain, total in enumerate((a, b, c, d, e, f, g, h, i, j, k, m)):
        store(values, chain * LANES, total)


def peak(bench: Bench) -> None:
    steps, values = 10**7, np.ones((CHAINS + 2) * LANES, np.float32)
    best = CHAINS * LANES * steps / bench.seconds(partial(multiply_add, values, steps), 1)
    rows = []
    for shape in [(500, 40)] if bench.quick else [(5000, 40), (20_000, 64), (10_000, 256)]:
        dataset = synthetic(*shape)
        task, masks = Task.of(dataset), half_masks(shape[1], 16)
        work = len(task.y_train) * len(task.y_test) * int(masks.sum())
        rate = work / bench.seconds(partial(knn_error, *task, masks), 1)
        rows.append([dataset.name, rate / 1e9, 100 * rate / best, 200 * rate / best])
    bench.table(
        "The kernel's share of the core's peak",
        f"The core does {best / 1e9:.0f} billion float32 multiply-adds a second when it does "
        "nothing else. A term of a distance is one subtraction and one multiply-add. The first "
        "share counts the multiply-add alone. The second counts both as one operation each, and "
        "can pass 100% on a core with separate adders. Half the columns, k = 5; finding the "
        "neighbours and voting are in the time but not in the count. The sieve skips most terms' "
        "float32 arithmetic, so either share can pass 100%.",
        ["Shape", "Billion terms a second", "% of peak, multiply-adds", "% with subtractions"],
        rows,
    )
