"""A study from its description to its stored runs."""

import platform
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any

from hbfs import __version__
from hbfs.spec.values import as_list
from hbfs.study.cell import Cell
from hbfs.study.config import Config, load_config
from hbfs.study.execute import Executor
from hbfs.study.folders import RESULTS, reference_folders, study_folder
from hbfs.study.grid_options import read_options, reading_of
from hbfs.study.journal import Versions
from hbfs.study.manifest import Manifest
from hbfs.study.plan import Plan, make_plan
from hbfs.study.record import Failure, Record, RunId
from hbfs.study.store import Store, Stored
from hbfs.study.workload import Workload


@dataclass
class PlannedStudy:
    """A planned study, and what its folder already holds. Nothing is written until `run`."""

    config: Config
    plan: Plan
    store: Store
    stored: Stored
    borrowed: dict[Path, Stored] = field(default_factory=dict)  # runs found in other studies
    set_aside: int = 0  # stored runs that `run` made no longer current

    def __post_init__(self) -> None:
        self.cells: Sequence[Cell] = self.plan.cells

    @property
    def total(self) -> int:
        return len({run for cell in self.cells for run in cell.run_ids})

    @property
    def searched(self) -> dict[RunId, Record]:
        """The records at hand, here or in another study."""
        held = [self.stored, *self.borrowed.values()]
        return {run: record for each in held for run, record in each.records.items()}

    @property
    def missing(self) -> list[RunId]:
        """The runs to compute, or just to judge; one that failed is tried again."""
        unfinished = Stored(self.searched).unfinished(self.cells)
        return list(dict.fromkeys(run for _, run in unfinished))

    @property
    def failures(self) -> list[tuple[Cell, Failure]]:
        failures, unfinished = self.stored.failures, self.stored.unfinished(self.cells)
        return [(cell, failures[run]) for cell, run in unfinished if run in failures]

    def borrow_from(self, donor: Store) -> None:
        held, lent = donor.read(), Stored()
        for run in self.missing:
            if run in held.records:
                lent.add(held.records[run], held.versions[run])
        if lent.records:
            self.borrowed[donor.directory] = lent

    def run(self, executor: Executor) -> None:
        missing, searched = self.missing, self.searched
        keys = {key for key, _, _ in missing}
        cells = {cell.key: cell for cell in self.cells if cell.key in keys}
        digests = {cell.dataset.digest for cell in cells.values()}
        datasets = {digest: self.plan.datasets[digest] for digest in digests}
        to_judge = {run: searched[run] for run in missing if run in searched}
        workload = Workload(cells, datasets, self.plan.splits, to_judge)
        self.store.check_writable()
        with executor.start(workload, missing) as entries:
            self._update_manifest()
            self._copy_borrowed()
            versions = _library_versions()
            with self.store.journal(versions) as append:
                for entry in entries:
                    append(entry)
                    self.stored.add(entry, versions)

    def _update_manifest(self) -> None:
        def change(manifest: Manifest) -> Manifest:
            if self.config.values:
                return manifest.replaced(self.plan.cells, self.config.plain)
            self.cells = manifest.named_apart(self.plan.cells)
            return manifest.extended(self.cells)

        before, after = (
            self.stored.records.keys() & (run for cell in manifest.cells for run in cell.run_ids)
            for manifest in self.store.revise(change)
        )
        self.set_aside = len(before - after)

    def _copy_borrowed(self) -> None:
        for lent in self.borrowed.values():
            runs = sorted(lent.records, key=lambda run: str(lent.versions[run]))
            for versions, group in groupby(runs, key=lent.versions.__getitem__):
                with self.store.journal(versions) as append:
                    for run in group:
                        append(lent.records[run])
                        self.stored.add(lent.records[run], versions)


def prepare_study(
    config: str | Path | None = None,
    *,
    add: Any = None,
    reuse: Any = None,
    out: str | Path | None = None,
    **options: Any,
) -> PlannedStudy:
    """`options` are a config's keys, and override it."""
    described = Config() if config is None else load_config(config)
    flags, added = read_options(options), as_list(add or [])
    plan = make_plan(described, flags, added)
    reading = reading_of(flags)
    overrides = {key: value for key, value in flags.items() if key not in reading}
    overrides |= {key: value for key, value in {"add": added, "reading": reading}.items() if value}
    store = Store(study_folder(described, overrides) if out is None else out)
    study = PlannedStudy(described, plan, store, store.read())
    donors = [Store(folder) for folder in as_list(reuse or [])]
    for donor in donors:
        donor.manifest()
    if described.values and (out is None or added):
        donors.append(Store(RESULTS / described.values["name"]))
    if described.values and added:
        donors += map(Store, reference_folders(described))
    seen = {store.directory.resolve()}
    for donor in donors:
        if donor.exists() and donor.directory.resolve() not in seen and study.missing:
            seen.add(donor.directory.resolve())
            study.borrow_from(donor)
    return study


def _library_versions() -> Versions:
    libraries = ["numpy", "numba", "scipy", "scikit-learn"]
    libraries += [adapted for adapted in ("niapy", "mealpy") if adapted in sys.modules]
    return {
        "hbfs": __version__,
        "python": platform.python_version(),
        **{library: version(library) for library in libraries},
        "platform": f"{platform.system()} {platform.machine()}",
    }
