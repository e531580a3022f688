"""Time and memory at ten times the rows, the columns and the stored runs."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.bench import Bench, paper_run, save, synthetic
from hbfs import load_dataset, load_results, run_study
from hbfs.search.registry import find_algorithm
from hbfs.spec.settings import Settings

# Larger cases leave the caches, and containers grow in steps.
TIME_SLACK, MEMORY_SLACK = 1.5, 1.1


def growth(bench: Bench) -> None:
    unit = 10 if bench.quick else 100
    with TemporaryDirectory() as scratch:
        read, store = partial(_reading, Path(scratch)), partial(_stored, Path(scratch))
        # What to time at a size, the smaller size, and how the work itself grows.
        cases: dict[str, tuple[Callable[[int], Callable[[], Any]], int, int]] = {
            "A run: rows": (lambda rows: _run(rows, 20), 15 * unit, 100),
            "A run: columns": (lambda columns: _run(300, columns), 3 * unit, 10),
            "Reading a CSV file: rows": (lambda rows: read(rows, 20), 100 * unit, 10),
            "Reading a CSV file: columns": (lambda columns: read(200, columns), 3 * unit, 10),
            "`load_results`: runs": (
                lambda n: partial(load_results, store(n)["out"]),
                4 * unit,
                10,
            ),
            "Resuming a study: runs": (lambda n: partial(run_study, **store(n)), 4 * unit, 10),
        }
        rows = []
        for name, (prepare, size, needed) in cases.items():
            small, large = (_measure(bench, prepare(n)) for n in (size, 10 * size))
            times, memory = ([a, b, b / a] for a, b in zip(small, large, strict=True))
            rows.append([f"{name}, {size:,} to {10 * size:,}", *times, needed, *memory])
    bench.table(
        "Ten times the size",
        "A run is HBCSSDBO for 120 evaluations; its work is training rows × test rows × columns. "
        "Memory is the peak that `tracemalloc` sees: Python's, NumPy's and the kernel's, but not "
        "the CSV parser's own buffers.",
        ["Case", "s", "s at 10×", "× time", "× work", "MB", "MB at 10×", "× memory"],
        rows,
    )
    slowest = max(rows, key=lambda row: row[3] / row[4])
    largest = max(rows, key=lambda row: row[-1])
    bench.at_most(f"Time over work, worst ({slowest[0]})", slowest[3] / slowest[4], TIME_SLACK)
    bench.at_most(f"Memory, worst ({largest[0]})", largest[-1], round(10 * MEMORY_SLACK))


def _measure(bench: Bench, work: Callable[[], Any]) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    seconds = bench.seconds(work, 0.3)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def _run(rows: int, columns: int) -> Callable[[], Any]:
    optimizer, settings = find_algorithm("hbcssdbo").build(), Settings(max_evaluations=120)
    dataset = synthetic(rows, columns)
    return partial(paper_run, optimizer, dataset, settings, 0)


def _reading(folder: Path, rows: int, columns: int) -> Callable[[], Any]:
    return partial(load_dataset, save(synthetic(rows, columns), folder / f"{rows}-{columns}.csv"))


def _stored(folder: Path, runs: int) -> dict[str, Any]:
    """The options of a study of that many short runs, which is complete on return."""
    grid = {"algorithms": "random", "datasets": "zoo", "protocols": "paper", "runs": runs}
    options = grid | {"iterations": 1, "jobs": 1, "out": folder / f"study{runs}"}
    run_study(**options)
    return options
