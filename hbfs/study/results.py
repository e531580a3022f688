"""Opens a stored study. That runs no search and imports no plug-in."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from hbfs.study.runs_frame import runs_frame
from hbfs.study.store import Store


@dataclass(frozen=True)
class Study:
    """What `open_study` returns.

    Attributes:
        name: The config's, or the folder's.
        directory: The folder.
        runs: As `load_results` gives them.
        config: Empty for a study without one.
        feature_names: By dataset.
        versions: By library; several of one are joined by commas.
        failures: Each has `algorithm`, `dataset`, `protocol`, `setting`, `run`, `fold` and `error`.
        missing: The same without `error`, for runs that neither finished nor failed.
        notes: By dataset: leaks, IDs and time order.
    """

    name: str
    directory: Path
    runs: pd.DataFrame
    config: dict[str, Any]
    feature_names: dict[str, list[str]]
    versions: dict[str, str]
    failures: list[dict[str, Any]]
    missing: list[dict[str, Any]]
    notes: dict[str, list[str]] = field(default_factory=dict)


def load_results(directory: str | Path) -> pd.DataFrame:
    """The study in a folder, with a row for each outer fold of each current run.

    The columns include `algorithm`, `dataset`, `protocol`, `search_score`, `heldout_score`, `size`
    and `features`. Group by `setting` and `protocol` before averaging. A value that a run does not
    have is NaN.
    """
    return open_study(directory).runs


def open_study(directory: str | Path) -> Study:
    """The study in a folder: its runs, and what is known about them."""
    store = Store(directory)
    manifest, stored = store.manifest(), store.read()
    failures, missing = [], []
    libraries: dict[str, dict[str, None]] = {}
    for cell, run, record in stored.runs_of(manifest.cells):
        if record:
            for library, version in stored.versions[run].items():
                libraries.setdefault(library, {})[str(version)] = None
            continue
        keys = "algorithm", "dataset", "protocol", "setting", "run", "fold"
        where = dict(zip(keys, (*cell.place, *run[1:]), strict=True))
        if failure := stored.failures.get(run):
            failures.append(where | {"error": failure.error})
        else:
            missing.append(where)
    datasets = [cell.dataset for cell in manifest.cells]
    return Study(
        name=manifest.config.get("name") or store.directory.resolve().name,
        directory=store.directory,
        runs=runs_frame(manifest.cells, stored, manifest.imports),
        config=manifest.config,
        feature_names={dataset.name: dataset.feature_names for dataset in datasets},
        versions={library: ", ".join(versions) for library, versions in libraries.items()},
        failures=failures,
        missing=missing,
        notes={dataset.name: dataset.notes for dataset in datasets if dataset.notes},
    )
