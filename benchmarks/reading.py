"""`load_dataset` beside the plain call that reads the same file."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import scipy.io

from benchmarks.bench import Bench, synthetic
from benchmarks.growth import TIME_SLACK
from hbfs import load_dataset

STATUS = Path("/proc/self/status")  # where Linux gives a process's peak memory


class Format(NamedTuple):
    write: Callable[[pd.DataFrame, Path], Any]
    module: str
    function: str  # that reads it


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), path)  # faster than pandas' own


def _write_matlab(frame: pd.DataFrame, path: Path) -> None:
    scipy.io.savemat(path, {"X": frame.to_numpy()[:, :-1], "Y": frame.to_numpy()[:, -1]})


FORMATS = {
    "csv": Format(_write_csv, "pandas", "read_csv"),
    "parquet": Format(pd.DataFrame.to_parquet, "pandas", "read_parquet"),
    "mat": Format(_write_matlab, "scipy.io", "loadmat"),
}


def reading(bench: Bench) -> None:
    unit = 10 if bench.quick else 1000
    # The format, and the table at a scale of 1 or 10.
    cases: dict[str, tuple[str, Callable[[int], pd.DataFrame]]] = {
        "CSV, tall": ("csv", lambda scale: _numbers(100 * unit * scale, 10)),
        "CSV, wide": ("csv", lambda scale: _numbers(100, unit * scale)),
        "CSV, mixed": ("csv", lambda scale: _customers(30 * unit * scale)),
        "Parquet, tall": ("parquet", lambda scale: _numbers(100 * unit * scale, 10)),
        "MATLAB, wide": ("mat", lambda scale: _numbers(100, unit * scale)),
    }
    rows = []
    with TemporaryDirectory() as scratch:
        for name, (suffix, make) in cases.items():
            (write, module, function), path = FORMATS[suffix], Path(scratch, f"table.{suffix}")
            seconds = []
            for frame in (make(1), make(10)):
                write(frame, path)
                seconds.append(bench.seconds(partial(load_dataset, path)))
            small, large = seconds
            plain = bench.seconds(partial(getattr(sys.modules[module], function), path))
            memory = [_peak("hbfs", "load_dataset", path), _peak(module, function, path)]
            shape = "{:,} × {:,}".format(*frame.shape)
            rows.append([f"{name}, {shape}", large, plain, large / plain, large / small, *memory])
    bench.table(
        "Reading",
        "The plain call is pandas' `read_csv` or `read_parquet`, or SciPy's `loadmat`. hbfs also "
        "finds the header and the types, reads dates and prices, and looks for gap marks, "
        "outliers, groups, a time order and leaks. Growth is from a tenth of the rows, or of a "
        "wide table's columns. Memory is the peak of a new process, with its imports.",
        ["File", "hbfs, s", "Plain, s", "× plain", "× growth", "hbfs, MB", "Plain, MB"],
        rows,
    )
    worst = max(rows, key=lambda row: row[4])
    bench.at_most(f"Time at ten times the size, worst ({worst[0]})", worst[4], 10 * TIME_SLACK)


def _numbers(rows: int, columns: int) -> pd.DataFrame:
    dataset = synthetic(rows, columns)
    frame = pd.DataFrame(dataset.X.round(4), columns=dataset.feature_names)
    return frame.assign(label=dataset.y)


def _customers(rows: int) -> pd.DataFrame:
    """An ID that repeats, dates, categories, prices and gaps."""
    rng = np.random.default_rng(0)
    columns = {
        "customer_id": rng.integers(rows // 3, size=rows),
        "joined": (np.datetime64("2020-01-01") + rng.integers(1500, size=rows)).astype(str),
        "age": rng.integers(18, 90, rows),
        "income": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(50_000, 9000, rows).round()),
        "city": rng.choice([f"Città {number}" for number in range(200)], rows),
        "plan": rng.choice(["basic", "plus", "pro"], rows),
        "spent": [f"${amount:,.2f}" for amount in rng.lognormal(6, 1, rows)],
        "outcome": rng.choice(["yes", "no"], rows),
    }
    return pd.DataFrame(columns)


def _peak(module: str, function: str, path: Path) -> float | str:
    """Megabytes. `tracemalloc` would miss what the parsers allocate themselves."""
    if not STATUS.exists():
        return ""
    program = f"import {module} as m; m.{function}({str(path)!r}); print(open('{STATUS}').read())"
    status = subprocess.check_output([sys.executable, "-c", program], text=True)
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
