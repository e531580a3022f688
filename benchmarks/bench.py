"""What all parts share: the clock, the cases' data, and the printing of tables and targets."""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from hbfs import load_dataset
from hbfs.data.catalogue import dataset_names
from hbfs.data.dataset import Dataset
from hbfs.run.run import Result, run
from hbfs.run.splits import Split, protocol_split
from hbfs.run.streams import stream
from hbfs.search.optimizer import Optimizer
from hbfs.search.registry import resolve_algorithms
from hbfs.spec.protocol import PRESETS
from hbfs.spec.settings import Settings

_LIBRARIES = {"hbfs", "numpy", "numba", "scikit-learn", "faiss-cpu", "niapy", "mealpy", "pymoo"}


@dataclass
class Bench:
    quick: bool
    mafese: Path
    tables: Sequence[Path] = ()  # files or folders, for the selectors
    apart: Sequence[Path] = ()  # more of them, which stay out of the means
    older: Path | None = None  # a checkout to compare with
    verdicts: list[tuple[str, bool]] = field(default_factory=list)

    def datasets(self) -> list[Dataset]:
        return [load_dataset(name) for name in (["Zoo"] if self.quick else dataset_names())]

    def seconds(self, work: Callable[[], Any], allowance: float = 0.1, at_least: int = 2) -> float:
        """The fastest of as many calls as fit in `allowance` seconds, so not a warm-up's."""
        times: list[float] = []
        while len(times) < at_least or (sum(times) < allowance and not self.quick):
            started = time.perf_counter()
            work()
            times.append(time.perf_counter() - started)
        return min(times)

    def in_checkouts(self, script: str, *arguments: Any) -> list[Any]:
        """The JSON that a script prints with this checkout's hbfs, and then with the older one."""
        command = [sys.executable, "-P", Path(__file__).with_name(script), *arguments]
        return [
            json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(home)}))
            for home in filter(None, [Path(__file__).parents[1], self.older])
        ]

    def introduce(self) -> None:
        from hbfs.scoring.knn.simd import LANES

        versions = {f"{d.name} {d.version}" for d in distributions() if d.name in _LIBRARIES}
        print(
            f"{_processor()}, {os.cpu_count()} cores, vectors of {LANES} floats; "
            f"{platform.system()}, Python {platform.python_version()}, "
            f"{', '.join(sorted(versions))}. One thread unless said. "
            "A time is the fastest of its repeats."
        )
        if self.quick:
            print("\nThese are --quick's tiny cases: the figures say nothing about the targets.")

    def table(self, title: str, method: str, header: Sequence[str], rows: Iterable[Any]) -> None:
        cells = [[cell if isinstance(cell, str) else figure(cell) for cell in row] for row in rows]
        align = ["left"] + ["right"] * (len(header) - 1)
        text = tabulate(cells, header, "pipe", disable_numparse=True, colalign=align)
        print(f"\n## {title}\n\n{method}\n\n{text}\n", flush=True)

    def at_least(self, what: str, value: float, target: float, unit: str = "×") -> None:
        self._judge(f"{what}: {figure(value)}{unit}, target ≥ {target:g}{unit}", value >= target)

    def at_most(self, what: str, value: float, target: float, unit: str = "×") -> None:
        self._judge(f"{what}: {figure(value)}{unit}, target ≤ {target:g}{unit}", value <= target)

    def _judge(self, text: str, met: bool) -> None:
        self.verdicts.append((text, met))
        print(f"- {'Met' if met else '**Missed**'}. {text}", flush=True)

    def conclude(self) -> None:
        missed = [text for text, met in self.verdicts if not met]
        print(f"\n## {len(self.verdicts) - len(missed)} of {len(self.verdicts)} targets met\n")
        for text in missed:
            print(f"- **Missed**. {text}")


def figure(value: float) -> str:
    """Three significant digits, or all that come before the point."""
    return f"{value:,.0f}" if isinstance(value, int) or value >= 99.95 else f"{value:#.3g}"


def synthetic(rows: int, columns: int, levels: int = 0, classes: int = 3) -> Dataset:
    """Normal columns, or `levels` equally likely integers; three of them decide the class."""
    rng = np.random.default_rng(0)
    shape = rows, columns
    X = rng.integers(levels, size=shape).astype(float) if levels else rng.standard_normal(shape)
    signal = X[:, :3].sum(axis=1) + 0.3 * rng.standard_normal(rows)
    y = signal.argsort().argsort() * classes // rows
    name = f"{rows:,} × {columns:,}, {f'{levels} levels' if levels else 'continuous'}"
    return Dataset(name, X, y, [f"f{column + 1}" for column in range(columns)])


def save(dataset: Dataset, path: Path) -> Path:
    header = ",".join([*dataset.feature_names, "class"])
    table = np.column_stack([dataset.X, dataset.y])
    np.savetxt(path, table, "%.6g", ",", header=header, comments="")
    return path


def hbfs(*arguments: Any, **environment: str) -> None:
    """The command, in a process of its own; its output is shown only if it fails.

    It is this checkout's, unless PYTHONPATH names another.
    """
    command = [sys.executable, "-P", "-m", "hbfs", *map(str, arguments)]
    environment.setdefault("PYTHONPATH", str(Path(__file__).parents[1]))
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")


def _processor() -> str:
    from llvmlite.binding import get_host_cpu_name

    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    models = (line.split(":")[1].strip() for line in lines if line.startswith("model name"))
    return f"{next(models, platform.machine())} ({get_host_cpu_name()})"


def paper_run(optimizer: Optimizer, dataset: Dataset, settings: Settings, number: int) -> Result:
    split = protocol_split(dataset, PRESETS["paper"], stream("split", number))
    return run(optimizer, dataset, settings, split, stream("search", number))


def seeded_split(dataset: Dataset, protocol: str, number: int) -> Split:
    return protocol_split(dataset, PRESETS[protocol], stream("split", dataset.digest, number))


def seeded_run(
    algorithm: str, dataset: Dataset, protocol: str, number: int
) -> tuple[Result, Split]:
    """With default settings; runs of one number share their split."""
    split, rng = seeded_split(dataset, protocol, number), stream(algorithm, dataset.digest, number)
    return run(resolve_algorithms(algorithm)[0].build(), dataset, Settings(), split, rng), split
