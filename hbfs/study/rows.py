"""The rows that a stored run met, for scoring it another way."""

from pathlib import Path
from typing import Any

from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.run.splits import REVISION, Split
from hbfs.study.cell import Cell
from hbfs.study.compute import run_split
from hbfs.study.sources import reload
from hbfs.study.store import Store


def load_split(directory: str | Path, run: Any, dataset: Dataset | None = None) -> Split:
    """The split of `run`, a row of `load_results(directory)`: `.train`, `.test` and `.inner`.

    They number the rows of `load_dataset`'s X and y. Data that the study was given from Python
    is not stored, so give it again as `dataset`.
    """
    row = run._asdict() if hasattr(run, "_asdict") else run
    store = Store(directory)
    for cell in store.manifest().cells:
        if row["objective"].startswith(cell.objective):
            data = reload(cell.dataset, dataset)
            return stored_split(cell, data, int(row["run"]), int(row["fold"]))
    raise HbfsError(f"That run is not among the current ones of {directory}.")


def stored_split(cell: Cell, dataset: Dataset, number: int, fold: int) -> Split:
    if cell.revisions["splitter"] != str(REVISION):
        raise HbfsError(f"{cell.describe(number)} was split by another hbfs; its rows are unknown.")
    return run_split(dataset, cell, number, fold)
