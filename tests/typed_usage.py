"""A user's program, which `make lint` checks and nothing runs.

Each ignored error must be one, since mypy reports an unused `type: ignore`.
"""

from pathlib import Path
from typing import assert_type

import numpy as np

import hbfs


class Mine(hbfs.Optimizer):
    rate: float = 0.2

    def search(self, problem: hbfs.Problem, rng: np.random.Generator) -> hbfs.Search:
        fitness = yield rng.random(problem.shape) < self.rate
        assert_type(fitness.dtype, np.dtype[np.float64])


def right() -> None:
    dataset = hbfs.load_dataset(Path("a.csv"), "outcome", drop=["id", 3], header=True)
    assert_type(dataset.feature_names, list[str])
    selection = hbfs.select_features(dataset, max_features=3, outer=0.3, keep="age")
    assert_type(selection.features, list[str])
    selector = hbfs.SwarmSelector(Mine(rate=0.5), tolerance=0.01).fit(dataset.X, dataset.y)
    assert_type(selector.search_score_, float)
    hbfs.run_study(algorithms=[Mine, Mine(), "bssa"], datasets=[dataset, "zoo"], k=[1, 3], outer=10)
    assert_type(hbfs.report_study("results/adhoc"), list[Path])


def wrong() -> None:
    hbfs.run_studies()  # type: ignore[attr-defined]
    hbfs.run_study(sead=1)  # type: ignore[call-arg]
    hbfs.load_dataset("zoo", header="yes")  # type: ignore[arg-type]
    hbfs.select_features("zoo", iterations=5)  # type: ignore[call-arg]
    hbfs.SwarmSelector(tolerence=0.01)  # type: ignore[call-arg]
    Mine(rate="fast")  # type: ignore[arg-type]
