"""The later swarms' results beside their namesakes' in other libraries. Nothing is timed."""

from dataclasses import replace

import numpy as np
from scipy import stats

from benchmarks.bench import Bench, seeded_run
from hbfs import load_dataset
from hbfs.arrays import Floats
from hbfs.data.dataset import Dataset

DATASETS = ("HeartEW", "Vote", "SpectEW", "SonarEW", "PenglungEW")
NAMESAKES = {
    "bhho": ("mealpy:HHO", "niapy:HHO"),
    "bsma": ("mealpy:SMA",),
    "beo": ("mealpy:EO",),
    "bmpa": ("mealpy:MPA",),
    "bsca": ("mealpy:SCA", "niapy:SCA"),
    "bsca:selection=greedy": ("mealpy:SCA",),
    "bde": ("mealpy:DE", "niapy:DE"),
    "babc": ("mealpy:ABC", "niapy:ABC"),
    "cso": (),
}


def comparators(bench: Bench) -> None:
    names, runs = (DATASETS[:1], 2) if bench.quick else (DATASETS, 10)
    datasets = [replace(load_dataset(name), scaling="minmax") for name in names]
    entrants = ["random", *(name for ours in NAMESAKES for name in (ours, *NAMESAKES[ours]))]
    fitness = {name: _fitness(name, datasets, runs) for name in dict.fromkeys(entrants)}
    bench.table(
        "The later swarms and their namesakes",
        f"100 × the mean fitness of {runs} runs: `nested`, min-max scaling, 3,030 evaluations.",
        ["Algorithm", *names],
        [[name, *(f"{x:.2f}" for x in found.mean(axis=1))] for name, found in fitness.items()],
    )
    gaps = {
        (ours, other): mean_and_margin(fitness[ours] - fitness[other])
        for ours, others in NAMESAKES.items()
        for other in (*others, "random")
    }
    bench.table(
        "Their differences",
        "Ours less the other's, paired by split, with a 95% interval. Below 0 is better.",
        ["Ours", "Other", "Difference"],
        [[*pair, "{:+.2f} ± {:.2f}".format(*gap)] for pair, gap in gaps.items()],
    )
    for (ours, other), (mean, margin) in gaps.items():
        if other != "random":
            bench.at_most(f"{ours} less {other}, the interval's lower end", mean - margin, 0, "")


def mean_and_margin(differences: Floats) -> tuple[float, float]:
    """Half of the mean's 95% interval is the margin."""
    flat = differences.ravel()
    return flat.mean(), stats.t.ppf(0.975, len(flat) - 1) * stats.sem(flat)


def _fitness(name: str, datasets: list[Dataset], runs: int) -> Floats:
    found = [[seeded_run(name, d, "nested", n)[0].fitness for n in range(runs)] for d in datasets]
    return 100 * np.array(found)
