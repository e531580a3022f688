"""Runs to be computed, with all that another process needs to compute them."""

import re
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import dropwhile

from hbfs.data.dataset import Dataset
from hbfs.resources import PACKAGE
from hbfs.run.limits import Limits
from hbfs.scoring.scorer import make_scorer
from hbfs.study.cell import Cell
from hbfs.study.compute import compute_records
from hbfs.study.cost import judging_seconds, search_seconds
from hbfs.study.plan import typical_split
from hbfs.study.record import Entry, Failure, Record, RunId

LONG_RUN = 5.0  # estimated seconds, from which a run tells of its progress
# Between quotes a folder's name may hold spaces.
_FOLDERS = re.compile(
    r"""(?<=["']) (?:[A-Za-z]:)? [/\\] (?:[^"'/\\\n]* [/\\])+
    | (?<=[\s(=]) (?:[A-Za-z]:)? [/\\] (?:[^\s"'/\\]+ [/\\])+""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Workload:
    cells: dict[str, Cell]  # by key
    datasets: dict[str, Dataset]  # by digest
    searched: dict[RunId, Record] = field(default_factory=dict)  # that lack only a judge's scores

    @classmethod
    def of(
        cls,
        cells: Iterable[Cell],
        datasets: Mapping[str, Dataset],
        searched: Mapping[RunId, Record] = {},
    ) -> "Workload":
        by_key = {cell.key: cell for cell in cells}
        digests = {cell.dataset.digest for cell in by_key.values()}
        return cls(by_key, {digest: datasets[digest] for digest in digests}, dict(searched))

    @cached_property
    def _costs(self) -> dict[str, tuple[float, float]]:
        """Of one run of each cell: its search, and its judges."""
        typical = cache(lambda digest, protocol: typical_split(self.datasets[digest], protocol))
        costs = {}
        for key, cell in self.cells.items():
            digest = cell.dataset.digest
            run = cell, self.datasets[digest], typical(digest, cell.protocol)
            costs[key] = search_seconds(*run), judging_seconds(*run)
        return costs

    def cost(self, run: RunId) -> float:
        search, judging = self._costs[run[0]]
        return judging if run in self.searched else search + judging

    def is_foreign(self, run: RunId) -> bool:
        """Whether it runs code from outside hbfs, which may take its process down."""
        return bool(self.cells[run[0]].algorithm.source)

    def warm(self) -> None:
        """Compiles each scorer once, for workers to load, and refuses a model that cannot work."""
        needs = {
            (cell.dataset.digest, replace(cell.effective, estimator=estimator)): cell
            for cell in self.cells.values()
            for estimator in (cell.settings.estimator, *cell.judges)
        }
        for (digest, settings), cell in needs.items():
            dataset = self.datasets[digest]
            make_scorer(dataset, typical_split(dataset, cell.protocol).inner, settings.unpacked())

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
