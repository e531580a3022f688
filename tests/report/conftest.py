from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hbfs.study.results import Study
from hbfs.study.runs_frame import COLUMNS

AWKWARD_NAMES = [
    "_a_b & c%",
    "<script>x()</script>",
    "a|b *c* `d`",
    "[bold]x[/bold]",
    "$x^2$ \\end{table} #~",
    "=1+1",
    "Größe αβ Việt",
    "(数据) --x",
]


@pytest.fixture
def awkward_names():
    return AWKWARD_NAMES


@pytest.fixture
def invent_runs():
    """Each algorithm is `step` less accurate, and one feature larger, than the one before."""

    def invent(algorithms="abc", datasets=3, runs=4, protocol="heldout", step=0.02, **columns):
        rng = np.random.default_rng(0)
        names = [f"d{n}" for n in range(datasets)] if isinstance(datasets, int) else datasets
        rows = []
        for dataset in names:
            for place, algorithm in enumerate(algorithms):
                for run in range(runs):
                    accuracy = 0.9 - step * (place + rng.uniform(0, 0.2))
                    fitness = 1 - accuracy
                    rows.append(
                        dict.fromkeys(("algorithm", "title", "base"), algorithm)
                        | {"dataset": dataset, "run": run, "objective": f"{dataset}-{run}"}
                        | {"fitness": fitness, "size": 3 + place, "search_accuracy": accuracy}
                        | {"heldout_accuracy": np.nan if protocol == "paper" else accuracy - 0.1}
                        | {"curve": [(1, 1, 0.9), (20, 15, fitness)], "parameters": {}}
                    )
        shared = {
            **{"protocol": protocol, "setting": "usual", "seed": 0, "agents": 5, "iterations": 9},
            **{"evaluations": 50, "distinct": 40, "seconds": 0.5, "max_evaluations": None},
            **{"reconstruction": False, "proves_optimum": False, "max_features": None},
            **{"budget": 50},
            **{"scaling": "none", "alpha": 0.99, "k": 5, "estimator": "knn", "scoring": "accuracy"},
            **{"n_rows": 100, "n_features": 30, "n_classes": 2, "test_fraction": 0.2},
        }
        shared |= {"fold": 0, "min_features": None, "prefilter": None, "majority": 0.5}
        shared |= {"distance": "euclidean", "selector": False, "objectives": 1, "imported": ""}
        runs = pd.DataFrame(rows).assign(**shared | columns)
        runs = runs.assign(search_score=runs.search_accuracy, heldout_score=runs.heldout_accuracy)
        return runs.assign(split=runs.objective).reindex(columns=COLUMNS)

    return invent


@pytest.fixture
def as_study():
    def wrap(*frames, failures=(), missing=()):
        runs = pd.concat(frames, ignore_index=True)
        return Study("test", Path("test"), runs, {}, {}, {"hbfs": "1"}, failures, missing)

    return wrap
