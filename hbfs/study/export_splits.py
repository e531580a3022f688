"""A study's data and splits as files, so that another program can meet the same rows."""

import io
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from hbfs.atomic import write_whole
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.scoring.folds import LeaveOneOut
from hbfs.study.cell import Cell
from hbfs.study.store import Store
from hbfs.study.stored_data import reload
from hbfs.study.stored_splits import stored_split


def export_splits(directory: str | Path, out: str | Path | None = None) -> list[Path]:
    """Does what `hbfs splits` does: writes a study's data and splits for another program.

    Args:
        directory: The study's folder.
        out: The folder for the files; by default `splits` in the study's.

    Returns:
        A .mat and two CSV files for each dataset, protocol and seed.
    """
    store = Store(directory)
    longest: dict[tuple[str, str, int], Cell] = {}
    for cell in sorted(store.manifest().cells, key=lambda cell: cell.runs):
        longest[cell.dataset.name, cell.protocol, cell.settings.seed] = cell
    folder = store.directory / "splits" if out is None else Path(out).expanduser()
    files: dict[Path, bytes] = {}
    datasets: dict[str, Dataset] = {}
    for (name, protocol, seed), cell in sorted(longest.items()):
        stem = re.sub(r"[^\w.-]+", "_", f"{name}-{protocol}-seed{seed}")
        if folder / f"{stem}.mat" in files:
            stem += f"-{cell.dataset.digest[:6]}"
        if name not in datasets:  # in order of name, so one at a time is enough
            datasets = {name: reload(cell.dataset)}
        contents = _contents(cell, datasets[name])
        files |= {folder / f"{stem}{ending}": content for ending, content in contents}
    if taken := [path for path in files if path.exists() and path.read_bytes() != files[path]]:
        raise HbfsError(f"{taken[0]} holds something else. Remove it, or name another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        write_whole(path, content)
    return list(files)


def _contents(cell: Cell, dataset: Dataset) -> Iterator[tuple[str, bytes]]:
    """Rows and classes count from 1. Training rows keep their order, which settles ties."""
    from scipy.io import savemat

    splits, lines = [], [b"run,fold,inner,side,row\n"]
    numerals = np.array([b"%d\n" % row for row in range(len(dataset.y) + 1)], dtype=object)
    for run, fold in product(range(cell.runs), range(cell.folds)):
        train, test, inner = stored_split(cell, dataset, run, fold)
        outer = _sides(train, train[:0] if test is None else test)
        folds = [] if isinstance(inner, LeaveOneOut) else [_sides(*each) for each in inner]
        splits.append({"run": float(run), "fold": float(fold), **outer, "inner": _structs(folds)})
        for number, sides in enumerate([outer, *folds]):
            for side, rows in sides.items():
                start = f"{run},{fold},{number},{side},".encode()
                lines.append(start.join([b"", *numerals[rows.astype(int)].tolist()]))
    targets = dataset.targets + (not dataset.regression)
    variables = {"X": dataset.X, "Y": targets, "splits": _structs(splits)}
    variables["names"] = np.array(dataset.feature_names, dtype=object)
    savemat(matlab := io.BytesIO(), variables, oned_as="column", do_compression=True)
    # In place of the header's date, so that one study gives the same bytes.
    yield ".mat", b"MATLAB 5.0 MAT-file".ljust(116) + matlab.getvalue()[116:]
    yield "-splits.csv", b"".join(lines)
    table = (",".join(map(repr, row.tolist())) for row in np.column_stack([dataset.X, targets]))
    yield "-data.csv", "".join(f"{line}\n" for line in table).replace("nan", "NaN").encode()


def _sides(train: Any, test: Any) -> dict[str, Any]:
    """As MATLAB has them: floats that count from 1."""
    return {"train": train + 1.0, "test": test + 1.0}


def _structs(rows: list[dict[str, Any]]) -> Any:
    """A MATLAB struct array."""
    if not rows:
        return np.zeros(0)
    array = np.empty(len(rows), dtype=[(name, object) for name in rows[0]])
    for place, row in enumerate(rows):
        array[place] = tuple(row.values())
    return array
