"""Whole runs against other tools', and each swarm's own cost."""

import json
import os
import subprocess
import sys
import venv
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean, mean, median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.bench import Bench, paper_run, save, synthetic
from benchmarks.kernels import at_least_each, one_by_one, with_mean
from benchmarks.peers import SKLEARN_METHODS, Task, sklearn_error
from hbfs import load_dataset
from hbfs.arrays import Floats, Masks
from hbfs.data.dataset import Dataset
from hbfs.run.run import Result
from hbfs.run.splits import protocol_split
from hbfs.scoring.scorer import make_scorer
from hbfs.search.algorithm import BUILT_IN
from hbfs.search.driver import drive
from hbfs.search.moves.loops.stream import Stream
from hbfs.search.moves.swarm import Swarm
from hbfs.search.optimizer import Optimizer, Problem, Search
from hbfs.search.problem import make_problem
from hbfs.search.registry import find_algorithm
from hbfs.spec.protocol import PRESETS
from hbfs.spec.settings import Settings

SETTINGS = Settings()
PEER_ITERATIONS = 3
LOOP_SAMPLE = 40
WIDE_SWARMS = ["hbcssdbo", "bdbo", "bssa", "bdto-gw", "bgwo", "bgwopso", "bpso", "bga"]
MAFESE_NEEDS = ["mafese", "plotly<6", "kaleido==0.2.1"]


def runs(bench: Bench) -> None:
    optimizer, datasets = find_algorithm("hbcssdbo").build(), bench.datasets()
    times, methods, budget = {}, [], 0
    for dataset in datasets:
        calls = 1 if times else 2  # the very first call compiles and imports
        ours = bench.seconds(partial(_five_runs, optimizer, dataset), 0.3, calls) / 5
        distinct = mean(result.distinct for result in _five_runs(optimizer, dataset))
        task, (problem, batches) = Task.of(dataset), _record(optimizer, dataset)
        budget = problem.budget
        asked = np.concatenate([masks[masks.any(axis=1)] for masks, _ in batches])
        errors = {method: partial(sklearn_error, task, 5, method) for method in SKLEARN_METHODS}
        loops = {m: _seconds_each(bench, errors[m], asked, calls) for m in errors}
        methods.append(min(loops, key=loops.__getitem__))
        error, firsts = errors[methods[-1]], np.unique(asked, axis=0, return_index=True)[1]
        once = distinct * _seconds_each(bench, error, asked[np.sort(firsts)], calls)
        niapy = _niapy(bench, error, dataset.X.shape[1])
        times[dataset.name] = [ours, budget * min(loops.values()), once, budget * niapy]
    version, mafese = _mafese(bench.mafese, datasets, methods)
    for row, seconds in zip(times.values(), mafese, strict=True):
        ours, loop, once, niapy = row
        row += [budget * seconds, loop / ours, once / ours, min(niapy, budget * seconds) / ours]
    bench.table(
        "A whole run",
        f"Seconds for {budget:,} evaluations under the `paper` protocol. hbfs is the mean of five "
        "HBCSSDBO runs, with their splits and set-up, and scores a repeated subset once. The loop "
        f"calls scikit-learn for {LOOP_SAMPLE} subsets spread evenly over such a run, and pays for "
        "no optimizer; with a memo it scores only as many as hbfs does. "
        f"niapy and mafese {version} run particle swarms of {SETTINGS.agents} agents for "
        f"{PEER_ITERATIONS} iterations, with no memo. All get scikit-learn's faster search "
        "method, and their times are scaled to the full count.",
        [
            *("Dataset", "hbfs", "scikit-learn loop", "with a memo", "niapy", "mafese"),
            *("× loop", "× with a memo", "× faster tool"),
        ],
        with_mean(times),
    )
    tools = {name: row[-1] for name, row in times.items()}
    memo = geometric_mean(row[-2] for row in times.values())
    bench.at_least("Against the loop with a memo, geometric mean", memo, 100)
    bench.at_least("Against the faster tool, geometric mean", geometric_mean(tools.values()), 400)
    at_least_each(bench, "Against the faster tool", tools, 60)


def wide(bench: Bench) -> None:
    names = WIDE_SWARMS[:1] if bench.quick else WIDE_SWARMS
    dataset = synthetic(100, 100 if bench.quick else 10_000)
    with TemporaryDirectory() as folder:
        table = save(dataset, Path(folder, "wide.csv"))
        ours, *older = bench.in_checkouts("wide_run.py", table, *names)
    rows = {name: [ours[name]["seconds"]] for name in names}
    for other, name in product(older, names):
        if other[name]["fitness"] != ours[name]["fitness"]:
            raise RuntimeError(f"The checkouts' runs of {name} differ.")
        rows[name] += [other[name]["seconds"], other[name]["seconds"] / rows[name][0]]
    bench.table(
        f"A run on {dataset.name}",
        "Seconds a run in `run_study`, with default settings under the `paper` protocol. "
        "`--older` adds another checkout, which must find the same fitness.",
        ["Swarm", "Seconds", *(["Older", "× older"] if older else [])],
        with_mean(rows),
    )
    if older:
        bench.at_least("HBCSSDBO against the older checkout", rows["hbcssdbo"][-1], 3)
        gain = geometric_mean(row[-1] for row in rows.values())
        bench.at_least("The swarms against the older checkout, geometric mean", gain, 3)


def swarms(bench: Bench) -> None:
    built = {name: find_algorithm(name).build() for name in BUILT_IN}
    names = [n for n, o in built.items() if isinstance(o, Swarm) and not hasattr(o, "objectives")]
    datasets = [load_dataset(name) for name in ("Zoo", "SonarEW", "PenglungEW")]
    columns = [[_own_cost(bench, name, dataset) for name in names] for dataset in datasets]
    ratios = np.array([np.divide(column, median(column)) for column in columns]).max(axis=0)
    bench.table(
        "Each swarm's own cost",
        f"Milliseconds for a run of {SETTINGS.agents} agents and {SETTINGS.iterations} iterations, "
        "with the fitness replayed from a recording: neither the kernel nor the driver is in it.",
        ["Swarm", *(f"{d.X.shape[1]} features" for d in datasets), "× median, at worst"],
        [*zip(names, *columns, ratios, strict=True), ["Median", *map(median, columns), ""]],
    )
    bench.at_most(f"The dearest swarm ({names[ratios.argmax()]})", ratios.max(), 3)


def _five_runs(optimizer: Optimizer, dataset: Dataset) -> list[Result]:
    return [paper_run(optimizer, dataset, SETTINGS, run) for run in range(5)]


def _seconds_each(bench: Bench, error: Callable[[Masks], float], masks: Masks, calls: int) -> float:
    sample = masks[np.linspace(0, len(masks) - 1, LOOP_SAMPLE, dtype=int)]
    return bench.seconds(partial(one_by_one, error, sample), 0, calls) / LOOP_SAMPLE


def _record(optimizer: Optimizer, dataset: Dataset) -> tuple[Problem, list[tuple[Masks, Floats]]]:
    """Each batch that a real run yields, with the fitness that it gets back."""
    folds = protocol_split(dataset, PRESETS["paper"], np.random.default_rng(0)).inner
    problem, batches = make_problem(optimizer, dataset, folds, SETTINGS), []

    class Recorder(Optimizer):
        def search(self, problem: Problem, rng: np.random.Generator) -> Search:
            search = optimizer.search(problem, rng)
            masks = next(search)
            with suppress(StopIteration):
                while True:
                    fitness = yield masks
                    batches.append((masks.copy(), fitness.copy()))
                    masks = search.send(fitness)

    errors = make_scorer(dataset, folds, SETTINGS.for_dataset(dataset)).errors
    drive(Recorder(), problem, errors, np.random.default_rng(0))
    return problem, batches


def _own_cost(bench: Bench, name: str, dataset: Dataset) -> float:
    optimizer = find_algorithm(name).build()
    problem, batches = _record(optimizer, dataset)

    def replay() -> None:
        search = optimizer.search(problem, Stream(np.random.PCG64(0)))
        next(search)
        with suppress(StopIteration):
            for _, fitness in batches:
                search.send(fitness.copy())

    return 1e3 * bench.seconds(replay)


def _niapy(bench: Bench, error: Callable[[Masks], float], features: int) -> float:
    """Seconds per evaluation, with a feature selected where its position passes one half."""
    from niapy.algorithms.basic import ParticleSwarmOptimization
    from niapy.problems import Problem as NiaProblem
    from niapy.task import Task as NiaTask

    class Selection(NiaProblem):
        def _evaluate(self, x: Floats) -> float:
            mask = x > 0.5
            return 0.99 * error(mask) + 0.01 * mask.mean() if mask.any() else 1.0

    task = NiaTask(Selection(features, 0, 1), max_iters=PEER_ITERATIONS)
    swarm = ParticleSwarmOptimization(population_size=SETTINGS.agents, seed=0)
    return bench.seconds(partial(swarm.run, task), 0, 1) / task.evals


def _mafese(home: Path, datasets: list[Dataset], methods: list[str]) -> tuple[str, Any]:
    """Its version, and its seconds per evaluation on each dataset."""
    python = home / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not home.exists():
        venv.create(home, with_pip=True)
        (home / ".gitignore").write_text("*\n")
    if not any(home.glob("[Ll]ib/**/site-packages/mafese")):
        print(f"Installing mafese in {home}", file=sys.stderr)
        subprocess.run([python, "-m", "pip", "install", *MAFESE_NEEDS], check=True, stdout=2)
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{dataset.name}.npz") for dataset in datasets]
        for path, dataset, method in zip(paths, datasets, methods, strict=True):
            np.savez(path, X=dataset.X, y=dataset.targets.astype(int), algorithm=method)
        script = Path(__file__).with_name("mafese_run.py")
        command = [python, "-P", script, str(SETTINGS.agents), str(PEER_ITERATIONS), *paths]
        result = json.loads(subprocess.check_output(command).splitlines()[-1])
    return result["version"], result["seconds"]
