"""Runs to be computed, with all that another process needs to compute them."""

import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import dropwhile

from hbfs import __version__
from hbfs.data.dataset import Dataset
from hbfs.resources import PACKAGE, source_digest
from hbfs.run.limits import Limits
from hbfs.run.splits import Split
from hbfs.scoring.scorer import make_scorer
from hbfs.study.cell import Cell
from hbfs.study.compute import compute_records
from hbfs.study.cost import judging_seconds, search_seconds
from hbfs.study.record import Entry, Failure, Record, RunId
from hbfs.study.typical_splits import TypicalSplits

LONG_RUN = 5.0  # estimated seconds, from which a run tells of its progress
# The folders of a path in a traceback. Only a path between quotes may hold spaces.
_FOLDERS = re.compile(
    r"""(?<=["']) (?:[A-Za-z]:)? [/\\] (?:[^"'/\\\n]* [/\\])+
    | (?<=[\s(=]) (?:[A-Za-z]:)? [/\\] (?:[^\s"'/\\]+ [/\\])+""",
    re.VERBOSE,
)


def release() -> str:
    """What a worker must share with its coordinator; two checkouts of a version may differ."""
    deciding = (f"{package}/**/*.py" for package in ("spec", "scoring", "search", "run"))
    return f"hbfs {__version__} (source {source_digest(*deciding)})"


@dataclass(frozen=True)
class Workload:
    cells: dict[str, Cell]  # by key
    datasets: dict[str, Dataset]  # by digest
    splits: TypicalSplits = field(default_factory=TypicalSplits)
    searched: dict[RunId, Record] = field(default_factory=dict)  # that lack only a judge's scores

    @cached_property
    def _costs(self) -> dict[str, tuple[float, float]]:
        """Of one run of each cell: its search, and its judges."""
        costs = {}
        for key, cell in self.cells.items():
            run = cell, *self._typical_run(cell)
            costs[key] = search_seconds(*run), judging_seconds(*run)
        return costs

    def _typical_run(self, cell: Cell) -> tuple[Dataset, Split]:
        dataset = self.datasets[cell.dataset.digest]
        return dataset, self.splits.of(dataset, cell.protocol).split

    def cost(self, run: RunId) -> float:
        """Estimated seconds."""
        search, judging = self._costs[run[0]]
        return judging if run in self.searched else search + judging

    def is_foreign(self, run: RunId) -> bool:
        """Whether it runs code from outside hbfs, which may take its process down."""
        return bool(self.cells[run[0]].algorithm.source)

    def batches(self, runs: Iterable[RunId], seconds: float) -> Iterator[list[RunId]]:
        """Short runs go to a worker together, since each message costs time."""
        batch, cost = [], 0.0
        for run in runs:
            # A plug-in may be far slower than its estimate, or end its worker.
            if self.is_foreign(run):
                yield [run]
                continue
            batch.append(run)
            if (cost := cost + self.cost(run)) >= seconds:
                yield batch
                batch, cost = [], 0.0
        if batch:
            yield batch

    def build_scorers(self) -> None:
        """Compiles each once, for workers to load, and refuses a model that cannot work."""
        needs = {
            (cell.dataset.digest, replace(cell.effective, estimator=estimator)): cell
            for cell in self.cells.values()
            for estimator in (cell.settings.estimator, *cell.judges)
        }
        for (_, settings), cell in needs.items():
            dataset, split = self._typical_run(cell)
            make_scorer(dataset, split.inner, settings.unpacked())

    def compute_batch(
        self, runs: Iterable[RunId], report: Callable[[float], None] | None = None
    ) -> list[Entry]:
        return [entry for run in runs for entry in self.compute(run, report)]

    def compute(self, run: RunId, report: Callable[[float], None] | None = None) -> list[Entry]:
        """Its record, its failure, or both where a judge failed.

        `report` hears what share of a long run is done.
        """
        key, number, fold = run
        cell = self.cells[key]
        latest: list[Entry] = []
        try:
            dataset = self.datasets[cell.dataset.digest]
            limits = Limits(report=report) if report and self.cost(run) > LONG_RUN else None
            entrant, searched = cell.algorithm.build(), self.searched.get(run)
            for record in compute_records(entrant, cell, dataset, number, fold, limits, searched):
                latest = [record]
        except (Exception, SystemExit) as error:
            judging = latest or run in self.searched
            cause = "The search is stored, but a judge failed.\n" if judging else ""
            return [*latest, Failure(*run, cause + _traceback_of(error))]
        return latest


def _traceback_of(error: BaseException) -> str:
    """From the first frame outside hbfs, if there is one. A shared study names no folder."""
    trace = traceback.TracebackException.from_exception(error)
    if foreign := list(dropwhile(lambda f: f.filename.startswith(str(PACKAGE)), trace.stack)):
        trace.stack[:] = foreign
    return _FOLDERS.sub("", "".join(trace.format()))
