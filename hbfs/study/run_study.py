"""Studies from Python."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.keywords import Many, Source, StudyKeywords
from hbfs.search.optimizer import Entrant
from hbfs.study.execute import Executor
from hbfs.study.runner import prepare_study
from hbfs.study.runs_frame import runs_frame


def run_study(
    config: str | Path | None = None,
    *,
    algorithms: Many[Entrant] = None,
    datasets: Many[Source | Dataset | Mapping[str, Any]] = None,
    protocols: Many[str] = None,
    runs: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    add: Many[Entrant] = None,
    reuse: Many[str | Path] = None,
    **options: Unpack[StudyKeywords],
) -> pd.DataFrame:
    """Does what `hbfs run` does: computes the runs that are not yet stored, and stores them.

    Args:
        config: A bundled config's name, or a TOML file. The other arguments override it.
        algorithms: Names and variants, `Optimizer` classes or instances, or scikit-learn selectors.
        datasets: Bundled names, files, DataFrames or datasets; `{"path": frame, "name": "sales"}`
            names one. Data from Python is not stored, so `hbfs verify` cannot recompute its runs.
        protocols: Any of "paper", "heldout" and "nested"; by default the first two.
        runs: Repetitions of all the outer folds; by default 10.
        jobs: Worker processes; by default one a core.
        scheduler: The address of a Dask scheduler to compute on.
        out: The study's folder; by default one under `results`.
        add: Algorithms to add to the config's.
        reuse: Other studies' folders, from which matching runs are copied.
        **options: A config's other keys; see `hbfs.keywords.StudyKeywords`.

    Returns:
        The runs asked for, as `load_results` gives them.

    Raises:
        HbfsError: For bad input; or if a run fails, once the others are stored.
    """
    executor = Executor(jobs, scheduler)
    grid = {"algorithms": algorithms, "datasets": datasets, "protocols": protocols, "runs": runs}
    study = prepare_study(config, out=out, add=add, reuse=reuse, **grid, **options)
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
