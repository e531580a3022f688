"""The searches for a whole front: against each other, the proof, and pymoo."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.bench import Bench, seeded_run, seeded_split
from benchmarks.comparators import mean_and_margin
from benchmarks.kernels import at_least_each
from benchmarks.peers import SKLEARN_METHODS, Task, sklearn_error
from hbfs import load_dataset
from hbfs.arrays import Floats, Masks
from hbfs.data.dataset import Dataset
from hbfs.run.front import front_sizes, hypervolume
from hbfs.run.narrowed import NarrowedScorer
from hbfs.scoring.scorer import make_scorer
from hbfs.spec.settings import Settings

SEARCHES = ("auto:objectives=2", "nsga2", "sparseea")
MOST_PROVEN = 18  # features
LEVEL_ON = ("HeartEW", "Zoo", "Lymphography", "BreastEW", "IonosphereEW", "SonarEW", "PenglungEW")
TIMED_ON = ("Zoo", "Vote", "BreastEW", "SonarEW", "PenglungEW", "KrvskpEW")
BUDGET = 3030


def fronts(bench: Bench) -> None:
    rows, wins, ties, shares = [], 0, 0, {}
    for dataset in bench.datasets():
        runs = 2 if bench.quick else 10 if len(dataset.X) > 2000 else 30
        search, heldout = np.transpose([_hypervolumes(name, dataset, runs) for name in SEARCHES])
        proven = "–"
        if dataset.X.shape[1] <= MOST_PROVEN:
            whole = _hypervolumes("exhaustive", dataset, runs)[0]
            proven, shares[dataset.name] = f"{whole:.4f}", 100 * search[0] / whole
        level = math.isclose(search[0], max(search[1:]))
        wins, ties = wins + (not level and search[0] > max(search[1:])), ties + level
        rows.append([dataset.name, proven, *(f"{x:.4f}" for x in (*search, *heldout))])
    bench.table(
        "Hypervolume",
        "Means of 30 runs (10 above 2,000 rows) under `heldout`: in the search, then held out.",
        ["Dataset", "Proven", *SEARCHES, *(f"{name}, held out" for name in SEARCHES)],
        rows,
    )
    bench.at_least(f"Sets where auto is best, {ties} of them shared", int(wins + ties), 14, "")
    worst = min(shares, key=shares.__getitem__)
    bench.at_least(f"auto's least share of the proven ({worst})", shares[worst], 99.5, "%")


def _hypervolumes(name: str, dataset: Dataset, runs: int) -> Floats:
    """The means in the search and on held-out rows."""
    found, features = [], dataset.X.shape[1]
    for number in range(runs):
        result, split = seeded_run(name, dataset, "heldout", number)
        sizes = front_sizes({size: subset.error for size, subset in result.best.items()})
        masks, errors, _ = zip(*(result.best[size] for size in sizes), strict=True)
        assert split.heldout
        scorer = NarrowedScorer(dataset, [split.heldout], result.settings, masks)
        heldout = scorer.errors(np.array(masks))
        found.append([hypervolume(sizes, each, features) for each in (errors, heldout)])
    return np.mean(found, axis=0)


def nsga2(bench: Bench) -> None:
    """Ours and pymoo's on one objective and budget. Nothing is timed."""
    names, runs = (LEVEL_ON[:1], 2) if bench.quick else (LEVEL_ON, 10)
    found = np.array([[_both(load_dataset(name), n) for n in range(runs)] for name in names])
    bench.table(
        "NSGA-II's hypervolume",
        f"Of all the subsets that a run scored; means of {runs} runs under `paper`.",
        ["Dataset", "hbfs", "pymoo, two-point", "pymoo, uniform"],
        [
            [name, *(f"{x:.4f}" for x in row.mean(axis=0))]
            for name, row in zip(names, found, strict=True)
        ],
    )
    for column, crossover in enumerate(("two-point", "uniform"), 1):
        mean, margin = mean_and_margin(found[..., 0] - found[..., column])
        what = f"Lead over {crossover} is {mean:+.4f} ± {margin:.4f}; the interval's upper end"
        bench.at_least(what, mean + margin, 0, "")


def _both(dataset: Dataset, number: int) -> list[float]:
    result, split = seeded_run("nsga2", dataset, "paper", number)
    features, errors = dataset.X.shape[1], make_scorer(dataset, split.inner, result.settings).errors
    ours = hypervolume(result.best, [subset.error for subset in result.best.values()], features)
    return [ours, *(pymoo_run(errors, features, number, uniform) for uniform in (False, True))]


def nsga2_speed(bench: Bench) -> None:
    rows, gains = [], {}
    for dataset in map(load_dataset, TIMED_ON[:1] if bench.quick else TIMED_ON):
        train, test = seeded_split(dataset, "paper", 0).inner[0]
        y, features = dataset.targets.astype(np.intp), dataset.X.shape[1]
        task = Task(dataset.X[train], y[train], dataset.X[test], y[test])
        methods = [partial(sklearn_error, task, Settings().k, name) for name in SKLEARN_METHODS]
        error = min(methods, key=lambda f: bench.seconds(partial(f, np.arange(features) % 3 == 0)))
        started = time.perf_counter()
        pymoo_run(partial(np.apply_along_axis, error, 1), features, 0)
        theirs = time.perf_counter() - started
        ours = bench.seconds(partial(seeded_run, "nsga2", dataset, "paper", 0))
        gains[dataset.name] = theirs / ours
        rows.append([dataset.name, 1000 * ours, 1000 * theirs, gains[dataset.name]])
    bench.table(
        "A whole run of NSGA-II",
        f"{BUDGET:,} evaluations under `paper`. pymoo scores with scikit-learn's quicker search "
        "for neighbours, its input checks off.",
        ["Dataset", "hbfs, ms", "pymoo, ms", "×"],
        rows,
    )
    at_least_each(bench, "NSGA-II against pymoo with scikit-learn", gains, 100)


def pymoo_run(
    errors: Callable[[Masks], Any], features: int, seed: int, uniform: bool = False
) -> float:
    """The hypervolume of pymoo's NSGA-II, set up as its manual does for bits."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.pntx import TwoPointCrossover
    from pymoo.operators.crossover.ux import UniformCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling
    from pymoo.optimize import minimize

    scored = []

    class Subsets(Problem):
        def _evaluate(self, masks: Masks, out: dict[str, Any], *_: Any, **__: Any) -> None:
            out["F"], some = np.ones((len(masks), 2)), masks.any(axis=1)
            out["F"][some] = np.column_stack([errors(masks[some]), masks[some].mean(axis=1)])
            scored.extend(out["F"].tolist())

    algorithm = NSGA2(
        pop_size=Settings().agents,
        sampling=BinaryRandomSampling(),
        crossover=UniformCrossover() if uniform else TwoPointCrossover(),
        mutation=BitflipMutation(),
        eliminate_duplicates=True,
    )
    problem = Subsets(n_var=features, n_obj=2, xl=0, xu=1, vtype=bool)
    minimize(problem, algorithm, ("n_eval", BUDGET), seed=seed)
    found, shares = np.transpose(scored[:BUDGET])
    return hypervolume(shares * features, found, features)
