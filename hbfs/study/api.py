"""Studies from Python."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from hbfs.errors import HbfsError
from hbfs.study.execute import Executor
from hbfs.study.results import runs_frame
from hbfs.study.runner import prepare_study


def run_study(
    config: str | Path | None = None,
    *,
    algorithms: Any = None,
    datasets: Any = None,
    protocols: Any = None,
    runs: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Does what `hbfs run` does, and returns the runs asked for, as `load_results` would.

    `options` are a config's other keys, such as seed, outer, estimator and judge, and `add` and
    `reuse` as on the command line.
    If a run fails, the rest are still computed and stored; then HbfsError is raised.
    """
    executor = Executor(jobs, scheduler)
    grid = {"algorithms": algorithms, "datasets": datasets, "protocols": protocols, "runs": runs}
    study = prepare_study(config, out=out, **grid, **options)
    study.run(executor)
    for dataset in {cell.dataset.name: cell.dataset for cell in study.cells}.values():
        for note in dataset.notes:
            logging.getLogger("hbfs").warning("%s: %s", dataset.name, note)
    if failures := study.failures:
        cell, first = failures[0]
        raise HbfsError(
            f"{len(failures)} of {study.total} runs failed; the others are stored in "
            f"{study.store.directory}. The first was "
            f"{cell.describe(first.run, first.fold)}:\n{first.error}"
        )
    return runs_frame(study.cells, study.stored)
