"""`knn_error` against scikit-learn, SciPy, faiss and a NumPy matrix product."""

from collections.abc import Callable, Iterable
from functools import partial
from statistics import geometric_mean
from typing import Any

import numpy as np

from benchmarks.bench import Bench, synthetic
from benchmarks.peers import Task, methods, trees
from hbfs import knn_error
from hbfs.arrays import Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.knn.simd import LANES

MOST_MASKS = 120
ROUND = 0.04  # seconds; a slow case gets fewer masks
PEERS = ["scikit-learn", "SciPy", "faiss", "NumPy"]
METHOD = (
    f"Microseconds for a random half of the columns, 80% of the rows training. hbfs takes up to "
    f"{MOST_MASKS} masks in one call of `knn_error`, its set-up included; a peer takes the first "
    "of them one by one. scikit-learn is the faster of brute force and a k-d tree, with its input "
    "checks off; SciPy is the faster of two k-d trees; "
    "faiss is the faster of its direct and matrix-product searches; faiss and NumPy "
    "get float32."
)
# Rows, columns, and levels (0 is continuous).
SHAPES = {
    "small": [(150, 8, 0), (150, 24, 3)],
    "narrow": [(2500, 2, 0), (4500, 2, 0), (6000, 4, 0)],
    "tall": [(8000, 6, 0), (8000, 20, 0), (8000, 20, 5), (4000, 60, 2)],
    "square": [(2000, 128, 0), (2000, 128, 4), (2000, 256, 0)],
    "wide": [(100, 4000, 0), (500, 2000, 2), (1500, 1000, 0)],
}
TALL = [(30_000, 16), (100_000, 4), (100_000, 12), (1_000_000, 3), (1_000_000, 6)]
FOLDED = ["Zoo", "SonarEW", "BreastEW", "Exactly", "KrvskpEW", "WaveformEW", "2000×20", "10000×10"]


def kernel(bench: Bench) -> None:
    times = {dataset.name: _race(bench, dataset, 5) for dataset in bench.datasets()}
    ratios = {name: row[1] / row[0] for name, row in times.items()}
    rows = {name: [*row, ratios[name], min(row[1:]) / row[0]] for name, row in times.items()}
    header = ["Dataset", "hbfs", *PEERS, "× scikit-learn", "× fastest peer"]
    bench.table("The kernel on the bundled sets, k = 5", METHOD, header, with_mean(rows))
    fast, waveform = (200, 20) if LANES == 16 else (100, 6)
    bench.at_least("Against scikit-learn, geometric mean", geometric_mean(ratios.values()), fast)
    at_least_each(bench, "Against scikit-learn", ratios, waveform / 2)
    for name, target in {"WaveformEW": waveform, "KrvskpEW": fast / 5}.items():
        if name in ratios:
            bench.at_least(f"Against scikit-learn on {name}", ratios[name], target)
    at_least_each(bench, "Against the fastest peer", {n: row[-1] for n, row in rows.items()}, 3)


def shapes(bench: Bench) -> None:
    rows = {}
    cases = [(kind, shape) for kind in SHAPES for shape in SHAPES[kind]]
    for kind, shape in [cases[0], cases[-3]] if bench.quick else cases:
        dataset = synthetic(*shape)
        for k in (1, 5, 15, 50):
            name, times = f"{kind}, {dataset.name}, k = {k}", _race(bench, dataset, k)
            ratio = min(times[1:]) / times[0]
            rows[name] = [*times, ratio]
    header = ["Shape", "hbfs", *PEERS, "× fastest peer"]
    bench.table("The kernel on other shapes", METHOD, header, with_mean(rows))
    at_least_each(bench, "Against the fastest peer", {n: row[-1] for n, row in rows.items()}, 1)


def tall(bench: Bench) -> None:
    rows = {}
    for shape in [(6000, 4)] if bench.quick else TALL:
        dataset = synthetic(*shape)
        task, masks = Task.of(dataset), half_masks(shape[1], 1)
        for k in (1, 5, 50) if shape[0] < 10**6 else (1, 5):
            times = [bench.seconds(partial(knn_error, *task, masks, k))]
            for ways in trees(task, k).values():
                times.append(min(bench.seconds(partial(way, masks[0]), 0, 1) for way in ways))
            ratio = min(times[1:]) / times[0]
            rows[f"{dataset.name}, k = {k}"] = [*(1e3 * seconds for seconds in times), ratio]
    bench.table(
        "The kernel on tall tables",
        "Milliseconds for one subset of half the columns, set-up included, against k-d trees.",
        ["Shape", "hbfs", "scikit-learn", "SciPy", "× faster tree"],
        with_mean(rows),
    )
    at_least_each(bench, "Against the faster tree", {n: row[-1] for n, row in rows.items()}, 1)


def folds(bench: Bench) -> None:
    timed = bench.in_checkouts("folds_run.py", *FOLDED[:1] if bench.quick else FOLDED)
    header, rows = ["Dataset", "Five folds", "Leave one out"], {}
    for name, ours in timed[0].items():
        rows[name] = [1e6 * seconds for seconds in ours["seconds"]]
        for older in timed[1:]:
            if older[name]["errors"] != ours["errors"]:
                raise RuntimeError(f"The checkouts' five-fold errors differ on {name}.")
            rows[name] += np.divide(older[name]["seconds"], ours["seconds"]).tolist()
    bench.table(
        "Cross-validated fitness",
        "Microseconds for a random half of the columns, min-max scaled, k = 5. `--older` adds the "
        "gain on another checkout. One that cannot leave a row out does the same work instead: "
        "six neighbours of every row among all rows.",
        header + [f"× older, {title.lower()}" for title in header[1:] if bench.older],
        with_mean(rows),
    )
    for place, title in enumerate(header[1:] if bench.older else [], 2):
        gain = geometric_mean(row[place] for row in rows.values())
        bench.at_least(f"{title} against the older checkout, geometric mean", gain, 1.5)


def half_masks(features: int, count: int) -> Masks:
    row = np.arange(features) < features // 2
    return np.random.default_rng(0).permuted(np.tile(row, (count, 1)), axis=1)


def with_mean(rows: dict[str, list[float]]) -> list[list[Any]]:
    means = map(geometric_mean, zip(*rows.values(), strict=True))
    return [*([name, *row] for name, row in rows.items()), ["Geometric mean", *means]]


def at_least_each(bench: Bench, what: str, ratios: dict[str, float], target: float) -> None:
    worst = min(ratios, key=ratios.__getitem__)
    below = sum(ratio < target for ratio in ratios.values())
    bench.at_least(
        f"{what}, {below} of {len(ratios)} short; worst ({worst})", ratios[worst], target
    )


def _race(bench: Bench, dataset: Dataset, k: int) -> list[float]:
    task, masks = Task.of(dataset), half_masks(dataset.X.shape[1], MOST_MASKS)
    ours = partial(knn_error, *task, k=k)
    # A call of fewer masks than a population would time little but the set-up.
    times = [_per_mask(bench, ours, masks, fewest=30)]
    for ways in methods(task, k).values():
        times.append(min(_per_mask(bench, partial(one_by_one, way), masks) for way in ways))
    return [1e6 * seconds for seconds in times]


def one_by_one(error: Callable[[Masks], float], masks: Iterable[Masks]) -> list[float]:
    return [error(mask) for mask in masks]


def _per_mask(bench: Bench, score: Callable[[Masks], Any], masks: Masks, fewest: int = 1) -> float:
    one = bench.seconds(partial(score, masks[:1]), allowance=0)
    count = int(np.clip(ROUND / one, fewest, len(masks)))
    return one if count == 1 else bench.seconds(partial(score, masks[:count]), 3 * ROUND) / count
