"""The rows that a stored run met, for scoring it another way."""

from pathlib import Path
from typing import Any

from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.run.splits import REVISION, Split
from hbfs.study.cell import Cell
from hbfs.study.compute import run_split
from hbfs.study.store import Store
from hbfs.study.stored_data import reload


def load_split(directory: str | Path, run: Any, dataset: Dataset | None = None) -> Split:
    """The very rows that a stored run met, to score its subset another way.

    Args:
        directory: The study's folder.
        run: A row of `load_results(directory)`.
        dataset: Needed where the study was given its data from Python, which is not stored.

    Returns:
        Places in the `X` and `y` of `load_dataset`, given the study's reading options.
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
