"""Computing a list of runs, here or on a cluster, with progress."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import TypeAlias

from hbfs.errors import HbfsError
from hbfs.study.local import Pool, compute_here, needs_workers
from hbfs.study.record import Entry, RunId
from hbfs.study.workload import Workload

Progress: TypeAlias = Callable[[float, float, str], None]  # work done, work in all, a note

LONG_STUDY = 1800  # estimated seconds of work, from which a study says so before it starts


def _silent(done: float, total: float, note: str) -> None:
    pass


@dataclass(frozen=True)
class Executor:
    jobs: int | None = None  # None, or joblib's -1, is every core
    scheduler: str | None = None
    progress: Progress = _silent

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise HbfsError(f"jobs must be at least 1, or -1 for every core, not {self.jobs}.")

    @contextmanager
    def start(self, workload: Workload, runs: Iterable[RunId]) -> Iterator[Iterator[Entry]]:
        """Refuses what it can on entry; then gives the entries, in the order that they finish."""
        ordered = sorted(runs, key=workload.cost, reverse=True)
        tracker = _Tracker({run: workload.cost(run) for run in ordered}, self.progress)
        with ExitStack() as stack:
            if not ordered:
                yield iter(())
                return
            if self.scheduler:
                from hbfs.study.cluster import compute_on_cluster, connect

                self.progress(0, 1, "connecting")
                client = stack.enter_context(connect(self.scheduler))
                entries = compute_on_cluster(workload, ordered, client)
            elif self.jobs != 1 and needs_workers(workload, ordered):
                pool = Pool(workload, ordered, None if self.jobs == -1 else self.jobs)
                entries = stack.enter_context(closing(pool)).compute(tracker.advance)
            else:
                entries = compute_here(workload, ordered, tracker.advance)
            # Workers start up meanwhile, but no run begins until `entries` is read.
            self.progress(0, 1, "preparing the kernel, which compiles on first use")
            workload.build_scorers()
            yield tracker.follow(stack.enter_context(closing(entries)))


class _Tracker:
    """Turns finished runs, and the shares of long ones, into progress by estimated cost."""

    def __init__(self, costs: dict[RunId, float], progress: Progress) -> None:
        self.costs, self.progress, self.total = costs, progress, sum(costs.values())
        self.shares: dict[RunId, float] = {}
        self.finished: set[RunId] = set()
        self.done = 0.0

    def advance(self, run: RunId, share: float) -> None:
        self.done += (share - self.shares.get(run, 0)) * self.costs[run]
        self.shares[run] = share
        self.progress(self.done, self.total, f"{len(self.finished):,} of {len(self.costs):,} runs")

    def follow(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        if self.total > LONG_STUDY:
            logging.getLogger("hbfs").warning(
                f"These {len(self.costs):,} runs may take about {self.total / 3600:,.1f} hours "
                "of one core. Fewer --runs, a smaller --max-evaluations or a sample of the "
                "rows would shorten that. Ctrl-C stops, and the same command resumes."
            )
        self.progress(0, 1, "starting")
        for entry in entries:
            yield entry
            self.finished.add(entry.id)
            self.advance(entry.id, 1)
