"""What a user waits for: start-up, the commands, the selector and the full grid."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.bench import Bench, hbfs, save, synthetic
from benchmarks.kernels import with_mean
from hbfs import load_dataset

ZOO_EXAMPLE = ["run", "--algo", "hbcssdbo", "--dataset", "zoo"]
WINE_EXAMPLE = ["select", "wine"]


def startup(bench: Bench) -> None:
    with TemporaryDirectory() as scratch:
        folders = _new_folders(scratch)

        def zoo() -> None:
            hbfs(*ZOO_EXAMPLE, "--out", next(folders), NUMBA_CACHE_DIR=f"{scratch}/cache")

        wine = partial(hbfs, *WINE_EXAMPLE, NUMBA_CACHE_DIR=f"{scratch}/another cache")
        first_zoo, first_wine = (bench.seconds(each, 0, at_least=1) for each in (zoo, wine))
        cases = {
            "`hbfs --help`": (bench.seconds(partial(hbfs, "--help"), 1), 0.2),
            "The Zoo example, once compiled": (bench.seconds(zoo, 3), 2),
            "The Zoo example, compiling": (first_zoo, 15),
            "The Wine example, once compiled": (bench.seconds(wine, 3), 3),
            "The Wine example, compiling": (first_wine, 15),
        }
    bench.table(
        "Start-up",
        f"Each in a new process. The Zoo example is `hbfs {' '.join(ZOO_EXAMPLE)}` into an empty "
        f"folder, on every core. The Wine example is `hbfs {' '.join(WINE_EXAMPLE)}`. "
        "Each compiles into an empty cache of its own.",
        ["Command", "Seconds"],
        [[name, seconds] for name, (seconds, _) in cases.items()],
    )
    for name, (seconds, target) in cases.items():
        bench.at_most(name, seconds, target, " s")


def commands(bench: Bench) -> None:
    from hbfs import run_study

    tables = [synthetic(200, 10)]
    if not bench.quick:
        tables += [synthetic(1000, 20, levels=4), synthetic(20_000, 12), synthetic(100, 2000)]
    algorithms = "hbcssdbo,bdbo,bssa,bgwopso,bgsa,bdto-gw"
    datasets = ["zoo"] if bench.quick else ["zoo", "wine", "heart", "vote", "sonar", "breast"]
    grid = {"algorithms": algorithms, "datasets": datasets, "protocols": "heldout", "runs": 10}
    size = f"{6 * len(datasets) * 10} runs"
    with TemporaryDirectory() as scratch:
        study, report = Path(scratch, "study"), Path(scratch, "report")
        run_study(**grid | {"runs": 1}, out=next(_new_folders(scratch)), jobs=1)  # compiles
        cases: dict[str, Callable[[], Any]] = {
            f"`run_study`, {size}": partial(run_study, **grid, out=study, jobs=1),
            "The same again, all reused": partial(run_study, **grid, out=study, jobs=1),
        }
        for formats in ("md", "md,latex,csv,html"):
            arguments = "report", study, "--format", formats, "--out", report
            cases[f"`hbfs report --format {formats}`, {size}"] = partial(hbfs, *arguments)
        for number, table in enumerate(tables):
            path = save(table, Path(scratch, f"table{number}.csv"))
            for command in ("inspect", "select"):
                cases[f"`hbfs {command}`, {table.name}"] = partial(hbfs, command, path, "--json")
        rows = [[name, bench.seconds(work, 0, at_least=1)] for name, work in cases.items()]
    method = "Each is timed once, with its defaults; `hbfs select` may use every core."
    bench.table("Commands", method, ["Command", "Seconds"], rows)


def selector(bench: Bench) -> None:
    from sklearn.feature_selection import SequentialFeatureSelector
    from sklearn.model_selection import train_test_split
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.preprocessing import MinMaxScaler

    from hbfs import SwarmSelector

    names = ["WineEW"] if bench.quick else ["WineEW", "M-of-n", "BreastEW", "SonarEW", "KrvskpEW"]
    knn = KNeighborsClassifier(5)
    selectors = SwarmSelector(random_state=0), SequentialFeatureSelector(knn, tol=1e-9)
    rows = {}
    for dataset in map(load_dataset, names):
        X, X_new, y, y_new = train_test_split(
            dataset.X, dataset.y, test_size=0.2, stratify=dataset.y, random_state=0
        )
        scaler = MinMaxScaler().fit(X)
        X, X_new = scaler.transform(X), scaler.transform(X_new)
        times = [bench.seconds(partial(s.fit, X, y), 0, 1 if rows else 2) for s in selectors]
        masks = [fitted.get_support() for fitted in selectors]
        scores = [100 * knn.fit(X[:, mask], y).score(X_new[:, mask], y_new) for mask in masks]
        sizes = [int(np.sum(mask)) for mask in masks]
        rows[dataset.name] = [*times, times[1] / times[0], *sizes, *scores]
    bench.table(
        "`SwarmSelector` against scikit-learn's `SequentialFeatureSelector`",
        "Both select for 5-NN by five-fold cross-validation on 80% of the rows, min-max scaled. "
        "The sequential selector adds features until none helps. "
        "Accuracy is on the other 20%, of one split.",
        [
            *("Dataset", "hbfs, s", "Sequential, s", "× sequential"),
            *("hbfs, size", "Sequential, size", "hbfs, %", "Sequential, %"),
        ],
        with_mean(rows),
    )


def grid(bench: Bench) -> None:
    command = ["run", "--config", "liu2024", *(["--dataset", "zoo"] if bench.quick else [])]
    with TemporaryDirectory() as scratch:
        folders = _new_folders(scratch)

        def seconds(jobs: int, **checkout: str) -> float:
            """After a short run of every cell, which compiles all that the grid needs."""
            short = ["--runs", 1, "--iterations", 2, "--jobs", 1]
            hbfs(*command, *short, "--out", next(folders), **checkout)
            grid = partial(hbfs, *command, "--jobs", jobs, "--out", next(folders), **checkout)
            return bench.seconds(grid, 0, 1)

        one, two = seconds(1), seconds(2)
        rows = [["1", one], ["2", two]]
        if bench.older:
            older = seconds(2, PYTHONPATH=str(bench.older))
            rows.append(["2, the older checkout", older])
    method = f"`hbfs {' '.join(command)}` into an empty folder, start-up included."
    bench.table("The liu2024 grid", method, ["Processes", "Seconds"], rows)
    bench.at_least("Two cores against one", one / two, 1.8)
    bench.at_most("The grid on two cores", two, 60, " s")
    if bench.older:
        bench.at_least("The grid on two cores against the older checkout", older / two, 2)


def _new_folders(parent: str) -> Iterator[Path]:
    return (Path(parent, str(number)) for number in count())
